"""Pytheas in Airflow 3: the four steps of `pytheas_core`, with discovery mapped over batches of files.

PYTHEAS_DROPS names the drop location, and the other settings are the usual ones. Running this file tests the DAG.
"""

import os
from datetime import timedelta

from airflow.sdk import dag, task


def open_workspace(**overrides):
    # Airflow parses this file every few seconds, so only tasks import Pytheas.
    from pytheas_core.pipeline.workspace import Workspace
    from pytheas_core.settings import Settings

    return Workspace(Settings.load(**overrides))


# Every step is safe to repeat.
@dag(schedule=timedelta(minutes=10), max_active_runs=1, catchup=False, default_args={"retries": 2})
def pytheas():
    @task
    def register():
        from pytheas_core.pipeline.batches import batches
        from pytheas_core.pipeline.register import register

        with open_workspace() as workspace:
            for url, message in register(workspace, os.environ["PYTHEAS_DROPS"]).unreadable.items():
                print(f"{url} was not read. {message}")
            return [{"first": first, "last": last} for first, last in batches(workspace)]

    @task
    def discover(first, last):
        from pytheas_core.pipeline.batches import discover_batch

        with open_workspace(workers=1) as workspace:
            return len(discover_batch(workspace, first, last))

    # With no new file, discovery is skipped, but a reviewer's decision may still wait to be loaded.
    @task(trigger_rule="none_failed")
    def gate():
        from pytheas_core.pipeline.gate import gate

        with open_workspace() as workspace:
            return len(gate(workspace))

    @task
    def load():
        from pytheas_core.pipeline.load import load

        with open_workspace() as workspace:
            loaded = load(workspace)
        if loaded.errors:
            raise RuntimeError("\n".join(f"{feed} was not loaded. {error}" for feed, error in loaded.errors.items()))
        return {feed: published.row_count for feed, published in loaded.feeds.items()}

    discover.expand_kwargs(register()) >> gate() >> load()


pytheas_dag = pytheas()

if __name__ == "__main__":
    raise SystemExit(pytheas_dag.test().state != "success")
