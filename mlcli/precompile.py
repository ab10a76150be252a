"""Compile every loop ahead of its first use, and list the files that hold the machine code.

The build does this. Run `python -m mlcli.precompile` yourself where the processor, Python or Numba
is not the build's.
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.algorithms.boosting.growth.grower import SHARD_ROWS
from mlcli.algorithms.catalogue import find_model
from mlcli.core import machine_code
from mlcli.core.compiled import forced
from mlcli.core.parallel import set_jobs

# Between them, these fits call every loop. They are in two lots that take about as long.
LOTS: list[list[tuple[str, int, dict[str, Any]]]] = [
    [("forest", 30, {"n_estimators": 1}), ("svm", 30, {}), ("perceptron", 30, {})],
    [("boosting", rows, {"max_iter": 1, "early_stopping": False}) for rows in (30, 2 * SHARD_ROWS)],
]


def compile_for(fits: list[tuple[str, int, dict[str, Any]]]) -> list[Path]:
    set_jobs(2)  # so that a large boosting shares out its rows
    for name, rows, options in fits:
        kind = find_model("classify", name)
        X, y = np.random.default_rng(0).random((rows, 2)), np.arange(rows) % 2
        model = kind(kind.options_type()(**options))
        with forced(compiled=True):
            model.train(X, y)
            model.predict(X)
    return machine_code.files_used


if __name__ == "__main__":
    with ProcessPoolExecutor(len(LOTS)) as pool:
        for files in pool.map(compile_for, LOTS):
            print(*files, sep="\n")
