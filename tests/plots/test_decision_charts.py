import numpy as np
import pytest
from msgspec import structs
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcli.metrics import ranking
from mlcli.plots.render import plan_figures
from tests.plots.charted import ORDERED_FOLDS, rows_of
from tests.plots.sheets import legend, points, run, sheet_of


def scored(rows, decimals):
    random = np.random.default_rng(0)
    chances = random.beta(1, 4, rows).round(decimals)
    return random.random(rows) < chances, chances


@pytest.mark.parametrize(("rows", "decimals"), [(40, 9), (900, 1), (900, 9), (30_000, 3)])
def test_precision_and_calibration_match_scikit_learn(rows, decimals):
    actual, chances = scored(rows, decimals)
    recall, precision, average = ranking.precision_recall(ranking.Ranked.of(actual, chances))
    assert average == pytest.approx(metrics.average_precision_score(actual, chances))
    precisions, recalls, _ = metrics.precision_recall_curve(actual, chances)
    assert set(zip(recall, precision, strict=True)) <= set(zip(recalls, precisions, strict=True))
    assert recall[-1] == 1 and len(recall) <= 1000 and (np.diff(recall) >= 0).all()
    shares, means = calibration_curve(actual, chances, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(ranking.calibration(actual, chances), [means, shares])


def test_gains_count_the_positives_among_the_highest_scores():
    actual, chances = scored(500, 12)
    taken, found = ranking.gains(ranking.Ranked.of(actual, chances))
    np.testing.assert_allclose(taken, np.arange(501) / 500)
    np.testing.assert_allclose(found[1:], actual[np.argsort(-chances)].cumsum() / actual.sum())


def test_the_figures_are_of_the_out_of_fold_predictions():
    result = run("classify", "data: {source: cancer, features: [mean_texture]}", ORDERED_FOLDS)
    X, y = rows_of(result)
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    chances = cross_val_predict(model, X, y, cv=StratifiedKFold(5), method="predict_proba")[:, 1]

    sheet = sheet_of(result, "precision-recall")
    assert legend(sheet)[0] == f"malignant (AP {metrics.average_precision_score(y, chances):.3f})"
    chosen = [each(y, chances > 0.5) for each in (metrics.recall_score, metrics.precision_score)]
    np.testing.assert_allclose(points(sheet.panels[0], "as it predicts"), [chosen])
    assert points(sheet.panels[0], "chance")[0, 1] == pytest.approx(212 / 569)

    shares, means = calibration_curve(y, chances, n_bins=10, strategy="quantile")
    drawn = points(sheet_of(result, "calibration").panels[0], "malignant")
    np.testing.assert_allclose(drawn.T, [means, shares], atol=1e-3)
    top = y[np.argsort(-chances)[:57]].sum() / 212
    assert sheet_of(result, "gains").subtitle.endswith(f"the top 10% hold {top:.0%} of it")


def test_more_classes_get_a_curve_each_and_more_models_share_the_rarest():
    assert legend(sheet_of(run("classify", "data: wine"), "gains")) == ["1", "2", "3", "chance"]
    sheet = sheet_of(run("classify", "data: wine", "models: [logistic, knn]"), "gains")
    assert (
        legend(sheet) == ["logistic", "knn", "chance"] and "class 3, the rarest" in sheet.subtitle
    )


def test_a_missing_curve_has_its_reason():
    result = run("classify", "data: wine", "models: [perceptron]")
    old = structs.replace(result, models=[structs.replace(result.leader, curves={})])
    _, notes = plan_figures(old, ["calibration", "gains", "timeline"])
    reasons = "gave no probabilities", "run it again", "not in time order"
    assert all(reason in note.text for reason, note in zip(reasons, notes, strict=True))
