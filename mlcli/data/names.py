"""Find the column that a user means, and quote their text in messages."""

import unicodedata
from collections.abc import Iterable, Sequence

from mlcli.core.errors import UserError, count, listing, unknown

INVISIBLE = "\ufeff\u200b"


def tidy(text: str) -> str:
    """Drop outer spaces and compose accents, so that text which looks the same is the same."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize(
        "NFC", text.replace("\u00a0", " ").strip().strip(INVISIBLE).strip()
    )


def fold(text: str) -> str:
    return tidy(text).casefold()


def find_name(given: str, names: Sequence[str]) -> int | None:
    """The place of the name spelled as given, else of the only one that differs just by case."""
    if given in names:
        return names.index(given)
    for simplify in (tidy, fold):
        wanted = simplify(given)
        places = [place for place, name in enumerate(names) if simplify(name) == wanted]
        if len({names[place] for place in places}) > 1:
            options = " or ".join(quoted(names[place]) for place in places)
            raise UserError(f"{quoted(given)} could mean {options}. Spell it exactly.")
        if places:
            return places[0]
    return None


def match_column(given: str, names: Sequence[str]) -> int:
    """The place, from 0, of a column given by its name or by its number from 1."""
    place = find_name(given, names)
    if place is not None:
        return place
    number = given.strip()
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise UserError(unknown("column", given, names))
    if not 1 <= int(number) <= len(names):
        raise UserError(
            f"there is no column {number}: the table has {count(len(names), 'column')}, "
            "numbered from 1."
        )
    return int(number) - 1


def quoted(text: str, most: int = 40) -> str:
    """A cell or name as a message shows it: on one line, and cut short if it is long."""
    line = text.replace("\n", " ")
    return f"'{line}'" if len(line) <= most else f"'{line[: most - 3]}...'"


def quoted_list(texts: Iterable[str]) -> str:
    return listing(map(quoted, texts))
