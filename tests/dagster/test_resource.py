import dagster as dg

from pytheas_dagster import PytheasResource


def test_a_number_may_come_from_either_kind_of_variable(monkeypatch):
    monkeypatch.setenv("SECONDS", "30")
    resource = PytheasResource(settle_seconds=dg.EnvVar.int("SECONDS"), wait_seconds=dg.EnvVar("SECONDS"))
    settings = resource.workspace().settings
    assert (settings.settle_seconds, settings.wait_seconds) == (30, 30)
