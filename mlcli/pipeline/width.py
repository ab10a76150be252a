"""Refuse a preparation that would make too many columns, before any is made."""

import math

from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.steps.step import Column
from mlcli.pipeline.steps.target_encode import has_many_levels

MOST_NEW_COLUMNS = 20_000


def count_columns(features: list[Column], options: Preprocess) -> tuple[int, dict[str, int]]:
    """How many features stay one column each, and the levels of those that are one-hot encoded."""
    one_hot = {
        each.name: len(each.levels)
        for each in features
        if each.levels
        and options.encode in ("auto", "one-hot", "dummy")
        and not has_many_levels(each, options.encode)
    }
    return sum(each.kind != "text" for each in features) - len(one_hot), one_hot


def check_width(rows: int, features: list[Column], options: Preprocess) -> None:
    measured, one_hot = count_columns(features, options)
    indicators = sum(one_hot.values())
    if one_hot:
        widest = max(one_hot, key=one_hot.__getitem__)
        advice = f"Leave out '{widest}' with --ignore, or use --set preprocess.encode=target."
        _check(rows, measured, indicators, "one-hot encoding", advice)
    degree = options.degree
    terms = math.comb(measured + degree, degree) - 1 if options.interactions else measured * degree
    if degree > 1:
        advice = "Lower --degree, or choose fewer --features."
        _check(rows, measured + indicators, terms - measured, f"degree {degree}", advice)


def _check(rows: int, kept: int, new: int, cause: str, advice: str) -> None:
    work = f"{cause} makes {kept + new:,} columns"
    if new > MOST_NEW_COLUMNS:
        raise UserError(f"{work}, and the limit is {MOST_NEW_COLUMNS:,} new ones. {advice}")
    require_memory(8 * rows * (kept + new), f"{work} of {rows:,} rows, which", advice)
