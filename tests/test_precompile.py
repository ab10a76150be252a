import os
import subprocess
import sys

FITS = """
import numpy as np
import mlcli
from mlcli.core import compiled, machine_code
from pandas import DataFrame

compiled.WORTH_NUMBA = compiled.WORTH_LOADING = 0
compiled.on_compile.append(lambda: print("compiling"))
table = DataFrame(np.random.default_rng(0).random((60, 3)), columns=["a", "b", "number"])
table["label"] = np.array(["x", "y", "z"])[np.arange(60) % 3]
for task, target, models in [
    ("classify", "label", "tree forest bagging adaboost boosting svm perceptron adaline-sgd"),
    ("regress", "number", "tree forest boosting"),
]:
    for model in models.split():
        config = {"task": task, "data": {"target": target}, "models": [model], "cv": 0}
        mlcli.run(config, table).predict(table[:1])
print(*sorted({file.name.split("-")[0] for file in machine_code.files_used}))
"""


def test_after_precompiling_no_model_compiles_anything():
    def python(*words):
        return subprocess.check_output([sys.executable, *words], text=True, env=os.environ)

    python("-m", "mlcli.precompile")
    assert python("-c", FITS).split() == [
        *("add_answers", "add_leaves", "find_bins", "grow_trees", "learn_rows", "take_steps")
    ]
