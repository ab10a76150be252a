"""prepare: the table as a model would see it."""

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array
from mlcli.data.dataset import Schema
from mlcli.evaluation.tasks.task import Columns, Names, Parts, Task
from mlcli.result.rows import OutputColumn


class Prepare(Task):
    name = "prepare"
    rows_file = "prepared"

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        return [OutputColumn(*column) for column in zip(names, prediction.values.T, strict=True)]

    def arrange(
        self,
        schema: Schema,
        output: Columns,
        actual: Array | None,
        identifiers: Columns,
    ) -> Columns:
        target = (
            [] if actual is None else [OutputColumn(str(schema.target), actual, schema.classes)]
        )
        return [*identifiers, *output, *target]

    def files(self, parts: Parts, scored_on: str) -> Parts:
        return parts if "test" in parts else {self.rows_file: parts["train"]}
