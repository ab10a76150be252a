"""What differs between the tasks. The runner asks these, and has no branch of its own for any."""

from typing import Any, ClassVar

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Ints
from mlcli.data.dataset import Schema, TargetUse
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.result.result import ModelResult
from mlcli.result.rows import OutputColumn

Parts = dict[str, list[Outcome]]  # the predictions for train, cv and test
Columns = list[OutputColumn]
Names = tuple[str, ...]


class Task:
    name: ClassVar[str] = "plot"
    target: ClassVar[TargetUse] = "optional"
    supervised: ClassVar[bool] = False
    metrics: ClassVar[tuple[str, ...]] = ()
    ranks_by: ClassVar[str | None] = None
    baseline_name: ClassVar[str | None] = None
    rows_file: ClassVar[str] = "predictions"

    def score(self, problem: Problem, outcome: Outcome, only: str = "") -> dict[str, float]:
        """The metrics, NaN where undefined. With `only`, the others may be left out."""
        return {}

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        """What can be predicted without looking at the features."""
        raise NotImplementedError

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        """Add what the task's tables and figures need beyond the metrics."""

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        """A prediction as CSV columns. `names` are the features that the model saw."""
        return []

    def arrange(
        self,
        schema: Schema,
        output: Columns,
        actual: Array | None,
        identifiers: Columns,
    ) -> Columns:
        """Put the model's `output` together with what the rows themselves say."""
        return [*output, *identifiers]

    def files(self, parts: Parts, scored_on: str) -> Parts:
        """Which predictions go into which file."""
        return {self.rows_file: parts["train"] + parts.get("test", [])}

    def readable(self, schema: Schema, values: Array) -> list[Any]:
        """Predicted values as the user would write them."""
        listed: list[Any] = values.tolist()
        return listed


class SupervisedTask(Task):
    supervised = True

    def arrange(
        self,
        schema: Schema,
        output: Columns,
        actual: Array | None,
        identifiers: Columns,
    ) -> Columns:
        truth = [] if actual is None else [OutputColumn("actual", actual, schema.classes)]
        return [*truth, output[0], *identifiers, *output[1:]]

    def files(self, parts: Parts, scored_on: str) -> Parts:
        return {self.rows_file: parts[scored_on]}
