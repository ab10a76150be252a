"""The one runner: from an experiment to its Result, whatever the task."""

import numpy as np
lazy from pandas import DataFrame

from mlcli.config.experiment import Experiment
from mlcli.config.plan import Entry, Plan, make_plan
from mlcli.config.resolved import resolved_config
from mlcli.core.blas import one_blas_thread
from mlcli.core.progress import Progress
from mlcli.evaluation.checks import check_plan, fit_to_data
from mlcli.evaluation.comparison import compare, decisive_rows
from mlcli.evaluation.costs import affordable
from mlcli.evaluation.default_model import suited_default, suited_metric
from mlcli.evaluation.executor import Executor, Threads
from mlcli.evaluation.inputs import read_inputs
from mlcli.evaluation.inspection.curves import count_curve_fits, inspect_models
from mlcli.evaluation.inspection.nesting import add_f_tests
from mlcli.evaluation.problem import pose_problem
from mlcli.evaluation.recording import data as summary
from mlcli.evaluation.recording.models import record
from mlcli.evaluation.recording.notes import note_on_models
from mlcli.evaluation.recording.row_tables import row_tables
from mlcli.evaluation.recording.verdicts import judge
from mlcli.evaluation.repeats import Repeated, evaluate_repeatedly
from mlcli.evaluation.scoring import evaluate
from mlcli.evaluation.search import Searcher
from mlcli.evaluation.tasks.catalogue import TASKS
from mlcli.result.result import Result
from mlcli.result.rows import Finished
lazy from mlcli.evaluation.tracing import trace


def checked_plan(experiment: Experiment) -> Plan:
    """Everything that can be checked without reading the data."""
    task = TASKS[str(experiment.task)]
    plan = make_plan(task.name, experiment)
    check_plan(task, experiment, plan)
    return plan


@one_blas_thread()
def run_experiment(
    experiment: Experiment,
    plan: Plan | None = None,
    frame: DataFrame | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Finished:
    """`frame` stands in for the experiment's source."""
    progress = progress or Progress()
    task, plan = TASKS[str(experiment.task)], plan or checked_plan(experiment)
    if experiment.function is not None:
        result = _empty_result(experiment, plan)
        result.function = trace(experiment.function)
        result.requirements = judge(experiment.require, result, None, [])
        return Finished(result)

    progress.begin("Reading")
    data, test_data, unused, new_rows, test_rows, piped = read_inputs(task, experiment, frame)
    problem = pose_problem(data, test_data, experiment, test_rows)
    problem.unused = unused
    if suited := suited_default(experiment, problem):
        experiment, plan = suited, checked_plan(suited)
    entries = [
        fit_to_data(task, experiment, problem, entry) for entry in affordable(problem, plan.entries)
    ]
    seed, result = experiment.seed, _empty_result(experiment, plan)
    result.schema, result.data = problem.data.schema, summary.summarise_data(problem)
    result.plane = summary.plane_features(experiment.plane, result.schema)
    test_digest = test_data.digest if test_data else None
    result.splits = summary.split_hashes(problem, entries, seed, test_digest)

    rule = entries[0].candidates[0].threshold if entries else None
    metric = experiment.metric or (rule.judged_by if rule else suited_metric(problem, entries))
    metric = metric or task.ranks_by
    searcher = Searcher(task, problem, metric, plan.analyses, executor or Threads(), progress)
    progress.begin("Fitting", _count_fits(searcher, entries))
    with np.errstate(all="ignore"):
        first = evaluate(searcher, entries, seed)
        decisive = decisive_rows(searcher, first)
        wanted = [row for outcome, places in decisive.values() for row in outcome.rows[places]]
        sample, result.sample = summary.draw_sample(problem, wanted)
        repeated = evaluate_repeatedly(
            searcher, first, seed, lambda each: record(searcher, each, sample, new_rows)
        )
        evaluations = [each.evaluation for each in repeated]
        result.models = [each.summary() for each in repeated]
        inspect_models(searcher, seed, evaluations, result.models)
        add_f_tests(problem, evaluations, result.models)
        compare(searcher, experiment, evaluations, decisive, result)
    for model in result.models:  # which is saved with only the texts that its figures need
        model.pipeline = model.pipeline and model.pipeline.reading(result.sample.documents)
    note_on_models(problem, result, evaluations)
    result.notes = list(problem.notes)
    _judge_all(experiment, repeated, result)
    return Finished(result, row_tables(task, problem, result, evaluations), piped)


def _empty_result(experiment: Experiment, plan: Plan) -> Result:
    config = resolved_config(experiment, plan.settings)
    return Result(config["task"], config["name"], config, str(experiment.description or ""))


def _judge_all(experiment: Experiment, repeated: list[Repeated], result: Result) -> None:
    leaders_records = []
    for each, model in zip(repeated, result.models, strict=True):
        result.requirements += judge(each.evaluation.entry.require, result, model, each.records)
        if model is result.leader:
            leaders_records = each.records
    result.requirements += judge(experiment.require, result, result.leader, leaders_records)


def _count_fits(searcher: Searcher, entries: list[Entry]) -> int:
    total = 0
    for entry in entries:
        folds, cells = entry.cv.folds or 0, len(entry.candidates)
        fits = 1 + cells * max(folds, entry.tuned)
        if entry.tuned and searcher.problem.test is None:
            fits *= 1 + folds
        total += fits * entry.repeats
        if searcher.analyses.learning_curve:
            total += count_curve_fits(searcher.problem, entry)
    return total
