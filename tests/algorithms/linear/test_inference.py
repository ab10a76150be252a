import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

from mlcli.output.fit_tables import fit_tables
from tests.running import run_on, write_table
from tests.support import fitted

RANDOM = np.random.default_rng(0)
Z = RANDOM.normal(size=(400, 3)) + RANDOM.normal(size=(400, 1))
X, LEVEL = Z * [1, 50, 0.1] + [0, 300, 2], np.arange(400) % 3
Y = (Z @ [1, -1, 0.1] + LEVEL / 2 + RANDOM.logistic(size=400) > 1).astype(np.int64)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbers(record, key):
    return [value for value in record[key].values() if value is not None]


def table(result, name):
    return next(each for each in fit_tables(result, result.models[0]) if each.name == name)


@pytest.mark.parametrize("positive", [0, 1])
def test_logistic_tests_match_statsmodels_in_the_users_units(positive):
    write_table("d.csv", X, np.array(["no", "yes"])[Y], kind=np.array(list("abc"))[LEVEL])
    flags = f"-p penalty=none --cv 0 --positive {['no', 'yes'][positive]}"
    result = run_on("classify", "d.csv", flags)
    design = np.column_stack([np.ones(400), X, np.eye(3)[LEVEL, 1:]])
    reference, record = sm.Logit(positive == Y, design).fit(disp=0), result.models[0].fitted
    for key, expected in {
        "std_error": reference.bse,
        "z_value": reference.tvalues,
        "p_value": reference.pvalues,
        "confidence_interval": reference.conf_int(),
    }.items():
        found = [record["intercept_stats"][key], *numbers(record, f"{key}s")]
        assert_allclose(found, expected, rtol=1e-5)
    assert_allclose(numbers(record, "odds_ratios"), np.exp(reference.params[1:]), rtol=1e-5)
    assert record["odds_ratios"]["kind=a"] is None
    assert {"std error", "z", "p", "odds ratio"} < set(table(result, "coefficients").header)


def test_logistic_errors_with_no_intercept():
    model = fitted("classify", "logistic", Z, Y, penalty="none", fit_intercept=False)
    record = model.describe().record()
    assert_allclose(numbers(record, "std_errors"), sm.Logit(Y, Z).fit(disp=0).bse, rtol=1e-5)
    assert record["intercept_stats"]["std_error"] is None


def test_collinear_columns_have_no_errors_and_leave_the_others_theirs():
    model = fitted("classify", "logistic", Z[:, [0, 1, 2, 2]], Y, penalty="none")
    expected = sm.Logit(Y, sm.add_constant(Z)).fit(disp=0).bse[1:3]
    assert_allclose(numbers(model.describe().record(), "std_errors"), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Y, {"penalty": "l2"}),
        (Y, {"class_weight": "balanced"}),
        (Y, {"max_iter": 1}),
        (LEVEL, {}),
        ((Z[:, 0] > 0).astype(np.int64), {}),
    ],
)
def test_no_tests_are_given_where_their_theory_fails(y, options):
    model = fitted("classify", "logistic", Z, y, **{"penalty": "none"} | options)
    assert not {"std_errors", "odds_ratios"} & set(model.describe().record())


@pytest.mark.parametrize("degree", [1, 2])
def test_vif_matches_statsmodels(degree):
    a, b = X[:, :2].T
    write_table("d.csv", X[:, :2], Z[:, 2])
    result = run_on("regress", "d.csv", f"--degree {degree} --cv 0")
    design = np.column_stack([a**0, a, b, a * a, b * b][: 1 + 2 * degree])
    expected = [variance_inflation_factor(design, at) for at in range(1, 1 + 2 * degree)]
    assert_allclose(numbers(result.models[0].fitted, "vif"), expected, rtol=1e-8)
    assert_allclose([row[1] for row in table(result, "vif").rows], expected, rtol=1e-8)


def test_vif_is_of_the_columns_that_are_kept():
    record = fitted("regress", "linear", Z[:, [0, 0, 1]], Z[:, 2]).describe().record()
    expected = pytest.approx(1 / (1 - np.corrcoef(Z.T)[0, 1] ** 2))
    assert record["vif"] == {"x1": expected, "x2": None, "x3": expected}
