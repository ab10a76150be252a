import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score

from tests.algorithms.ensemble_data import noisy_values
from tests.support import fitted


def test_scores_and_importances_are_near_scikit_learns():
    X, y = noisy_values(3000)
    forest = fitted("regress", "forest", X[:1000], y[:1000])
    reference = RandomForestRegressor(oob_score=True, random_state=0).fit(X[:1000], y[:1000])

    score = r2_score(y[1000:], forest.predict(X[1000:]).values)
    assert score == pytest.approx(reference.score(X[1000:], y[1000:]), abs=0.01)
    described = forest.describe().record()
    assert described["oob_r2"] == pytest.approx(reference.oob_score_, abs=0.015)
    importances = list(described["importances"].values())
    assert importances == pytest.approx(reference.feature_importances_, abs=0.01)


def test_a_constant_target_has_no_r2():
    X, _ = noisy_values(20)
    forest = fitted("regress", "forest", X, np.full(20, 3.0), n_estimators=5)
    assert forest.describe().record()["oob_r2"] is None
    assert forest.predict(X).values.tolist() == [3] * 20
