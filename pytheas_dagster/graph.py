"""Keep the lineage graph in step with the catalog. Dagster draws only the assets that it saw when the code loaded."""

import hashlib
from urllib.parse import urlsplit

import dagster as dg

from pytheas_dagster.project import Feeds, Project


def graph_sensor(project: Project, drawn: Feeds, seconds: int, webserver_url: str | None) -> dg.SensorDefinition:
    """Return the sensor that reloads the code location when the catalog's feeds differ from those `drawn`."""

    @dg.sensor(
        name=f"{project.name}_graph",
        minimum_interval_seconds=seconds,
        required_resource_keys={project.name},
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Reloads this code location when a feed comes or goes, so that the lineage graph shows it.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        with project.workspace(context) as workspace:
            graph = _digest(project.feeds(workspace))
        # A webserver may run an older copy of the definitions, so the cursor records the graph it last reloaded for.
        if graph == _digest(drawn) and (not webserver_url or graph == context.cursor):
            return dg.SkipReason("Every feed is drawn.")
        origin = context.code_location_origin
        if origin and webserver_url:
            ask_webserver(webserver_url, origin.location_name)
        elif code_server := getattr(origin, "create_client", None):
            # Dagster has no public API to reload a code server. The webserver and the daemon both notice the reload.
            code_server().reload_code(timeout=context.instance.code_server_reload_timeout)
            if graph == context.cursor:
                raise dg.Failure("The last reload drew no new feed. Serve the code with `dagster code-server start`.")
        else:
            raise dg.Failure("A feed is new, but there is no code server to reload. Give Pytheas a `webserver_url`.")
        context.update_cursor(graph)
        return dg.SkipReason("Asked for a reload, to draw the new feeds.")

    return sensor


def _digest(feeds: Feeds) -> str:
    edges = [(spec.key, sorted(dep.asset_key for dep in spec.deps)) for spec in feeds.values()]
    return hashlib.sha256(repr(edges).encode()).hexdigest()


def ask_webserver(url: str, location: str) -> None:
    """Ask the webserver to reload a code location. Raises `dg.Failure` if it cannot."""
    from dagster_graphql import DagsterGraphQLClient, ReloadRepositoryLocationStatus

    parts = urlsplit(url)
    client = DagsterGraphQLClient(parts.netloc, use_https=parts.scheme == "https", path_prefix=parts.path)
    outcome = client.reload_repository_location(location)
    if outcome.status != ReloadRepositoryLocationStatus.SUCCESS:
        raise dg.Failure(f"The webserver could not reload {location}: {outcome.message}")
