"""Problems as hard as NIST's, generated here, against exact solutions in fractions."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.cli_support import mlcli


def problem(kind):
    """Columns, target and degree."""
    random = np.random.default_rng(0)
    if kind == "degree 10 far from zero":
        x = random.uniform(-9, -3, (80, 1))
        return x, np.tanh(x[:, 0] + 6) + random.normal(0, 0.003, 80), 10
    if kind == "a quadratic in millions":
        x = np.arange(1, 41)[:, None] * 75_000.0
        return x, 7e-7 * x[:, 0] - 3e-15 * x[:, 0] ** 2 + random.normal(0, 2e-4, 40), 2
    if kind == "residuals that swamp the curve":
        x = np.arange(21.0)[:, None]
        return x, (x ** np.arange(6)).sum(axis=1) + random.normal(0, 2e7, 21).round(), 5
    years = np.arange(1990.0, 2010)[:, None]
    X = years * [1, 0.1, 700, 30, 2e4] + random.normal(0, 1e-3, (20, 5))
    return X, X @ [3, -20, 0.01, 1, -1e-3] + random.normal(0, 0.01, 20), 1


def exact_fit(design, y):
    """Gauss-Jordan elimination, which leaves the inverse of the Gram matrix beside the solution."""
    size = design.shape[1]
    system = np.column_stack([design.T @ design, np.eye(size, dtype=int).astype(object)])
    for pivot in range(size):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    inverse = system[:, size:]
    weights = inverse @ (design.T @ y)
    squares = ((y - design @ weights) ** 2).sum()
    variance = squares / (len(y) - size)
    return {
        "coefficients": weights.astype(float),
        "std_errors": np.sqrt((variance * inverse.diagonal()).astype(float)),
        "residual_sd": float(variance) ** 0.5,
        "r2": float(1 - squares / ((y - y.sum() / len(y)) ** 2).sum()),
    }


@pytest.mark.parametrize(
    "kind",
    [
        "degree 10 far from zero",
        "a quadratic in millions",
        "residuals that swamp the curve",
        "series that rise together",
    ],
)
def test_thirteen_digits_from_the_command_line(kind, tmp_path):
    X, y, degree = problem(kind)
    names = ",".join([*"abcde"[: X.shape[1]], "y"])
    np.savetxt(tmp_path / "t.csv", np.c_[X, y], "%.17g", ",", header=names, comments="")
    flags = f"-t y --degree {degree} --time none --format json --no-plots"
    fitted = mlcli(f"regress t.csv {flags}", cwd=tmp_path).json["models"][0]["fitted"]
    found = fitted | {
        "coefficients": [fitted["intercept"], *fitted["coefficients"].values()],
        "std_errors": [fitted["intercept_stats"]["std_error"], *fitted["std_errors"].values()],
    }
    exact = np.vectorize(Fraction)
    design = np.column_stack(
        [exact(np.ones(len(y))), *(exact(X) ** (k + 1) for k in range(degree))]
    )
    assert np.linalg.cond(design.astype(float)) > 1e6
    # Standard errors come from R uncorrected, so they lose the digits that near copies share.
    lost = np.linalg.cond((X - X.mean(axis=0)) / X.std(axis=0)) * np.finfo(float).eps
    for key, values in exact_fit(design, exact(y)).items():
        bound = max(1e-13, lost) if key == "std_errors" else 1e-13
        assert_allclose(found[key], values, rtol=bound, err_msg=key)
