"""The files of a run that have a line for each row: predictions, embeddings, prepared tables."""

from dataclasses import replace

import numpy as np

from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.scoring import Evaluation
from mlcli.evaluation.tasks.diagnostics import pooled
from mlcli.evaluation.tasks.task import Task
from mlcli.result.result import Result
from mlcli.result.rows import OutputColumn, RowTables


def row_tables(
    task: Task, problem: Problem, result: Result, evaluations: list[Evaluation]
) -> RowTables:
    tables: RowTables = {}
    for model, evaluation in zip(result.models, evaluations, strict=True):
        leads = model is result.leader
        if model.pipeline is None or not (leads or task.ranks_by is None):
            continue
        names = model.pipeline.preparation.names[-1]
        for stem, outcomes in task.files(evaluation.parts, model.scored_on).items():
            columns = _columns(task, problem, _in_file_order(outcomes), names)
            tables[stem, "" if leads else model.label] = columns
    return tables


def _in_file_order(outcomes: list[Outcome]) -> Outcome:
    whole = pooled(
        [each._replace(prediction=replace(each.prediction, scores=None)) for each in outcomes]
    )
    if (whole.rows[1:] > whole.rows[:-1]).all():
        return whole
    order = np.argsort(whole.rows)
    return Outcome(whole.rows[order], whole.prediction.take(order), whole.part)


def _columns(
    task: Task, problem: Problem, outcome: Outcome, names: tuple[str, ...]
) -> list[OutputColumn]:
    data, rows = problem.data, outcome.rows
    identifiers = [OutputColumn(name, cells[rows]) for name, cells in data.identifiers.items()]
    output = task.columns(data.schema, outcome.prediction, names)
    actual = None if data.y is None else data.y[rows]
    return [
        OutputColumn("row", data.rows[rows]),
        *task.arrange(data.schema, output, actual, identifiers),
    ]
