import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import mean_pinball_loss, r2_score

from mlcli.algorithms.boosting.bins import Bins
from mlcli.algorithms.boosting.packed import Splits
from mlcli.algorithms.model import Context
from mlcli.algorithms.splitter import Splitter
from mlcli.core import parallel
from mlcli.core.compiled import forced
from mlcli.core.errors import UserError
from tests.support import recipe

PLAIN = {"early_stopping": False, "max_iter": 15}


def boost(X, y, context=None, **options):
    task = "classify" if y.dtype.kind == "i" else "regress"
    return recipe(task, "boosting", **options).build(context or Context()).fit(X, y)


def curve(rows=250, classes=0):
    """Up to 255 rows have a bin each, so that both libraries have the same cuts to choose from."""
    X, y = make_friedman1(rows, 6, noise=1, random_state=0)
    X[(y > 16) & (np.arange(rows) % 2 == 0), 0] = np.nan
    X[::9, 3] = np.nan
    return X, np.digitize(y, [12, 16][: classes - 1]) if classes else y


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_leaf_nodes": 5, "learning_rate": 0.3},
        {"max_leaf_nodes": None, "max_depth": 3, "min_samples_leaf": 7},
        {"l2_regularization": 8.0},
    ],
)
def test_a_plain_regressor_is_scikit_learns(options):
    X, y = curve()
    reference = HistGradientBoostingRegressor(**PLAIN, **options).fit(X, y)
    model = boost(X, y, **PLAIN, **options)
    assert_allclose(model.predict(X).values, reference.predict(X), atol=1e-4)
    costs = [np.mean((y - each) ** 2) / 2 for each in reference.staged_predict(X)]
    assert_allclose(model.history_, costs, rtol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_plain_classifier_is_scikit_learns(classes, class_weight):
    X, y = curve(classes=classes)
    options = PLAIN | {"class_weight": class_weight, "max_leaf_nodes": 3}
    expected = HistGradientBoostingClassifier(**options).fit(X, y).predict_proba(X)
    assert_allclose(boost(X, y, **options).predict(X).probabilities, expected, atol=1e-5)


def test_categories_are_split_as_scikit_learn_splits_them():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(9, size=250), random.normal(size=250)])
    y = random.normal(size=9)[X[:, 0].astype(int)] + X[:, 1] / 2 + random.normal(0, 0.1, 250)
    X[X[:, 0] == 4, 0] = np.nan
    reference = HistGradientBoostingRegressor(categorical_features=[0], **PLAIN).fit(X, y)
    model = boost(X, y, Context(levels=(12, 0)), **PLAIN)
    assert_allclose(model.predict(X).values, reference.predict(X), atol=1e-4)
    strangers = model.predict(np.array([[np.nan, 0], [-1, 0], [4, 0], [11, 0]])).values
    assert len(set(strangers)) == 1


def test_of_very_many_levels_the_commonest_are_kept():
    levels = np.concatenate([np.arange(600), np.repeat([580, 590], 200)]).astype(float)[:, None]
    model = boost(levels, (levels[:, 0] == 590) * 1.0, Context(levels=(600,)))
    assert_allclose(
        model.predict(np.array([[590.0], [580.0], [599.0]])).values, [1, 0, 0], atol=0.02
    )


def test_a_meaningless_category_of_many_levels_is_little_used():
    X, y = curve(1500)
    X[:, 5], context = np.arange(1500) % 50, Context(levels=(0, 0, 0, 0, 0, 50))
    plain, default = (
        boost(X, y, context, level_discount=at).describe().importances["x6"] for at in (0.0, "auto")
    )
    assert default < plain / 3


def test_a_gap_unknown_to_training_goes_with_most_rows():
    X = np.arange(100.0)[:, None]
    for y in (X[:, 0] < 25, X[:, 0] > 75):
        model = boost(X, y * 1.0, early_stopping=False, max_iter=1, learning_rate=1.0, max_depth=1)
        assert model.predict(np.array([[np.nan]])).values == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(("loss", "quantile"), [("absolute_error", None), ("quantile", 0.9)])
def test_quantile_losses_do_as_well_as_scikit_learns(loss, quantile):
    X, y = curve(3000)
    options = {"early_stopping": False, "max_iter": 60, "loss": loss, "quantile": quantile}
    ours = boost(X[:2000], y[:2000], **options).predict(X).values
    theirs = HistGradientBoostingRegressor(**options).fit(X[:2000], y[:2000]).predict(X)
    costs = [mean_pinball_loss(y[2000:], at[2000:], alpha=quantile or 0.5) for at in (ours, theirs)]
    assert costs[0] == pytest.approx(costs[1], rel=0.05)
    assert np.mean(y[:2000] <= ours[:2000]) == pytest.approx(quantile or 0.5, abs=0.03)


def test_a_quantile_needs_its_loss():
    with pytest.raises(UserError, match="loss=quantile"):
        recipe("regress", "boosting", quantile=0.9)


