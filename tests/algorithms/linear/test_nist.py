"""NIST's Statistical Reference Datasets for linear least squares, through the command line."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlcli.algorithms.model import Context
from tests.cli_support import REPOSITORY, mlcli
from tests.support import recipe

NIST = REPOSITORY.parent / "shared" / "data" / "nist"
SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{number}" for number in range(1, 6)]

pytestmark = pytest.mark.skipif(not NIST.is_dir(), reason="the NIST StRD files are not here")


def certified(name):
    return json.loads((NIST / "certified.json").read_text())[name]


@pytest.mark.parametrize("name", SETS)
def test_thirteen_digits(name, tmp_path):
    expected = certified(name)
    flags = f"-t y --degree {expected['degree']} --format json --no-plots"
    flags += "" if expected["intercept"] else " -p fit_intercept=false"
    ended = mlcli(["regress", str(NIST / f"{name}.csv"), *flags.split()], cwd=tmp_path)
    fitted, first = ended.json["models"][0]["fitted"], 0 if expected["intercept"] else 1
    errors = [fitted["intercept_stats"]["std_error"], *fitted["std_errors"].values()]
    found = {
        "coefficients": [fitted["intercept"], *fitted["coefficients"].values()][first:],
        "std_errors": errors[first:],
        "residual_sd": fitted["residual_sd"],
        "r2": fitted["r2"],
    }
    for key, values in found.items():
        assert_allclose(values, np.array(expected[key], dtype=float), rtol=1e-13, err_msg=key)


@pytest.mark.parametrize("name", ["Filip", "Wampler5"])
def test_repeating_the_rows_to_a_million_keeps_thirteen_digits(name):
    expected = certified(name)
    table = np.loadtxt(NIST / f"{name}.csv", delimiter=",", skiprows=1)
    powers, copies = range(1, expected["degree"] + 1), 10**6 // len(table) + 1
    X, y = np.tile(table[:, 1:] ** powers, (copies, 1)), np.tile(table[:, 0], copies)
    context = Context(features=tuple(map(str, powers)), terms=tuple((0,) * k for k in powers))
    fitted = recipe("regress", "linear").build(context).fit(X, y).describe().record()
    found = [fitted["intercept"], *fitted["coefficients"].values()]
    assert_allclose(found, np.array(expected["coefficients"], dtype=float), rtol=1e-13)
