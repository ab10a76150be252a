"""Years that start again for each subject order the rows, and numbers that recur do not."""

import numpy as np
import pandas as pd
import pytest

from tests.running import run_on

YEARS = np.arange(2000, 2012)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("year", np.tile(YEARS, 20), "year"),
        ("Fiscal Year", np.tile(YEARS[::-1], 20), "Fiscal Year"),
        ("year", np.concatenate([YEARS[at % 5 :] for at in range(20)]), "year"),
        ("year", np.random.default_rng(0).choice(YEARS, 240), None),
        ("month", np.tile(YEARS - 1999, 20), None),
        ("month_of_year", np.tile(YEARS - 1999, 20), None),
    ],
)
def test_a_panel_is_scored_on_later_years(name, values, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, noise = np.random.default_rng(1).normal(size=(2, len(values)))
    frame = pd.DataFrame({name: values, "x": x, "y": values - values.min() + x + noise})
    frame.to_csv("panel.csv", index=False)
    found = run_on("regress", "panel.csv")
    assert (found.schema.time and found.schema.time.name) == expected
    stated = run_on("regress", "panel.csv", f"--time {1 if expected else 'none'}")
    assert found.leader.metrics == stated.leader.metrics
