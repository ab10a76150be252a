import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orth
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mlcli.core.errors import UserError
from tests.support import fitted

X, Y = load_wine(return_X_y=True)
X = (X - X.mean(axis=0)) / X.std(axis=0)


def by_bayes_rule(X, y, covariances, priors):
    logs = [multivariate_normal(X[y == k].mean(0), S).logpdf(X) for k, S in enumerate(covariances)]
    return softmax(np.array(logs).T + np.log(priors or np.bincount(y)), axis=1)


@pytest.mark.parametrize("y", [Y, Y % 2])
@pytest.mark.parametrize("shrinkage", [None, 0.3])
def test_lda_matches_scikit_learn_but_for_the_unbiased_covariance(y, shrinkage):
    reference = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(X, y)
    classes = y.max() + 1
    pooled = reference.covariance_ * len(y) / (len(y) - classes)
    model = fitted("classify", "lda", X, y, shrinkage=shrinkage)
    expected = by_bayes_rule(X, y, [pooled] * classes, None)
    assert_allclose(model.predict(X).probabilities, expected, atol=1e-9)
    assert list(model.predict(X).values) == list(reference.predict(X))


@pytest.mark.parametrize("priors", [None, (5.0, 1.0, 2.0)])
@pytest.mark.parametrize("reg_param", [None, 0.3])
def test_qda_is_bayes_rule_on_scipys_densities(priors, reg_param):
    share = reg_param or 0
    covariances = [(1 - share) * np.cov(X[k == Y].T) + share * np.eye(13) for k in range(3)]
    model = fitted("classify", "qda", X, Y, priors=priors, reg_param=reg_param)
    expected = by_bayes_rule(X, Y, covariances, priors)
    assert_allclose(model.predict(X).probabilities, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_units_and_collinear_columns_change_nothing(name):
    awkward = np.column_stack([X * np.logspace(-9, 9, 13), np.ones(len(X)), X[:, 0] + X[:, 1]])
    plain, other = (fitted("classify", name, each, Y).predict(each) for each in (X, awkward))
    assert_allclose(other.probabilities, plain.probabilities, atol=1e-8)


@pytest.mark.parametrize(("name", "option"), [("lda", "shrinkage"), ("qda", "reg_param")])
def test_a_column_that_is_constant_in_each_class_is_used_unless_shrinking_is_forbidden(
    name, option
):
    table = np.column_stack([np.random.default_rng(0).normal(size=len(Y)), Y])
    assert list(fitted("classify", name, table, Y).predict(table).values) == list(Y)
    with pytest.raises(UserError, match="no inverse"):
        fitted("classify", name, table, Y, **{option: 0.0})


@pytest.mark.parametrize(("name", "rows", "least"), [("lda", 70, 0.7), ("qda", 900, 0.9)])
def test_the_default_shrinks_what_the_rows_cannot_fix(name, rows, least):
    pixels, digits = load_digits(return_X_y=True)
    model = fitted("classify", name, pixels[:rows], digits[:rows])
    assert (model.predict(pixels[rows:]).values == digits[rows:]).mean() > least


def test_the_axes_match_scikit_learn():
    reference = LinearDiscriminantAnalysis().fit(X, Y)
    model = fitted("reduce", "lda", X, Y)
    shares = model.describe().record()["explained_variance_ratio"]
    assert_allclose(shares, reference.explained_variance_ratio_)
    ours, theirs = model.predict(X).values, reference.transform(X)
    assert_allclose(np.abs(ours / ours.std(axis=0)), np.abs(theirs / theirs.std(axis=0)))
    within = sum((k == Y).sum() * ours[k == Y].var(axis=0) for k in range(3)) / (len(Y) - 3)
    assert_allclose(within, 1)


@pytest.mark.parametrize("kept", [1, 2])
def test_a_reconstruction_is_the_nearest_point_in_the_span_of_the_axes(kept):
    axes = orth(LinearDiscriminantAnalysis().fit(X, Y).scalings_[:, :kept])
    model = fitted("reduce", "lda", X + 3, Y, n_components=kept, reconstruct=True)
    assert_allclose(model.predict(X + 3).reconstruction, X @ axes @ axes.T + 3, atol=1e-9)


def test_rows_with_no_label_do_not_shape_the_axes():
    known = np.arange(len(Y)) % 5 > 0
    some = fitted("reduce", "lda", X, np.where(known, Y, -1))
    assert_allclose(some.components_, fitted("reduce", "lda", X[known], Y[known]).components_)


@pytest.mark.parametrize("y", [np.empty(0, np.int64), X[:, 0], 0 * Y])
def test_the_axes_need_classes(y):
    with pytest.raises(UserError, match="two or more classes"):
        fitted("reduce", "lda", X, y)


def test_there_are_fewer_axes_than_classes():
    with pytest.raises(UserError, match="only 2 discriminants"):
        fitted("reduce", "lda", X, Y, n_components=3)
