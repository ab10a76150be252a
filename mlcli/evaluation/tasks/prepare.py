"""prepare: the table as a model would see it."""

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.tasks.task import Task
from mlcli.result.rows import OutputColumn


class Prepare(Task):
    name = "prepare"
    rows_file = "prepared"

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[OutputColumn]:
        return [OutputColumn(*column) for column in zip(names, prediction.values.T, strict=True)]

    def arrange(
        self,
        schema: Schema,
        output: list[OutputColumn],
        actual: Array | None,
        identifiers: list[OutputColumn],
    ) -> list[OutputColumn]:
        target = (
            [] if actual is None else [OutputColumn(str(schema.target), actual, schema.classes)]
        )
        return [*identifiers, *output, *target]

    def files(self, parts: dict[str, list[Outcome]], scored_on: str) -> dict[str, list[Outcome]]:
        return parts if "test" in parts else {self.rows_file: parts["train"]}
