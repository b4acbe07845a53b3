import uuid
from decimal import Decimal

import pytest

from tests.site import sales

AS_IT_IS = """
    SELECT oid::regclass::text, relowner::regrole::text, reloptions, obj_description(oid), col_description(oid, 1),
           ARRAY(SELECT unnest(coalesce(relacl, acldefault('r', relowner)))::text ORDER BY 1)
    FROM pg_class WHERE relkind = 'v' AND relnamespace = 'public'::regnamespace ORDER BY 1
"""


@pytest.fixture
def site(site, postgres_url):
    site.configure(warehouse=postgres_url)
    site.ingest({"shop/sales_1.csv": sales(range(8)).replace(".25", "")})
    return site


def widen(site):
    return site.ingest({"shop/sales_2.csv": sales(range(8, 16))})["shop/sales_2.csv"]


def test_views_outlast_a_widening_as_they_were(site):
    analyst, guest = (f"role_{uuid.uuid4().hex}" for _ in range(2))
    site.query(f"""
        CREATE ROLE {analyst}; CREATE ROLE {guest}; GRANT USAGE ON SCHEMA shop TO {analyst};
        GRANT SELECT ON shop.sales TO {analyst};
        CREATE VIEW "Staged % ""sales"" " WITH (security_barrier) AS SELECT * FROM shop.sales WHERE item LIKE '%';
        CREATE VIEW takings AS SELECT sum(amount) AS total FROM "Staged % ""sales"" ";
        CREATE VIEW shares AS SELECT amount / total AS share FROM takings, shop.sales;
        COMMENT ON VIEW takings IS 'It''s 100% of them'; COMMENT ON COLUMN takings.total IS 'In pounds';
        ALTER VIEW "Staged % ""sales"" " OWNER TO {analyst};
        GRANT SELECT ON takings TO {analyst} WITH GRANT OPTION; GRANT SELECT ON shares TO PUBLIC;
        ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO {guest}
    """)
    before = site.query(AS_IT_IS)
    assert widen(site) == "loaded"
    assert site.query("SELECT total FROM takings") == [(Decimal(sum(range(16)) + 2),)]
    assert site.query(AS_IT_IS) == before
    assert len(before) == 3


@pytest.mark.parametrize(
    "more",
    [
        "CREATE MATERIALIZED VIEW kept AS SELECT * FROM staged",
        "CREATE RULE no_deletes AS ON DELETE TO staged DO INSTEAD NOTHING",
        "GRANT SELECT (item) ON staged TO PUBLIC",
    ],
)
def test_a_view_that_cannot_be_made_again_stops_the_load_and_stays(site, more):
    site.query(f"CREATE VIEW staged AS SELECT * FROM shop.sales; {more}")
    assert widen(site) == "accepted"
    assert "view" in site.report.errors[0]
    assert site.query("SELECT count(*) FROM staged") == [(8,)]
    site.query("DROP VIEW staged CASCADE")
    assert site.ingest() == {"shop/sales_2.csv": "loaded"}