def test_the_default_beats_scikit_learns_and_knows_the_useless_column():
    X, y = curve(2500)
    model, reference = (
        boost(X[:500], y[:500]),
        HistGradientBoostingRegressor().fit(X[:500], y[:500]),
    )
    assert r2_score(y[500:], model.predict(X[500:]).values) > reference.score(X[500:], y[500:])
    importances = model.describe().importances
    assert min(importances, key=importances.get) == "x6"
    assert sum(importances.values()) == pytest.approx(1)


def test_it_keeps_the_round_of_least_held_out_cost():
    X, y = curve()
    model = boost(X, y, n_iter_no_change=7, learning_rate=0.3)
    stopping = model.describe().stopping
    assert stopping.kept == np.argmin(stopping.held_out) + 1 < len(model.history_)
    assert len(Splits(*model.trees_).sizes) == 5 * stopping.kept
    held = np.concatenate([fold.held for fold in Context().inner_folds(len(y))])
    cost = np.mean((model.predict_held_out().values - y[held]) ** 2) / 2
    assert stopping.held_out[stopping.kept - 1] == pytest.approx(cost, rel=1e-5)
    assert_array_equal(model.predict_training(X).values, model.predict(X).values)


@pytest.mark.parametrize("early_stopping", ["auto", True])
def test_a_subjects_rows_are_held_out_together(early_stopping):
    """Targets are noise, so only a subject's copies on both sides could reward long training."""
    random = np.random.default_rng(0)
    groups = np.arange(600) // 6
    X, y = random.normal(size=(100, 3))[groups], random.normal(size=100)[groups]
    options = {"early_stopping": early_stopping, "max_iter": 200, "validation_fraction": 0.4}
    assert boost(X, y, **options).describe().stopping.kept > 150
    assert boost(X, y, Context(splitter=Splitter(groups)), **options).describe().stopping.kept < 50


def test_in_time_order_the_latest_rows_stop_it_and_are_then_fitted():
    times = np.random.default_rng(0).permutation(400).astype(float)
    X = np.column_stack([times, times % 2])
    y = 5 * X[:, 1] + 3 * (times >= 370)
    model = boost(X, y, Context(splitter=Splitter(times=times)))
    assert min(model.describe().stopping.held_out) > 0.8  # the late jump cannot be foreseen
    assert model.predict(np.array([[399.0, 1.0]])).values > 7


def test_sampling_draws_its_share_of_rows_and_columns():
    X, y = curve(2000)
    y = y + 100 * X[:, 1]
    stumps = {"early_stopping": False, "max_depth": 1, "learning_rate": 1e-6, "max_iter": 400}
    columns = Splits(*boost(X, y, max_features=0.5, **stumps).trees_).column[1::2]
    assert np.mean(columns == 1) == pytest.approx(0.5, abs=0.08)
    for fewest, leaves in ((200, 2), (300, 1)):  # of about 500 rows
        model = boost(X, y, subsample=0.25, min_samples_leaf=fewest, **stumps)
        assert set(Splits(*model.trees_).sizes) == {leaves}


@pytest.mark.parametrize("options", [{"early_stopping": False}, {}])
@pytest.mark.parametrize("rate", [5.0, 1e300])
def test_too_long_a_step_is_owned_up_to(options, rate):
    model = boost(*curve(), learning_rate=rate, **options)
    assert model.status_ == "diverged"
    assert np.isfinite(model.history_).all()


def test_running_out_of_rounds_is_remarked_on():
    assert [note.code for note in boost(*curve(), max_iter=5).notes_] == ["last-round"]
    assert boost(*curve(), **PLAIN).notes_ == []


def test_a_very_common_value_leaves_its_bins_to_the_others():
    values = np.concatenate([np.zeros(9000), np.arange(1.0, 1001)])[:, None]
    sizes = np.bincount(Bins.learn(values, (), 255).apply(values)[0])
    assert sizes[1] == 9000
    assert sizes[2:].max() <= 5


def test_shards_of_a_large_fit_change_no_bit():
    X, y = curve(70_000)
    before, answers = parallel.jobs(), []
    try:
        for jobs in (1, 2):
            parallel.set_jobs(jobs)
            model = boost(X, y, max_iter=4)
            answers.append([model.trees_, model.history_, model.predict_training(X).values])
    finally:
        parallel.set_jobs(before)
    np.testing.assert_equal(*answers)
    assert_array_equal(model.predict(X).values, answers[0][-1])


def test_compiled_and_interpreted_loops_agree():
    X, y = curve(120, classes=3)
    X[:, 5] = np.arange(120) % 4
    answers = []
    for compiled in (False, True):
        with forced(compiled=compiled):
            model = boost(X, y, Context(levels=(0, 0, 0, 0, 0, 4)), max_iter=2)
            answers.append(model.predict(X).probabilities)
    assert_array_equal(*answers)
