import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import RANSACRegressor

from mlcli.core.errors import UserError
from tests.support import fitted


def spoilt(rows):
    """A plane, from which a quarter of the rows lie far away."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 2))
    y = 1 + X @ [2, -3] + random.normal(0, 0.01, rows)
    y[::4] += random.uniform(30, 60, rows // 4)
    return X, y


@pytest.mark.parametrize("rows", [80, 12_000])
@pytest.mark.parametrize("options", [{}, {"residual_threshold": 1.0, "min_samples": 5}])
def test_it_keeps_the_rows_that_scikit_learn_keeps(rows, options):
    X, y = spoilt(rows)
    reference = RANSACRegressor(random_state=0, **options).fit(X, y)
    model = fitted("regress", "ransac", X, y, **options)
    assert model.describe().record()["outliers"] == (~reference.inlier_mask_).sum() == rows // 4
    assert_allclose(model.predict(X).values, reference.predict(X), atol=1e-9)


def test_it_stops_once_a_clean_sample_is_likely():
    model = fitted("regress", "ransac", *spoilt(80))
    assert model.describe().record()["trials"] == np.ceil(np.log(0.01) / np.log(1 - 0.75**3))


def test_a_target_that_is_mostly_one_value_still_has_a_threshold():
    X, y = spoilt(80)
    y[:50] = 0.0
    model = fitted("regress", "ransac", X, y)
    assert model.describe().record()["residual_threshold"] == pytest.approx(np.abs(y).mean())


@pytest.mark.parametrize(
    ("copies", "options", "message"),
    [
        (1, {"min_samples": 81}, "the fit has 80 rows"),
        (1, {"min_samples": 0.5, "residual_threshold": 1e-12}, "Raise residual_threshold"),
        (51, {}, "with 102 features"),
    ],
)
def test_hopeless_fits_are_refused(copies, options, message):
    X, y = spoilt(80)
    with pytest.raises(UserError, match=message):
        fitted("regress", "ransac", np.tile(X, copies), y, **options)
