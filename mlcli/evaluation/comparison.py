"""Set the models against each other and against the baselines, and look into the best."""

from dataclasses import replace

from mlcli.config.experiment import CrossValidation, Experiment
from mlcli.core.arrays import Ints
from mlcli.evaluation.baselines import baseline_parts
from mlcli.evaluation.inspection.explanation import explain, is_explained
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.ranking import rank, ranking_part
from mlcli.evaluation.recording.doubts import (
    warn_of_baseline,
    warn_of_decisive_rows,
    warn_of_edges,
    warn_of_perfection,
)
from mlcli.evaluation.scoring import Evaluation, score_parts
from mlcli.evaluation.search import Searcher
from mlcli.evaluation.tasks.diagnostics import pooled
from mlcli.result.result import Baseline, ModelResult, Result
lazy from mlcli.evaluation.inspection.decisive import find_decisive

FEW_MODELS = 3  # of more, only the best is warned of

Decisive = dict[str, tuple[Outcome, Ints]]  # by label: held-out rows, and the places that decide


def decisive_rows(searcher: Searcher, evaluations: list[Evaluation]) -> Decisive:
    found = {}
    for each in evaluations if searcher.task.target == "number" else ():
        if each.scored_on != "train":
            outcome = pooled(each.parts[each.scored_on])
            if len(places := find_decisive(searcher.problem, outcome)):
                found[each.entry.label] = outcome, places
    return found


def compare(
    searcher: Searcher,
    experiment: Experiment,
    evaluations: list[Evaluation],
    decisive: Decisive,
    result: Result,
) -> None:
    task, problem = searcher.task, searcher.problem
    if searcher.metric is None:
        return
    part = result.ranked_on = ranking_part(searcher, evaluations)
    best = rank(searcher, part, result.models, evaluations)
    result.metric, result.best = str(searcher.metric), best.label if best else None
    if task.baseline_name is None:
        return
    leading = next((each for each in evaluations if each.entry.label == result.best), None)
    contenders = [each for each in (leading, *evaluations) if each and "cv" in each.parts]
    cv = contenders[0].entry.cv if contenders else CrossValidation(0)
    doubted, judge = False, searcher
    if best and not experiment.metric and _accuracy_is_blind(searcher, best, part):
        judge = replace(searcher, metric="auc")
    for last_known in (True, False) if problem.splitter.times is not None else (False,):
        outcomes = baseline_parts(task, problem, cv, experiment.seed, last_known=last_known)
        name = "last known" if last_known else task.baseline_name
        baseline = Baseline(name, score_parts(task, problem, outcomes)[0])
        setattr(result, "last_known" if last_known else "baseline", baseline)
        if best and leading and part != "train" and part in leading.parts and not doubted:
            doubted = warn_of_baseline(judge, best, leading.parts[part], baseline, outcomes[part])
    if best and leading and best.scored_on != "train":
        warn_of_perfection(problem, best, leading.parts[best.scored_on])

    for model in result.usable if len(result.models) <= FEW_MODELS else filter(None, [best]):
        if not experiment.tune:  # whose ranges are not the user's to widen
            warn_of_edges(searcher, model)
        if model.label in decisive:
            warn_of_decisive_rows(searcher, model, *decisive[model.label])
    if best and leading and is_explained(searcher.analyses, leading.candidate):
        # Accuracy moves in steps, and hardly at all for a rare class.
        metric = experiment.metric or ("auc" if problem.classifying else searcher.metric)
        fits = leading.final, [] if leading.final.held else leading.folds
        best.explanation = explain(searcher, leading.candidate, *fits, str(metric), experiment.seed)


def _accuracy_is_blind(searcher: Searcher, best: ModelResult, part: str) -> bool:
    """With a rare class, a model that sorts the rows well is seldom more accurate than none."""
    has_auc = best.metrics.get(part, {}).get("auc") is not None
    return searcher.problem.has_rare_class and has_auc and searcher.metric == "accuracy"
