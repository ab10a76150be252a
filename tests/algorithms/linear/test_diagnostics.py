import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from mlcli.core.errors import UserError
from tests.plots.sheets import points, run, sheet_of, table
from tests.support import fitted

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(5, 2, size=(40, 3))
Y = X @ [2, -1, 0] + RANDOM.normal(size=40)
Z = np.column_stack([np.ones(40), X])


def refit(rows, columns=slice(None)):
    weights, (rss,), *_ = np.linalg.lstsq(Z[rows][:, columns], Y[rows])
    return weights, rss


def test_influence_agrees_with_leaving_each_row_out():
    found = fitted("regress", "linear", X, Y, diagnostics=True).describe().influence
    whole, rss = refit(np.arange(40))
    assert_allclose(found.leverage, np.diag(Z @ np.linalg.pinv(Z)))
    for row in range(40):
        others = np.delete(np.arange(40), row)
        weights, rest = refit(others)
        variance = rest / 35 * (1 + Z[row] @ np.linalg.solve(Z[others].T @ Z[others], Z[row]))
        assert_allclose(found.studentised[row], (Y[row] - Z[row] @ weights) / np.sqrt(variance))
        moved = Z @ (weights - whole)
        assert_allclose(found.cooks_distance[row], moved @ moved / (4 * rss / 36))


def test_an_exact_fit_has_no_studentised_residuals():
    whole = X.round()
    found = fitted("regress", "linear", whole, whole.sum(axis=1), diagnostics=True).describe()
    assert np.isnan(found.influence.studentised).all()


def test_bootstrap_errors_are_the_spread_of_refits():
    found = fitted("regress", "linear", X, Y, bootstrap=50, seed=3).describe()
    random = np.random.default_rng(3)
    refits = [refit(random.integers(40, size=40))[0] for _ in range(50)]
    assert_allclose(found.coefficients.lines[0].bootstrap_errors, np.std(refits, axis=0, ddof=1))


def test_cp_and_bic_follow_their_definitions():
    found = fitted("regress", "subset", X, Y, criteria=True).describe().criteria
    terms = np.arange(1, 5)
    rss = np.array([refit(np.arange(40), slice(size))[1] for size in terms])
    assert_allclose(found.cp, rss / (rss[-1] / 36) - 40 + 2 * terms)
    assert_allclose(found.bic, 40 * np.log(rss / 40) + terms * np.log(40))
    with pytest.raises(UserError, match="fit the rows exactly"):
        fitted("regress", "subset", X[:4], Y[:4], criteria=True, n_features=1).describe()


def test_the_figures_show_the_findings(tmp_path):
    data = table(tmp_path, list("abcy"), np.column_stack([X, Y]).tolist(), "target: y")
    result = run("regress", data, "models: [{name: linear, params: {diagnostics: true}}]")
    found = result.models[0].findings.influence
    expected = np.c_[norm.ppf((np.arange(40) + 0.5) / 40), np.sort(found.studentised)]
    assert_allclose(points(sheet_of(result, "qq").panels[0], "rows"), expected)
    row = found.cooks_distance.argmax()
    marked = points(sheet_of(result, "leverage").panels[0], f"training row {row + 1}")
    assert_allclose(marked, [[found.leverage[row], found.studentised[row]]])
    result = run("regress", data, "models: [{name: subset, params: {criteria: true}}]")
    bic = np.array(result.models[0].findings.criteria.bic)
    assert_allclose(points(sheet_of(result, "criteria").panels[0], "BIC")[:, 1], bic - bic.min())
