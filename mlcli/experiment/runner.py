"""The one runner: from an experiment to its Result, whatever the task."""

import hashlib
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.progress import progress
from mlcli.data.names import match_column
from mlcli.experiment import extras, remarks
from mlcli.experiment.config import CrossValidation, Experiment
from mlcli.experiment.evaluation import Evaluation, baseline_parts, evaluate, score_parts
from mlcli.experiment.functions import trace
from mlcli.experiment.inputs import read_inputs
from mlcli.experiment.plan import Entry, Plan, make_plan
from mlcli.experiment.problem import Problem, pose_problem
from mlcli.experiment.ranking import rank, ranking_part
from mlcli.experiment.records import draw_sample, merge_repeats, record
from mlcli.experiment.resolved import resolved_config
from mlcli.experiment.result import Baseline, DataSummary, ModelResult, Result
from mlcli.experiment.row_tables import RowTables, row_tables
from mlcli.experiment.search import Searcher
from mlcli.experiment.settings import fault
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
    config = resolved_config(experiment, plan.settings)
    result = Result(task.name, config["name"], config, str(experiment.description))
    if experiment.function is not None:
        result.function = trace(experiment.function)
        result.requirements = judge(experiment.require, result, None, [])
        return Run(result)

    progress.begin("Reading")
    data, test_data, new_rows = read_inputs(task, experiment)
    problem = pose_problem(data, test_data, experiment, classifying=task.target == "classes")
    entries = [settle_entry(task, experiment, problem, entry) for entry in plan.entries]
    sample = _describe_data(result, problem, experiment)
    test_digest = test_data.digest if test_data else None
    result.splits = _split_hashes(problem, entries, experiment.seed, test_digest)

    wants_curve = "validation-curve" in (experiment.plots or ())
    metric = experiment.metric or task.ranks_by
    searcher = Searcher(task, problem, metric, experiment.metric is not None, wants_curve)
    progress.begin("Fitting", _count_fits(searcher, experiment, entries))
    with np.errstate(all="ignore"):
        evaluations, by_seed = _fit_all(searcher, entries, experiment.seed, sample, new_rows)
        result.models = [copy(records[0]) for records in by_seed]
        _add_extras(searcher, experiment, evaluations, result.models)
        _compare(searcher, experiment.seed, evaluations, by_seed, result)
    remarks.remark_on_models(problem, result, evaluations)
    result.notes = problem.notes

    leader_seeds: list[ModelResult] = []
    for entry, model, records in zip(entries, result.models, by_seed, strict=True):
        result.requirements += judge(entry.require, result, model, records)
        leader_seeds = records if model is result.leader else leader_seeds
    result.requirements += judge(experiment.require, result, result.leader, leader_seeds)
    return Run(result, row_tables(task, problem, result, evaluations), data.piped)


def _fit_all(
    searcher: Searcher, entries: list[Entry], seed: int, sample: Ints, new_rows: Floats | None
) -> tuple[list[Evaluation], list[list[ModelResult]]]:
    """The first seed's evaluations, and each entry's record for every seed."""
    evaluations = evaluate(searcher, entries, seed) if entries else []
    records = {each.entry.label: [record(searcher, each, sample, new_rows)] for each in evaluations}
    for repeat in range(1, max((entry.repeats for entry in entries), default=1)):
        again = [entry for entry in entries if repeat < entry.repeats]
        for evaluation in evaluate(searcher, again, (seed + repeat) % 2**32):
            later = record(searcher, evaluation, sample, new_rows)
            later.pipeline, later.details = None, {}  # only the first seed's model is kept
            records[evaluation.entry.label].append(later)
    return evaluations, list(records.values())


def _compare(
    searcher: Searcher,
    seed: int,
    evaluations: list[Evaluation],
    by_seed: list[list[ModelResult]],
    result: Result,
) -> None:
    task, problem = searcher.task, searcher.problem
    for model, records in zip(result.models, by_seed, strict=True):
        if len(records) > 1:
            merge_repeats(model, records)
    if searcher.metric is not None:
        result.metric, result.ranked_on = str(searcher.metric), ranking_part(searcher, evaluations)
        best = rank(searcher, result.ranked_on, result.models, evaluations)
        result.best = best.label if best else None
    if task.baseline_name is not None:
        cv = max((each.entry.cv for each in evaluations), key=lambda cv: bool(cv.folds))
        metrics, _ = score_parts(task, problem, baseline_parts(task, problem, cv, seed))
        result.baseline = Baseline(task.baseline_name, metrics)


def _add_extras(
    searcher: Searcher,
    experiment: Experiment,
    evaluations: list[Evaluation],
    models: list[ModelResult],
) -> None:
    asked = experiment.plots or ()
    by_folds: dict[CrossValidation, list[tuple[Evaluation, ModelResult]]] = defaultdict(list)
    for evaluation, model in zip(evaluations, models, strict=True):
        if "voronoi" in asked and searcher.problem.classifying:
            model.voronoi = extras.voronoi_sites(searcher, evaluation)
        if "learning-curve" in asked and evaluation.entry.cv.folds and model.pipeline:
            by_folds[evaluation.entry.cv].append((evaluation, model))
    for pairs in by_folds.values():
        curves = extras.learning_curves(searcher, [pair[0] for pair in pairs], experiment.seed)
        for (_, model), curve in zip(pairs, curves, strict=True):
            model.learning_curve = curve


def _describe_data(result: Result, problem: Problem, experiment: Experiment) -> Ints:
    """Fill in what the result says of the data, and return the rows of its sample."""
    data, schema = problem.data, problem.data.schema
    result.schema = schema
    result.data = DataSummary(
        data.name,
        len(data.X),
        schema.target,
        schema.names,
        data.ignored,
        list(schema.classes),
        None if problem.positive is None else schema.classes[problem.positive],
        len(problem.train),
        0 if problem.test is None else len(problem.test),
        data.digest,
    )
    result.plane = [schema.names[match_column(name, schema.names)] for name in experiment.plane]
    if result.plane and not len(result.plane) == len(set(result.plane)) == 2:
        raise fault(experiment.plane[0], "a plane is two different features.")
    rows, result.sample = draw_sample(problem)
    return rows


def _split_hashes(
    problem: Problem, entries: list[Entry], seed: int, test_digest: str | None
) -> dict[str, str]:
    def short_hash(parts: list[Ints]) -> str:
        return hashlib.sha256(b"|".join(rows.tobytes() for rows in parts)).hexdigest()[:16]

    hashes = {}
    if problem.test is not None:
        hashes["test"] = test_digest or short_hash([np.sort(problem.test)])
    if cv := next((entry.cv for entry in entries if entry.cv.folds), None):
        hashes["cv"] = short_hash([held for _, held in problem.folds(problem.train, cv, seed)])
    return hashes


def _count_fits(searcher: Searcher, experiment: Experiment, entries: list[Entry]) -> int:
    total = 0
    for entry in entries:
        folds, cells = entry.cv.folds or 0, len(entry.candidates)
        fits = 1 + cells * max(folds, entry.tuned)
        if entry.tuned and searcher.problem.test is None:
            fits *= 1 + folds
        total += fits * entry.repeats
        if "learning-curve" in (experiment.plots or ()):
            total += extras.LEARNING_STEPS * folds
    return total
