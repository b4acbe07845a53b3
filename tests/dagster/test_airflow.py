"""The example DAG, in an environment that has Airflow and no Dagster."""

import os
import subprocess

import pytest

from tests.dagster.processes import ROOT
from tests.dagster.samples import VISITS, accept_day_first
from tests.site import Site, query, sales

pytestmark = pytest.mark.system

EXAMPLE = ROOT / "examples" / "airflow"


def test_the_dag_maps_over_batches_and_later_loads_a_decision(tmp_path, program):
    program("uv")
    subprocess.run([EXAMPLE / "install", tmp_path / "env"], check=True)
    python = tmp_path / "env" / "bin" / "python"
    assert subprocess.run([python, "-c", "import dagster"], capture_output=True).returncode

    with Site(tmp_path) as site:
        environment = os.environ | {
            "AIRFLOW_HOME": str(tmp_path / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(EXAMPLE),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "PYTHEAS_DROPS": str(site.drops),
            "PYTHEAS_HOME": str(site.home),
            "PYTHEAS_BATCH_SIZE": "2",
            "PYTHEAS_THRESHOLD": "0.3",
        }

        def run(*arguments):
            subprocess.run([python, *arguments], env=environment, cwd=tmp_path, check=True, timeout=600)

        site.drop("county/visits.csv", VISITS)
        for number in range(4):
            site.drop(f"shop/sales_{number:02}.csv", sales(range(number * 8, number * 8 + 8)))
        run("-m", "airflow", "db", "migrate")
        run(EXAMPLE / "pytheas_dag.py")
        assert site.orders() == list(range(32))
        mapped = "SELECT state FROM task_instance WHERE task_id = 'discover'"
        assert query(f"sqlite:///{tmp_path}/airflow/airflow.db", mapped) == [("success",)] * 3

        accept_day_first(site.workspace)
        run(EXAMPLE / "pytheas_dag.py")
        assert site.query("SELECT count(*) FROM county.visits") == [(6,)]
