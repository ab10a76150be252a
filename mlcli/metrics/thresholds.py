"""Where to cut a score between two classes."""

import numpy as np

from mlcli.core.arrays import Array, Bools, Floats

MARGIN = 1.0  # standard errors by which a floor is cleared, or it would fail on half of new samples


def choose_cut(
    is_positive: Bools, scores: Floats, metric: str, floor: float | None
) -> tuple[float, bool]:
    """The cut with the best `metric`, or the best trade that keeps it above a `floor`.

    Also says whether the floor was reached. Rows that score the cut or more are called positive.
    """
    order = np.argsort(-scores, kind="stable")
    ordered = scores[order]
    last = np.flatnonzero(np.append(ordered[1:] < ordered[:-1], True))  # of each run of ties
    called, found = last + 1.0, np.cumsum(is_positive[order])[last].astype(float)
    positives, negatives = found[-1], called[-1] - found[-1]
    if floor is None:
        merits = {
            "f1": found / (called + positives),
            "accuracy": 2 * found - called,
            "balanced_accuracy": found * negatives - (called - found) * positives,
        }
        best, reached = int(merits[metric].argmax()), True
    else:
        out_of = called if metric == "precision" else np.full(len(found), positives)
        safe = _lower_bound(found, out_of)
        clear = np.flatnonzero(safe >= floor)
        best = int(clear[-1 if metric == "precision" else 0] if len(clear) else safe.argmax())
        reached = bool(found[best] >= floor * out_of[best])
    lowest_called = float(ordered[last[best]])
    next_below = float(ordered[min(last[best] + 1, len(ordered) - 1)])
    middle = lowest_called / 2 + next_below / 2
    return middle if next_below < middle else lowest_called, reached


def _lower_bound(hits: Floats, trials: Array) -> Floats:
    """Wilson's, for a share."""
    spread = MARGIN * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + MARGIN**2 / 4)
    bound: Floats = (hits + MARGIN**2 / 2 - spread) / (trials + MARGIN**2)
    return bound
