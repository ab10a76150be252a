"""Rank the models, and mark those that the data cannot tell from the best."""

import math
from itertools import pairwise

import numpy as np

from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.scoring import Evaluation
from mlcli.evaluation.search import Searcher
from mlcli.metrics.catalogue import METRICS
from mlcli.result.result import ModelResult
from mlcli.result.scores import mean_and_sd

TEST_BLOCKS = 10
NOISE_WIDTH = 2.0  # standard errors


def ranking_part(searcher: Searcher, evaluations: list[Evaluation]) -> str:
    """The part whose scores compare the models most fairly."""
    if not searcher.task.supervised:
        return "train"
    contenders = [each for each in evaluations if not each.failure] or evaluations
    folded = [bool(each.entry.cv.folds) for each in contenders]
    if searcher.problem.test is None:
        return "cv" if any(folded) else "train"
    tuned = any(each.search for each in contenders)  # its folds chose its cell, and score nothing
    return "cv" if all(folded) and not tuned else "test"


def rank(
    searcher: Searcher, part: str, models: list[ModelResult], evaluations: list[Evaluation]
) -> ModelResult | None:
    """Set each model's `rank` and `tied`, and return the best. Of equals, the first wins."""
    metric = searcher.metric
    assert metric is not None

    def demerit(model: ModelResult) -> float:
        score = model.metrics.get(part, {}).get(metric)
        return math.inf if score is None else float(f"{-METRICS[metric].sign * score:.12g}")

    ordered = sorted((model for model in models if model.pipeline), key=demerit)
    for place, model in enumerate(ordered, start=1):
        model.rank = place
    scored = [model for model in ordered if demerit(model) < math.inf]
    if len(scored) > 1 and part != "train":
        outcomes = {each.entry.label: each.parts.get(part, []) for each in evaluations}
        best, *others = (_merits(searcher, metric, outcomes[model.label]) for model in scored)
        for model, merits in zip(scored[1:], others, strict=True):
            equal = demerit(model) == demerit(scored[0])
            model.tied = equal or within_noise(best, merits, overlapping=part == "cv")
        for worse, better in pairwise(reversed(scored[1:])):
            better.tied |= worse.tied  # or an erratic model would seem to beat a steadier one
    return ordered[0] if ordered else None


def beats(searcher: Searcher, ours: list[Outcome], theirs: list[Outcome]) -> bool:
    """Whether some held-out predictions are better than others for the same rows, beyond noise."""
    first, second = (_merits(searcher, str(searcher.metric), each) for each in (ours, theirs))
    return not within_noise(first, second, overlapping=ours[0].part == "cv")


def within_noise(best: list[float], other: list[float], *, overlapping: bool) -> bool:
    """Whether paired scores, of which larger is better, differ by two standard errors or less."""
    if len(best) != len(other):
        return False
    differences = np.subtract(best, other)
    pairs = int(np.isfinite(differences).sum())
    mean, sd = mean_and_sd(differences.tolist())
    if mean is None or sd is None or pairs < 2:
        return False
    variance = sd**2 * pairs / (pairs - 1)
    # Folds share training rows, so they vary less than fresh data would (Nadeau and Bengio, 2003).
    shared = 1 / (pairs - 1) if overlapping else 0
    return mean <= NOISE_WIDTH * math.sqrt(variance * (1 / pairs + shared))


def _merits(searcher: Searcher, metric: str, outcomes: list[Outcome]) -> list[float]:
    """The score in each fold, or in each of some blocks of the test rows. Larger is better."""
    if len(outcomes) == 1:
        rows, prediction, part, *_ = outcomes[0]
        blocks = [np.s_[start::TEST_BLOCKS] for start in range(min(TEST_BLOCKS, len(rows)))]
        outcomes = [Outcome(rows[block], prediction.take(block), part) for block in blocks]
    metric = "rmse" if metric == "r2" else metric  # the R² of a few rows is wild
    return [METRICS[metric].sign * searcher.score(each, metric) for each in outcomes]
