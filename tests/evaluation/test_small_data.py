import json

import numpy as np
import pytest

from mlcli.algorithms.catalogue import MODELS
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.result.document import run_document
from tests.running import run_on, write_table


def tiny(task, rows):
    X = np.random.default_rng(rows).normal(size=(rows, 2))
    return write_table("d.csv", X, ("ab" * 5)[:rows] if task == "classify" else X[:, 0] ** 3)


@pytest.mark.parametrize("rows", [2, 3, 5, 10])
@pytest.mark.parametrize("task", ["regress", "classify", "cluster", "reduce"])
def test_all_models_on_a_few_rows(task, rows):
    result = run_on(task, tiny(task, rows), "-m all")
    assert [model.name for model in result.models] == [at for at in MODELS[task] if at != "auto"]
    assert len(result.usable) >= len(result.models) - 3
    assert "diverged" not in {model.status for model in result.models}
    json.dumps(run_document(result), allow_nan=False)
    if result.baseline:
        assert result.ranked_on == ("cv" if rows > 2 else "train")


def test_too_few_rows_mean_fewer_folds_unless_they_were_asked_for():
    result = run_on("regress", tiny("regress", 4))
    assert len(result.models[0].folds["rmse"]) == 4 and any(
        "4 folds" in note for note in texts(result.notes)
    )
    assert result.models[0].metrics["cv"]["r2_sd"] is None
    with pytest.raises(UserError, match="5 folds cannot be cut from 4 rows"):
        run_on("regress", "d.csv", "--cv 5")


@pytest.mark.parametrize("labels", ["a" * 19 + "b", "ab" * 9 + "cd"])
def test_a_class_of_one_row_is_noted_and_never_predicted_for_itself(labels):
    write_table("d.csv", np.random.default_rng(0).normal(size=(20, 2)), labels)
    result = run_on("classify", "d.csv", "-m all")
    assert any(f"'{labels[-1]}' (1)" in note for note in texts(result.notes))
    assert {model.classes[labels[-1]]["recall"] for model in result.models} == {0}


def test_all_skips_what_one_named_model_refuses():
    source = tiny("classify", 4)
    assert {model.name: model.status for model in run_on("classify", source, "-m all").models}[
        "knn"
    ] == "skipped"
    with pytest.raises(UserError, match="knn: "):
        run_on("classify", source, "-m knn")
