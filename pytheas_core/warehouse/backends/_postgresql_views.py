"""PostgreSQL will not change the type of a column that a view uses, and dbt makes a view of every model by default."""

from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter

import sqlalchemy as sa

# The views that use a relation, or one of its columns. One that has more than `_REBUILD` restores is left out, and the
# server then refuses the change in its own words.
_USERS = sa.text("""
    SELECT DISTINCT v.oid::regclass::text
    FROM pg_depend d
    JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    JOIN pg_class v ON v.oid = r.ev_class AND v.oid <> d.refobjid
    LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = CAST(:relation AS regclass)
      AND (CAST(:column AS name) IS NULL OR a.attname = :column)
      AND v.relkind = 'v' AND v.relpersistence <> 't' AND pg_has_role(v.relowner, 'USAGE')
      AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = v.oid)
      AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = v.oid AND rulename <> '_RETURN')
      AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = v.oid AND (attacl IS NOT NULL OR atthasdef))
      AND NOT EXISTS (SELECT FROM pg_seclabel WHERE classoid = 'pg_class'::regclass AND objoid = v.oid)
""")
_REBUILD = sa.text("""
    SELECT unnest(ARRAY[
        format('CREATE VIEW %s %s AS %s', oid::regclass, 'WITH (' || array_to_string(reloptions, ', ') || ')',
               pg_get_viewdef(oid)),
        format('COMMENT ON VIEW %s IS %L', oid::regclass, obj_description(oid, 'pg_class')),
        format('ALTER VIEW %s OWNER TO %s', oid::regclass, relowner::regrole)
    ] || ARRAY(
        SELECT format('COMMENT ON COLUMN %s.%I IS %L', oid::regclass, attname, col_description(oid, attnum))
        FROM pg_attribute WHERE attrelid = oid AND col_description(oid, attnum) IS NOT NULL
    ))
    FROM pg_class WHERE oid = CAST(:view AS regclass)
""")
_GRANTS = sa.text("""
    SELECT format('GRANT %s ON %s TO %s %s', privilege_type, oid::regclass, who,
                  CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) AS give,
           format('REVOKE ALL ON %s FROM %s', oid::regclass, who) AS take
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))),
         LATERAL (SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS who) AS named
    WHERE oid = CAST(:view AS regclass)
""")


@contextmanager
def views_set_aside(connection: sa.Connection, table: str, column: str) -> Iterator[None]:
    """Drop the views on a column, and those on them, and make them again as they were. Nothing is dropped by CASCADE,
    and nobody sees them gone, since it all happens in the load's transaction."""

    def run(*statements: str) -> None:
        for statement in statements:
            connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    users: dict[str, list[str]] = {}
    found = list(connection.scalars(_USERS, {"relation": table, "column": column}))
    while found:
        if (view := found.pop()) not in users:
            users[view] = list(connection.scalars(_USERS, {"relation": view, "column": None}))
            found += users[view]
    outermost_first = list(TopologicalSorter(users).static_order())
    rebuilds = {view: connection.scalars(_REBUILD, {"view": view}).all() for view in users}
    grants = {view: connection.scalars(_GRANTS, {"view": view}).all() for view in users}
    run(*(f"DROP VIEW {view}" for view in outermost_first))
    yield
    for view in reversed(outermost_first):
        run(*rebuilds[view])
        # A new view gets its maker's default privileges, which the old one may not have had.
        run(*{grant.take for grant in connection.execute(_GRANTS, {"view": view})}, *grants[view])
