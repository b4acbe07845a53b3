from dataclasses import replace

import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.learning import DiscoveryScore, FineTuningResult
from pytheas_core.pipeline.decisions import accept_all, retraining, undo
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings
from tests.reports import correction, layout, path, report
from tests.site import sales


@pytest.fixture
def site(wary_site):
    return wary_site


def test_examples_are_the_decisions_that_someone_looked_at_and_that_stand(site):
    site.ingest({path(1): report(1), path(2): report(2), "sales.csv": sales(range(5))})
    decision = site.rule(table=site.held()[0].id, choices={}, corrections=correction(1))
    accept_all(site.workspace, "tester")
    (example,) = retraining.examples(site.workspace)
    assert (example.name, example.layouts, example.group) == (path(1), (layout(1),), "depots.returns")
    undo(site.workspace, decision, "tester")
    assert list(retraining.examples(site.workspace)) == []


def test_too_few_decisions_change_nothing(site):
    site.ingest({path(1): report(1)})
    site.answer()
    verdict = retraining.retrain(site.workspace)
    assert not verdict.takes_over and "Review more files" in verdict.reason
    assert site.workspace.model_path() is None


@pytest.mark.parametrize("is_better", [True, False])
def test_only_a_model_that_is_no_worse_reaches_every_worker(site, tmp_path, monkeypatch, is_better):
    def improve(model, *arguments):
        return FineTuningResult(
            replace(model, history={"decisions": 7}), is_better, "", 7, DiscoveryScore(), DiscoveryScore()
        )

    monkeypatch.setattr(retraining, "improve", improve)
    site.ingest({"sales.csv": sales(range(5))})
    retraining.retrain(site.workspace)
    with Workspace(Settings(home=tmp_path / "elsewhere", catalog=site.workspace.settings.url("catalog"))) as worker:
        assert (worker.model.history == {"decisions": 7}) == is_better
        assert site.ingest() == ({"sales.csv": "held"} if is_better else {})
        retraining.use_shipped_model(site.workspace)
        assert worker.model_path() is None


def test_a_model_named_in_the_settings_is_not_passed_over_in_silence(site):
    site.configure(model=site.home / "own.npz")
    with pytest.raises(PytheasError, match="would go unused"):
        retraining.retrain(site.workspace)
