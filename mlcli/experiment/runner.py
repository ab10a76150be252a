"""The one runner: from an experiment to its Result, whatever the task."""

from dataclasses import dataclass, field

import numpy as np

from mlcli.core.progress import progress
from mlcli.experiment import summary
from mlcli.experiment.config import Experiment
from mlcli.experiment.evaluation import Evaluation, baseline_parts, score_parts
from mlcli.experiment.extras import LEARNING_STEPS, add_extras
from mlcli.experiment.functions import trace
from mlcli.experiment.inputs import read_inputs
from mlcli.experiment.plan import Entry, Plan, make_plan
from mlcli.experiment.problem import pose_problem
from mlcli.experiment.ranking import rank, ranking_part
from mlcli.experiment.records import record
from mlcli.experiment.remarks import remark_on_models
from mlcli.experiment.repeats import Repeated, evaluate_repeatedly
from mlcli.experiment.resolved import resolved_config
from mlcli.experiment.result import Baseline, Result
from mlcli.experiment.row_tables import RowTables, row_tables
from mlcli.experiment.search import Searcher
from mlcli.experiment.settle import check_plan, settle_entry
from mlcli.experiment.tasks import TASKS
from mlcli.experiment.verdicts import judge


@dataclass
class Run:
    """A Result, and the bulky things that are written once and not kept with it."""

    result: Result
    rows: RowTables = field(default_factory=dict)
    piped: bytes | None = None


def checked_plan(experiment: Experiment) -> Plan:
    """Everything that can be checked without reading the data."""
    task = TASKS[str(experiment.task)]
    plan = make_plan(task.name, experiment)
    check_plan(task, experiment, plan.entries)
    return plan


def run_experiment(experiment: Experiment, plan: Plan | None = None) -> Run:
    task, plan = TASKS[str(experiment.task)], plan or checked_plan(experiment)
    if experiment.function is not None:
        result = _empty_result(experiment, plan)
        result.function = trace(experiment.function)
        result.requirements = judge(experiment.require, result, None, [])
        return Run(result)

    progress.begin("Reading")
    data, test_data, new_rows = read_inputs(task, experiment, plan)
    problem = pose_problem(data, test_data, experiment, classifying=task.target == "classes")
    entries = [settle_entry(task, experiment, problem, entry) for entry in plan.entries]
    seed, result = experiment.seed, _empty_result(experiment, plan)
    result.schema, result.data = problem.data.schema, summary.summarise_data(problem)
    result.plane = summary.plane_features(experiment.plane, result.schema)
    test_digest = test_data.digest if test_data else None
    result.splits = summary.split_hashes(problem, entries, seed, test_digest)
    sample, result.sample = summary.draw_sample(problem)

    wants_curve = "validation-curve" in (experiment.plots or ())
    searcher = Searcher(task, problem, experiment.metric or task.ranks_by, wants_curve)
    progress.begin("Fitting", _count_fits(searcher, experiment, entries))
    with np.errstate(all="ignore"):
        repeated = evaluate_repeatedly(
            searcher, entries, seed, lambda each: record(searcher, each, sample, new_rows)
        )
        evaluations = [each.evaluation for each in repeated]
        result.models = [each.summary() for each in repeated]
        add_extras(searcher, experiment, evaluations, result.models)
        _compare(searcher, seed, evaluations, result)
    remark_on_models(problem, result, evaluations)
    result.notes = problem.notes
    _judge_all(experiment, repeated, result)
    piped = data.piped or (test_data.piped if test_data else None)
    return Run(result, row_tables(task, problem, result, evaluations), piped)


def _empty_result(experiment: Experiment, plan: Plan) -> Result:
    config = resolved_config(experiment, plan.settings)
    return Result(config["task"], config["name"], config, str(experiment.description or ""))


def _compare(searcher: Searcher, seed: int, evaluations: list[Evaluation], result: Result) -> None:
    """Set the models against each other, and against the baseline."""
    task, problem = searcher.task, searcher.problem
    if searcher.metric is not None:
        result.metric, result.ranked_on = str(searcher.metric), ranking_part(searcher, evaluations)
        best = rank(searcher, result.ranked_on, result.models, evaluations)
        result.best = best.label if best else None
    if task.baseline_name is not None:
        cv = max((each.entry.cv for each in evaluations), key=lambda cv: bool(cv.folds))
        metrics, _ = score_parts(task, problem, baseline_parts(task, problem, cv, seed))
        result.baseline = Baseline(task.baseline_name, metrics)


def _judge_all(experiment: Experiment, repeated: list[Repeated], result: Result) -> None:
    leaders_records = []
    for each, model in zip(repeated, result.models, strict=True):
        result.requirements += judge(each.evaluation.entry.require, result, model, each.records)
        if model is result.leader:
            leaders_records = each.records
    result.requirements += judge(experiment.require, result, result.leader, leaders_records)


def _count_fits(searcher: Searcher, experiment: Experiment, entries: list[Entry]) -> int:
    total = 0
    for entry in entries:
        folds, cells = entry.cv.folds or 0, len(entry.candidates)
        fits = 1 + cells * max(folds, entry.tuned)
        if entry.tuned and searcher.problem.test is None:
            fits *= 1 + folds
        total += fits * entry.repeats
        if "learning-curve" in (experiment.plots or ()):
            total += LEARNING_STEPS * folds
    return total
