import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits, load_wine
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import scale

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.support import fitted, recipe

X, y = load_wine(return_X_y=True)


@pytest.mark.parametrize("priors", [None, (0.1, 0.2, 0.7)])
@pytest.mark.parametrize("smoothing", [1e-9, 0.3])
def test_matches_scikit_learn_where_all_features_are_equally_wide(priors, smoothing):
    model = fitted("classify", "naive-bayes", X, y, priors=priors, var_smoothing=smoothing)
    reference = GaussianNB(priors=priors, var_smoothing=smoothing).fit(scale(X), y)
    assert_allclose(model.predict(X).probabilities, reference.predict_proba(scale(X)), rtol=1e-9)
    described = model.describe().record()
    assert described["means"]["1"]["x13"] == pytest.approx(X[y == 1, 12].mean())
    spread = reference.var_[1, 12] ** 0.5 * X[:, 12].std()
    assert described["standard_deviations"]["1"]["x13"] == pytest.approx(spread)


def test_weighted_rows_of_two_classes_match_scikit_learn():
    weights, second = np.random.default_rng(0).random(len(X)), (y == 1).astype(np.int64)
    model = recipe("classify", "naive-bayes", var_smoothing=1e-15).build(Context())
    expected = GaussianNB(var_smoothing=0).fit(X, second, weights).predict_proba(X)
    assert_allclose(model.fit(X, second, weights).predict(X).probabilities, expected, rtol=1e-9)


def test_text_columns_are_counted():
    codes = np.column_stack([np.digitize(X[:, 0], [12.5, 13.5]), X[:, 6] > 2])
    encoded = np.hstack([np.eye(3)[codes[:, 0]], np.eye(2)[codes[:, 1]]])
    model = recipe("classify", "naive-bayes").build(Context(one_hot=((0, 1, 2), (3, 4))))
    expected = CategoricalNB().fit(codes, y).predict_proba(codes)
    assert_allclose(model.fit(encoded, y).predict(encoded).probabilities, expected, rtol=1e-9)


def test_a_pixel_that_is_blank_in_one_class_does_not_veto_it():
    X, y = load_digits(return_X_y=True)
    predicted = fitted("classify", "naive-bayes", X[::2], y[::2]).predict(X[1::2]).values
    assert (predicted == y[1::2]).mean() > GaussianNB().fit(X[::2], y[::2]).score(X[1::2], y[1::2])


def test_priors_must_match_the_classes():
    with pytest.raises(UserError, match=r"2 numbers.*3 classes"):
        fitted("classify", "naive-bayes", X, y, priors=(0.5, 0.5))
