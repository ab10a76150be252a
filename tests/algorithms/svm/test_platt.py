import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mlcli.algorithms.svm.platt import SigmoidLoss, couple, fit_sigmoid
from tests.support import numeric_gradient


def test_gradient():
    random = np.random.default_rng(0)
    inputs, targets, line = random.normal(size=(20, 2)), random.random(20), random.normal(size=2)
    expected = numeric_gradient(lambda at: SigmoidLoss(inputs, targets).evaluate(at).cost, line)
    np.testing.assert_allclose(
        SigmoidLoss(inputs, targets).evaluate(line).gradient, expected, rtol=1e-6
    )


def test_the_sigmoid_is_a_logistic_fit_to_softened_targets():
    random = np.random.default_rng(0)
    decisions = random.normal(size=200)
    positive = random.random(200) < expit(3 * decisions - 1)
    soft = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    reference = LogisticRegression(alpha=0, tol=1e-10).fit(
        np.tile(decisions, 2)[:, None], np.repeat([1, 0], 200), np.append(soft, 1 - soft)
    )
    expected = [reference.coef_[0, 0], reference.intercept_[0]]
    np.testing.assert_allclose(fit_sigmoid(decisions, positive), expected, rtol=1e-4)


def test_the_sigmoid_never_slopes_downwards():
    assert fit_sigmoid(np.array([1.0, 2, -1, -2]), np.arange(4) > 1).tolist() == [0, 0]


def test_coupling_recovers_the_probabilities_behind_consistent_pairs():
    p = np.random.default_rng(0).dirichlet(np.ones(5), 30)
    first, second = np.triu_indices(5, 1)
    np.testing.assert_allclose(couple(p[:, second] / (p[:, first] + p[:, second]), 5), p)
