"""Which level the coefficients are measured from, and which class they point towards."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

from mlcli.algorithms.model import Context
from tests.support import recipe


def table(sizes):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=sum(sizes)), np.eye(3).repeat(sizes, axis=0)])
    X[::2, 0] += 1
    return X, np.arange(len(X)) % 2, Context(one_hot=((1, 2, 3),))


def weights(report):
    return np.array([report["intercept"], *report["coefficients"].values()])


@pytest.mark.parametrize(
    ("sizes", "reference"),
    [
        ((4, 4, 4), 1),
        ((8, 12, 30), 1),
        ((40, 100, 900), 1),
        ((2, 20, 40), 3),
        ((40, 4000, 900), 2),
    ],
)
@pytest.mark.parametrize("name", ["linear", "logistic"])
def test_the_first_level_is_the_reference_unless_it_is_rare(name, sizes, reference):
    X, y, context = table(sizes)
    others = sm.add_constant(np.delete(X, reference, axis=1))
    if name == "linear":
        model, expected = recipe("regress", name), sm.OLS(y, others).fit()
    else:
        model = recipe("classify", name, penalty="none", tol=1e-12)
        expected = sm.Logit(y, others).fit(disp=False)
    report = model.build(context).fit(X, y).describe().record()
    assert report["reference_levels"] == [f"x{reference + 1}"]
    assert_allclose(weights(report), np.insert(expected.params, reference + 1, 0), atol=1e-7)


def test_a_penalty_keeps_every_level():
    X, y, context = table((10, 20, 30))
    report = recipe("classify", "logistic").build(context).fit(X, y).describe().record()
    assert weights(report).all() and "reference_levels" not in report


@pytest.mark.parametrize("name", ["logistic", "perceptron", "adaline", "adaline-sgd", "svm"])
def test_coefficients_point_towards_the_positive_class(name):
    X = np.random.default_rng(0).normal(size=(60, 1))
    y = (X[:, 0] > 0.3).astype(int)
    model = recipe("classify", name, **({"kernel": "linear"} if name == "svm" else {}))
    low, high = (
        model.build(Context(classes=("low", "high"), positive=at)).fit(X, y) for at in (0, 1)
    )
    down, up = low.describe().record(), high.describe().record()
    assert (down["towards"], up["towards"]) == ("low", "high")
    assert down["coefficients"]["x1"] < 0 < up["coefficients"]["x1"]
    assert_array_equal(weights(down), -weights(up))
    assert_array_equal(down["weights"], np.negative(up["weights"]))
    assert_array_equal(low.predict(X).values, high.predict(X).values)
