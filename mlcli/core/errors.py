"""The errors that end a command with a short message, and help in wording them."""

from collections.abc import Iterable
lazy from difflib import get_close_matches

UNMET = 1  # the exit code of a run that finished, but missed a requirement


class UserError(Exception):
    """Bad usage, config or data. The message names the cause and what to do."""

    exit_code = 2


class RunError(Exception):
    """The input was sound, but the run could not be finished."""

    exit_code = 3


def unknown(kind: str, given: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and offer the nearest valid one or else a list."""
    names = {name.casefold(): name for name in known}
    nearest = get_close_matches(given.casefold(), names, n=1)
    if nearest:
        return f"unknown {kind} '{given}'. Did you mean '{names[nearest[0]]}'?"
    if not names:
        return f"unknown {kind} '{given}'."
    return f"unknown {kind} '{given}'. Choose from: {listing(names.values(), most=14)}."


def listing(names: Iterable[str], most: int = 6) -> str:
    """Join names with commas, counting those that do not fit."""
    every = list(names)
    shown = ", ".join(every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Write '1 row' or '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
