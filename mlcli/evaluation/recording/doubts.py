"""Warnings that a score means less than it seems to."""

from typing import Any

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.errors import count
from mlcli.core.text import short_number, value_label
from mlcli.data.names import quoted
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.ranking import beats
from mlcli.evaluation.search import Searcher
from mlcli.metrics.catalogue import METRICS
from mlcli.result.result import Baseline, DecisiveRows, ModelResult
from mlcli.result.scores import defined
lazy from mlcli.evaluation.inspection.decisive import culprit

CELLS_NAMED = 3
CLEAR_LEAD = 0.25  # of the way from the baseline to a faultless score, however the folds vary
PERFECT_R2 = 0.9999
SHARES = ("max_features", "max_samples", "subsample")  # which cannot pass 1


def warn_of_baseline(
    searcher: Searcher,
    model: ModelResult,
    ours: list[Outcome],
    baseline: Baseline,
    theirs: list[Outcome],
) -> bool:
    """Whether there was cause to."""
    metric, part = str(searcher.metric), ours[0].part
    score, level = model.metrics[part].get(metric), baseline.metrics[part].get(metric)
    if score is None or level is None:
        return False
    ahead = METRICS[metric].sign * (score - level) > 0
    faultless = 1 if METRICS[metric].sign > 0 else 0
    slight = abs(score - level) < CLEAR_LEAD * abs(faultless - level)
    if doubtful := not ahead or (slight and not beats(searcher, ours, theirs)):
        searcher.problem.notes.warn(
            "no-better-than-baseline",
            f"{model.label} is no better than the baseline "
            f"({baseline.name}){', within noise' * ahead}: {metric} {short_number(score)} against "
            f"{short_number(level)}.",
        )
    return doubtful


def warn_of_perfection(problem: Problem, model: ModelResult, held_out: list[Outcome]) -> None:
    """Many measured rows are hardly ever predicted without error."""
    scores, rows = model.metrics[held_out[0].part], sum(len(each.rows) for each in held_out)
    perfect = (scores.get("r2") or 0) > PERFECT_R2 or (scores.get("errors") == 0 and rows >= 200)
    if perfect and rows >= 40 and len(model.features) > 2:
        problem.notes.warn(
            "perfect",
            f"{model.label} is all but perfect on held-out rows. Check that the target is not "
            "computed from the features (--ignore), and that no subject repeats (--group).",
        )


def warn_of_edges(searcher: Searcher, model: ModelResult) -> None:
    """A grid's winner that is still improving at the end of an option's values."""
    if (search := model.search) is None:
        return
    best = search.cells[search.best]
    for option, value in best.params.items():
        tried = [cell for cell in search.cells if _is_number(cell.params.get(option))]
        others = [cell for cell in tried if cell.params[option] != value]
        if not _is_number(value) or not others:
            continue
        values = [cell.params[option] for cell in others]
        tied = any(
            cell.scores.get(search.metric) == best.scores.get(search.metric) for cell in others
        )
        at_top = value > max(values) and not (value == 1 and option.endswith(SHARES))
        at_bottom = value < min(values) and value > (1 if _is_count(option, search.cells) else 0)
        if (at_top or at_bottom) and not tied:
            searcher.problem.notes.warn(
                "grid-edge",
                f"{model.label} won at the edge of its grid, with {option}={value_label(value)}. "
                f"Try {'larger' if at_top else 'smaller'} values too.",
            )


def warn_of_decisive_rows(
    searcher: Searcher, model: ModelResult, outcome: Outcome, places: Ints
) -> None:
    problem, rows = searcher.problem, outcome.rows[places]
    kept = np.delete(np.arange(len(outcome.rows)), places)
    rest = Outcome(outcome.rows[kept], outcome.prediction.take(kept), outcome.part)
    scores = {name: defined(at) for name, at in searcher.task.score(problem, rest).items()}
    others = np.setdiff1d(problem.train, rows)
    cells = [culprit(problem, row, others) for row in rows.tolist()]
    numbers = problem.data.rows[rows].tolist()
    model.decisive = DecisiveRows(numbers, [cell.column for cell in cells], scores)
    named = [
        f"row {number:,}, where {quoted(cell.column)} is {cell.value:.10g} "
        + (
            f"(predicted: {predicted:.6g})"
            if cell.low <= cell.value <= cell.high
            else f"(others: {cell.low:.6g} to {cell.high:.6g})"
        )
        for number, cell, predicted in zip(
            numbers[:CELLS_NAMED], cells, outcome.prediction.values[places], strict=False
        )
    ]
    named += [f"{len(rows) - CELLS_NAMED} more"] * (len(rows) > CELLS_NAMED)
    whole = searcher.task.score(problem, outcome)
    without = ", and ".join(
        f"{name} is {short_number(scores[name] or 0.0)}, not {short_number(whole[name])}"
        for name in ("r2", "rmse")
    )
    problem.notes.warn(
        "decisive-rows",
        f"{model.label}'s score is decided by {count(len(rows), 'row')} of {len(outcome.rows):,}: "
        f"{'; '.join(named)}. On the other rows {without}.",
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_count(option: str, cells: list[Any]) -> bool:
    return not any(isinstance(cell.params.get(option), float) for cell in cells)
