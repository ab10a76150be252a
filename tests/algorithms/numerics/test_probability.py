import numpy as np
from numpy.testing import assert_allclose
from scipy import special

from mlcli.algorithms.numerics.probability import cross_entropy, odds_and_chances, sigmoid, softmax

SCORES = np.random.default_rng(0).normal(size=(60, 4)) * np.geomspace(0.01, 2000, 60)[:, None]


def test_sigmoid_and_softmax_match_scipy_far_into_the_tails():
    with np.errstate(over="raise", invalid="raise"):
        assert_allclose(sigmoid(SCORES), special.expit(SCORES), rtol=1e-13, atol=1e-300)
        assert_allclose(softmax(SCORES), special.softmax(SCORES, axis=1), rtol=1e-13)


def test_cross_entropy_stays_finite_where_the_probability_is_zero():
    targets = np.eye(4, dtype=bool)[np.arange(60) % 4]
    expected = -special.log_softmax(SCORES, axis=1)[targets]
    assert_allclose(cross_entropy(SCORES, targets)[0], expected, atol=1e-14)
    z, second = SCORES[:, :1], targets[:, :1]
    assert_allclose(cross_entropy(z, second)[0], -special.log_expit(np.where(second, z, -z))[:, 0])


def test_log_odds_set_each_class_against_all_the_others():
    others = [special.logsumexp(np.delete(SCORES, column, axis=1), axis=1) for column in range(4)]
    odds, chances = odds_and_chances(SCORES)
    assert_allclose(odds, SCORES - np.transpose(others))
    assert_allclose(chances, special.softmax(SCORES, axis=1), rtol=1e-12, atol=1e-300)
