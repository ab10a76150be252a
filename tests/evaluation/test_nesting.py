import numpy as np
import pytest
from scipy import stats

from tests.cli_support import mlcli
from tests.running import run, write_table

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
Y = np.exp(0.3 * X[:, 0] + 0.1 * X[:, 1] + 0.2 * RANDOM.normal(size=60))


def reference(small, large, y=Y):
    designs = (np.column_stack([np.ones(60), each]) for each in (small, large))
    wide, narrow = (np.linalg.lstsq(each, y)[1][0] for each in designs)
    extra, freedom = large.shape[1] - small.shape[1], 59 - large.shape[1]
    f = (wide - narrow) / extra / (narrow / freedom)
    return pytest.approx((extra, freedom, f, stats.f.sf(f, extra, freedom)), rel=1e-9)


def f_tests(*settings, y=Y, flags=""):
    models = [{"name": "linear", "label": f"m{at}"} | each for at, each in enumerate(settings)]
    result = run({"task": "regress", "data": write_table("t.csv", X, y), "models": models}, flags)
    return [model.f_test for model in result.models]


def numbers(test):
    return test.extra_terms, test.degrees_of_freedom, test.f, test.p_value


def test_each_fit_is_tested_against_the_largest_that_it_contains():
    whole, one, two = f_tests({}, {"features": ["x1"]}, {"features": ["x2", "x1"]})
    assert one is None and (two.against, whole.against) == ("m1", "m2")
    assert numbers(two) == reference(X[:, :1], X[:, :2])
    assert numbers(whole) == reference(X[:, :2], X)


def test_a_logged_target_is_tested_in_its_logarithm():
    _, test = f_tests({"features": ["x1"]}, {}, flags="--set log_target=true")
    assert numbers(test) == reference(X[:, :1], X, np.log(Y))


@pytest.mark.parametrize(
    "settings",
    [
        ({"features": ["x3"]}, {"features": ["x1", "x2"]}),
        ({"features": ["x1"]}, {"preprocess": {"reduce": 2}}),
        ({"features": ["x1"]}, {"params": {"fit_intercept": False}}),
        ({"features": ["x1"]}, {"name": "ridge"}),
        ({}, {"preprocess": {"scale": "standard"}}),
    ],
)
def test_fits_that_are_not_nested_have_no_test(settings):
    assert f_tests(*settings) == [None, None]


def test_an_exact_fit_has_no_test():
    assert f_tests({"features": ["x1"]}, {}, y=X @ [0.5, 2, 3]) == [None, None]


def test_it_is_printed_and_saved():
    command = f"regress {write_table('t.csv', X, Y)} --sweep degree=1,2 --no-plots"
    ended = mlcli(command)
    assert "F tests of nested fits" in ended.out and (ended.folder / "f-tests.csv").exists()
    _, *saved = mlcli(f"{command} --format json").json["models"][1]["f_test"].values()
    assert tuple(saved) == reference(X, np.hstack([X, X**2]))
