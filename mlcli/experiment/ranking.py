"""Rank the models, and mark those that the data cannot tell from the best."""

import math

import numpy as np

from mlcli.experiment.evaluation import Evaluation
from mlcli.experiment.result import ModelResult
from mlcli.experiment.scores import known, mean_and_sd
from mlcli.experiment.search import Searcher
from mlcli.experiment.trials import Outcome
from mlcli.metrics.catalogue import METRICS

TEST_BLOCKS = 10
NOISE_WIDTH = 2.0  # standard errors


def ranking_part(searcher: Searcher, evaluations: list[Evaluation]) -> str:
    """The most trustworthy part that every model has."""
    if not searcher.task.supervised:
        return "train"
    has_test = searcher.problem.test is not None
    flattered = has_test and any(each.search for each in evaluations)  # cv chose the winning cell
    if all(each.entry.cv.folds for each in evaluations) and not flattered:
        return "cv"
    return "test" if has_test else "train"


def rank(
    searcher: Searcher, part: str, models: list[ModelResult], evaluations: list[Evaluation]
) -> ModelResult | None:
    """Set each model's `rank` and `tied`, and return the best."""
    metric = searcher.metric
    assert metric is not None
    sign = METRICS[metric].sign

    def demerit(pair: tuple[ModelResult, Evaluation]) -> float:
        score = pair[0].metrics[part].get(metric)
        return math.inf if score is None else float(f"{-sign * score:.12g}")

    usable = [pair for pair in zip(models, evaluations, strict=True) if pair[0].pipeline]
    ordered = sorted(usable, key=demerit)
    for place, (model, _) in enumerate(ordered, start=1):
        model.rank = place
    if len(ordered) > 1 and part != "train":
        top = _replicates(searcher, part, *ordered[0])
        for pair in ordered[1:]:
            scores = _replicates(searcher, part, *pair)
            pair[0].tied = _within_noise(top, scores, sign, overlapping=part == "cv")
    return ordered[0][0] if ordered else None


def _replicates(
    searcher: Searcher, part: str, model: ModelResult, evaluation: Evaluation
) -> list[float]:
    """The score in each fold, or in each of some equal blocks of the test rows."""
    metric = "rmse" if searcher.metric == "r2" else searcher.metric  # small blocks' R² is wild
    assert metric is not None
    sign = METRICS[metric].sign * METRICS[searcher.metric or metric].sign
    if part == "cv":
        return [math.nan if score is None else sign * score for score in model.folds[metric]]
    rows, prediction, *_ = evaluation.parts["test"][0]
    blocks = [np.s_[start::TEST_BLOCKS] for start in range(min(TEST_BLOCKS, len(rows)))]
    outcomes = [Outcome(rows[block], prediction.take(block)) for block in blocks]
    return [sign * searcher.task.score(searcher.problem, each, metric)[metric] for each in outcomes]


def _within_noise(best: list[float], other: list[float], sign: int, overlapping: bool) -> bool:
    """Whether the paired differences are within two standard errors of none."""
    if len(best) != len(other):
        return False
    differences = known(sign * (first - second) for first, second in zip(best, other, strict=True))
    mean, sd = mean_and_sd(differences)
    if mean is None or sd is None or (pairs := len(differences)) < 2:
        return False
    # Folds share training rows, so they vary less than fresh data would (Nadeau and Bengio, 2003).
    inflation = 1 / pairs + (1 / (pairs - 1) if overlapping else 0)
    return mean <= NOISE_WIDTH * sd * math.sqrt(inflation * pairs / (pairs - 1))
