"""Decide from the names alone which column is the target, the group, or a candidate feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools
from mlcli.core.errors import UserError
from mlcli.data.columns.dates import check_date_format
from mlcli.data.columns.screening import are_sentences, is_free_text, is_margin
from mlcli.data.dataset import TargetUse
from mlcli.data.names import quoted, tidy
from mlcli.data.sources.table import Column, Heading
from mlcli.data.spec import DataSpec


@dataclass
class Roles:
    candidates: list[Column]
    categorical: set[Column]
    ordinal: dict[Column, dict[str, float]]
    date_format: str | None
    text: Sequence[Column] = ()  # to be read as words
    target: Column | None = None
    target_guessed: bool = False
    group: Column | None = None
    chosen: bool = False  # the user named the candidates, so none is screened out
    screened: bool = False  # identifiers, free text and constants are to be left out
    ignored: Sequence[Column] = ()
    time: Column | None = None  # the one that the user named


def assign_roles(
    heading: Heading,
    spec: DataSpec,
    use: TargetUse,
    own_target: str | None,
    group: str | None,
    time: str | None,
) -> Roles:
    roles = stated_kinds(heading, spec)
    find = heading.find
    features = list(dict.fromkeys(map(find, spec.features)))
    ignored = list(dict.fromkeys(map(find, spec.ignore)))
    grouping = None if group is None else find(group)
    roles.time = None if time is None else find(time)
    target, guessed = None if spec.target is None else find(spec.target), False
    if target is None and own_target:
        target = find(own_target)
        if use == "optional" and target in (*features, *ignored, grouping):
            target = None
    elif target is None and use != "optional":
        spoken_for = (*ignored, grouping, roles.time, *roles.text)
        free = [column for column in heading.columns if column not in spoken_for]
        free = [column for column in free if not is_margin(heading, column)]
        plain = (column for column in reversed(free) if not _holds_prose(heading, column))
        target, guessed = next(plain, (free or heading.columns)[-1]), True
    others: dict[str, Sequence[Column | None]] = {
        "--features": features,
        "--ignore": ignored,
        "--group": [grouping],
        "--time": [roles.time],
        "--text": roles.text,
    }
    for flag, columns in others.items():
        if target is not None and target in columns:
            raise UserError(
                f"{quoted(target.name)} is the target, so it cannot be in {flag}. "
                "Take it out, or name another column with --target."
            )
    if grouping is not None and grouping in features:
        raise UserError(f"{quoted(grouping.name)} is the --group, so it cannot be in --features.")
    taken = {*ignored, target, grouping}
    if clash := [at.name for at in roles.text if at in (*taken, roles.time, *roles.categorical)]:
        raise UserError(f"{quoted(clash[0])} is in --text, so it can have no other role.")
    wanted = dict.fromkeys([*(features or heading.columns), *roles.text])
    candidates = [column for column in wanted if column not in taken]
    if (
        features
        and use != "optional"
        and (made := [at for at in candidates if target in at.inputs])
    ):
        raise UserError(
            f"{quoted(made[0].name)} is derived from the target, which new rows will lack, so it "
            "cannot be in --features."
        )
    roles.candidates, roles.chosen, roles.ignored = candidates, bool(features), ignored
    roles.target, roles.target_guessed, roles.group = target, guessed, grouping
    roles.screened = not (features or own_target)
    return roles


def _holds_prose(heading: Heading, column: Column) -> bool:
    cells = heading.sample[column]
    return is_free_text(cells.values, len(cells.codes)) and are_sentences(cells.values)


def stated_kinds(heading: Heading, spec: DataSpec) -> Roles:
    """Roles in which every column is a candidate, of the kind that the spec gives it."""
    if spec.date_format is not None:
        check_date_format(spec.date_format)
    ordinal = {
        heading.find(name): {tidy(text): value for text, value in values.items()}
        for name, values in spec.ordinal.items()
    }
    categorical, text = set(map(heading.find, spec.categorical)), list(map(heading.find, spec.text))
    return Roles(heading.columns, categorical, ordinal, spec.date_format, text)


def rows_in_range(text: str, rows: int, setting: str = "data.rows") -> Bools:
    """Mark the rows that a list such as 1..50, 101.. names."""
    kept = np.zeros(rows, dtype=bool)
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,15})?\s*(\.\.|-)?\s*([0-9]{1,15})?\s*", part)
        if not match or not (match[1] or match[3]) or (match[3] and not match[2]):
            raise UserError(f"{setting} takes ranges such as 51..150, not {quoted(text)}.")
        first = int(match[1] or 1)
        last = int(match[3] or rows) if match[2] else first
        if not 1 <= first <= last <= rows:
            raise UserError(f"{setting} asks for {part.strip()}, but the rows are 1..{rows}.")
        kept[first - 1 : last] = True
    return kept
