"""Recognise the columns that would mislead a model: identifiers, counters and free text."""

import re

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.documents import UNSPACED
from mlcli.data.sources.table import Column, Heading

NEARLY_ALL = 0.9
ENOUGH_ROWS = 10  # in fewer, any column may be unique by chance
MANY_LEVELS = 50
LONG_TEXT = 40  # characters
SENTENCE = 5  # words

_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "编号", "序号", "番号"}
_NUMBERING = (
    "#|no|nr|num|number|code|key|index|idx|name|names|serial|seq|ref|unnamed|0|row|line"
    "|record|case|obs|observation|sample|subject|participant|respondent|patient|student|customer"
    "|client|user|member|employee|passenger|account|order|invoice|ticket|transaction|item|phone"
)
_NUMBERING_NAME = re.compile(f"(?:s[lr]?)?(?:(?:{_NUMBERING}){{1,3}}(?:id)?|id)")  # as in S.No
_MEASURE = re.compile(r"x|t|(year|month|week|day|hour|minute|second|age|time|step|dose)s?")


def named_like_identifier(column: Column, has_header: bool) -> bool:
    """Id, customer_id, PassengerId, Sample code number, or an index with no name."""
    if not column.named:
        return has_header and column.name == "column 1"
    if has_id_word(column.name):
        return True
    joined = "".join(words_in(column.name))
    return joined not in ("0", "slid") and bool(_NUMBERING_NAME.fullmatch(joined))


def is_margin(heading: Heading, column: Column) -> bool:
    """A column that the header does not name and few rows fill: jottings, or cells that spilled."""
    unnamed = not column.named or re.fullmatch(r"Unnamed: \d+", column.name)
    if not unnamed or heading.header_line is None:
        return False
    cells = heading.sample[column]
    return bool(cells.among({""})[cells.codes].mean() >= NEARLY_ALL)


def has_id_word(name: str) -> bool:
    words = words_in(name)
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def is_identifier(values: list[str], filled_rows: int, by_name: bool) -> bool:
    """Whether distinct values name their rows. Measurements, which have fractions, do not."""
    if len(values) < NEARLY_ALL * filled_rows or filled_rows < (3 if by_name else ENOUGH_ROWS):
        return False
    if have_fractions(values):
        return False
    sample = values[:200]
    return by_name or not (sum(map(len, sample)) > LONG_TEXT * len(sample) or are_sentences(sample))


def are_sentences(values: list[str]) -> bool:
    """Whether they have several words each. Without spaces, a word is some two characters."""
    sample = values[:200]
    words = sum(len(value.split()) for value in sample)
    if not (whole := "".join(sample)).isascii():
        words += sum(map(len, re.findall(UNSPACED, whole))) // 2
    return words >= SENTENCE * max(len(sample), 1)


def have_fractions(values: list[str]) -> bool:
    return any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", value) for value in values[:200])


def is_free_text(values: list[str], filled_rows: int) -> bool:
    """Whether too few rows share each value for a model to learn from it."""
    if filled_rows >= ENOUGH_ROWS and len(values) >= NEARLY_ALL * filled_rows:
        return True
    return len(values) > max(MANY_LEVELS, filled_rows / 2)


def counts_rows(column: Column, values: Floats, rows: Ints) -> bool:
    """Whether a column merely numbers the rows, and is not named as a time or a coordinate."""
    first = slice(ENOUGH_ROWS)
    if len(values) < ENOUGH_ROWS or (np.diff(values[first]) != np.diff(rows[first])).any():
        return False
    words = [word for word in words_in(column.name) if column.named and column.name != "X"]
    if any(_MEASURE.fullmatch(word) for word in words):
        return False
    return bool(values[0] % 1 == 0 and np.array_equal(values - values[0], rows - rows[0]))


def is_constant(values: Floats) -> bool:
    """Whether all are equal, with no gap. Most columns show otherwise within a few rows."""
    return all((part == values[0]).all() for part in (values[:64], values))


def ends_in_its_sum(values: Floats) -> bool:
    with np.errstate(all="ignore"):
        total = np.nansum(values[:-1])
        return bool(total and abs(values[-1] - total) <= 1e-4 * abs(total))


def words_in(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"#|[^\W_]+", spaced.lower())
