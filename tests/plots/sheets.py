"""Run a small experiment, and read back what its figures show."""

import csv
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.sources import experiments_from
from mlcli.evaluation.runner import run_experiment
from mlcli.plots.render import compose, plan_figures

PETALS = "data: {source: iris, features: [petal_length, petal_width]}"
SPLIT = "split: {test_size: 0.3, stratify: false}"


@cache
def run(task, *lines):
    with TemporaryDirectory() as folder:
        config = Path(folder, "trial.yaml")
        config.write_text("\n".join(lines), encoding="utf-8")
        experiment = apply_overrides(experiments_from(str(config))[0], task, Overrides())
        return run_experiment(experiment).result


def table(folder, header, rows, settings=""):
    """Write a CSV file, and give the config line that reads it."""
    path = folder / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return f"data: {{source: '{path}', {settings}}}"


def sheet_of(result, kind):
    (job,), notes = plan_figures(result, [kind])
    assert notes == []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        return compose(job)


def points(panel, label):
    (line,) = (line for line in panel.ax.lines if line.get_label() == label)
    return np.asarray(line.get_xydata())


def legend(sheet):
    return [key.label for key in sheet.keys]
