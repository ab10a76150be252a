import numpy as np
import pytest
from scipy import stats

from mlcli.core.notes import texts
from mlcli.evaluation.ranking import within_noise
from tests.running import run_on


@pytest.mark.parametrize("overlapping", [False, True])
def test_the_tie_is_a_paired_t_statistic_of_two_or_less(overlapping):
    random, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        best, other = random.normal([[1.5], [0]], 1, (2, 5))
        t = stats.ttest_rel(best, other).statistic
        t *= np.sqrt((1 / 5) / (1 / 5 + 1 / 4)) if overlapping else 1
        verdicts.append(within_noise(list(best), list(other), overlapping=overlapping))
        assert verdicts[-1] == (t <= 2)
    assert 5 < sum(verdicts) < 55


@pytest.mark.parametrize("flags", ["", "--test-size 0.4", "--metric errors", "--metric auc"])
def test_only_close_models_are_tied(flags):
    result = run_on("classify", "iris", f"-m tree --sweep max_depth=1,3,4 {flags}")
    stump, *deeper = result.models
    assert (stump.rank, stump.tied) == (3, False)
    assert sorted((model.rank, model.tied) for model in deeper) == [(1, False), (2, True)]


@pytest.mark.parametrize("metric", ["r2", "rmse", "mae"])
def test_each_regression_metric_ranks_the_right_way_up(metric):
    result = run_on("regress", "profit", f"-m ridge --sweep alpha=1e6,2,1 --metric {metric}")
    assert (result.models[0].rank, sum(model.tied for model in result.models[1:])) == (3, 1)
    assert not result.models[0].tied


def test_equal_scores_tie_and_the_first_wins():
    result = run_on("classify", "iris", "-m tree --sweep max_depth=50,60 --test-size 0.005")
    assert [(model.rank, model.tied) for model in result.models] == [(1, False), (2, True)]


def test_an_undefined_metric_is_called_out():
    result = run_on("cluster", "blobs", "-m kmeans -m ward -p n_clusters=5 --metric bic")
    assert any("No model has a train.bic" in note for note in texts(result.notes))


def test_reductions_are_not_ranked():
    assert run_on("reduce", "iris", "-m all").best is None
