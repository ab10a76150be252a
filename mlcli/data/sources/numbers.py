"""The one grammar of numbers and gaps.

A *plain* number is what programs write: -12.5 or 1e-3. The fast parsers read only those. People
also write grouped thousands, a typographic minus, a currency sign, a percentage or a unit.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.data.sources.cells import Cells

GAPS = frozenset({"", "na", "nan", "n/a", "?", "null", "<na>"})  # in any case
OTHER_MARK = {".": ",", ",": "."}
CURRENCIES = "$€£¥₹"
SIGNS = CURRENCIES + "%"
MEASURES = (
    "(?i)[kmµ]?g|lbs?|oz|[kcm]?m|mi|ft|in|[cdm]?l|h|hrs?|min|m?s|sec|[kmgt]b|°[cf]|k?wh?|mph|km/h"
    "|(hour|day|week|month|year)s?"
)

_SPACERS = " '’\u00a0\u202f\u2009"
_NOT_PLAIN = {mark: re.compile(f"[^0-9eE+{mark}-]") for mark in ".,"}
_TO_PLAIN = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(OTHER_MARK[mark] + _SPACERS))
    for mark in ".,"
}
_FAILED_SUM = re.compile(r"[+-]?(inf|infinity|∞)|#[A-Z/0]+[!?]?|#{3,}|Err:\d+", re.IGNORECASE)
_ACCOUNTING = re.compile(rf"\([{SIGNS}]?[0-9][0-9.,' ]*[{SIGNS}]?\)|[{SIGNS}]?[0-9][0-9.,' ]*-")
_WITH_UNIT = re.compile(r"[+−-]?[0-9][0-9.,]* ?(?!(?:st|nd|rd|th)$)((?:[^\W\d_]|[°/]){1,7})")


@cache
def _grammar(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]}{_SPACERS}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    if mark == ".":
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    fraction = r"\.[0-9]*" if mark == "." else ",[0-9]+"
    digits = rf"(?:[0-9]+|{grouped})(?:{fraction})?|[{mark}][0-9]+"
    return re.compile(rf"[+−-]?(?:{digits})(?:[eE][+-]?[0-9]+)?")


@dataclass(frozen=True)
class NumberStyle:
    """How one file writes its numbers."""

    mark: str = "."
    given: bool = False  # by the user, so that no column may use the other mark
    doubtful: str = ","  # marks that could be decimal or grouping, for all that the file shows
    missing: frozenset[str] = frozenset()  # the user's own spellings of a gap

    def is_gap(self, text: str) -> bool:
        return text.lower() in GAPS or text in self.missing


@dataclass(frozen=True)
class Reading:
    """What each distinct value of a column is, taken as a number."""

    numbers: Floats  # NaN for the gaps and the bad
    bad: Bools
    ambiguous: Bools  # another number under the other decimal mark, and nothing says which
    mark: str
    sign: str  # the currency, percent sign or unit that the column carries

    @property
    def unit(self) -> str:
        return "" if self.sign in SIGNS else self.sign


@lru_cache(maxsize=1024)  # wide tables repeat a few values
def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    bare = text.strip(SIGNS + " ")
    return bool(_grammar(".").fullmatch(bare) or _grammar(",").fullmatch(bare))


def plain_numbers(texts: Sequence[str], mark: str = ".") -> Floats | None:
    """The texts as numbers, if every one is plain and finite."""
    if _NOT_PLAIN[mark].search("".join(texts)):  # float() alone also takes 1_0, nan and inf
        return None
    pointed = texts if mark == "." else [text.replace(",", ".") for text in texts]
    try:
        numbers = np.fromiter(map(float, pointed), np.float64, len(texts))
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def plain_with_gaps(cells: Cells, style: NumberStyle) -> tuple[Floats, set[str]] | None:
    """A column's numbers and its spellings of a gap, if it holds only plain numbers and gaps."""
    if not style.missing and (every := plain_numbers(cells.values, style.mark)) is not None:
        return every[cells.codes], set()
    gaps = set(filter(style.is_gap, cells.values))
    found = plain_numbers([value for value in cells.values if value not in gaps], style.mark)
    if found is None:
        return None
    numbers = np.full(len(cells.values), np.nan)
    numbers[~cells.among(gaps)] = found
    return numbers[cells.codes], gaps


def read_numbers(cells: Cells, style: NumberStyle) -> Reading:
    """Read a column with the file's decimal mark, or with the other if only that one fits."""
    present = ~cells.among(set(filter(style.is_gap, cells.values)))
    texts = [value for value, kept in zip(cells.values, present.tolist(), strict=True) if kept]
    whole = "".join(texts)
    sign = _common_sign(texts, whole)
    mark, found = style.mark, _parse(texts, style.mark, sign)
    ambiguous = np.zeros(len(present), dtype=bool)
    failures = np.isnan(found).sum()
    doubtful = any(character in whole for character in style.doubtful)
    if not style.given and (doubtful or (failures and OTHER_MARK[mark] in whole)):
        rival = _parse(texts, OTHER_MARK[mark], sign)
        differing = (found != rival) & ~np.isnan(found) & ~np.isnan(rival)
        if np.isnan(rival).sum() < failures and (doubtful or not differing.any()):
            mark, found = OTHER_MARK[mark], rival
        elif np.isnan(rival).sum() == failures and doubtful:
            ambiguous[present] = differing
    numbers = np.full(len(present), np.nan)
    numbers[present] = found
    return Reading(numbers, present & np.isnan(numbers), ambiguous, mark, sign)


def mostly_numbers(cells: Cells, reading: Reading) -> bool:
    """Whether numbers outweigh words, by rows or by distinct values."""
    numbers = ~np.isnan(reading.numbers)
    if not numbers.any():
        return False
    words = reading.bad.copy()
    for place in np.flatnonzero(words):
        value = cells.values[place]
        if reading.unit and _WITH_UNIT.fullmatch(value):
            words[place] = False  # a number still, if in another unit
        else:
            words[place] = not (is_failed_sum(value) or is_accounting(value) or is_number(value))
    counts = cells.counts()
    return bool(numbers.sum() > words.sum() or counts[numbers].sum() > counts[words].sum())


def is_failed_sum(text: str) -> bool:
    """Whether the text is an infinity or a spreadsheet's error, such as #DIV/0!."""
    return bool(_FAILED_SUM.fullmatch(text))


def is_accounting(text: str) -> bool:
    """Whether the text may be a negative number as ledgers write it: (12.50) or 12.50-."""
    return bool(_ACCOUNTING.fullmatch(text))


def gap_spellings(cells: Cells, style: NumberStyle) -> set[str]:
    """How a column of numbers spells its gaps. Text, and codes such as 01, tell nothing."""
    gaps = {value for value in cells.values if len(value) < 5 and value.lower() in GAPS}
    if gaps <= {""}:
        return set()
    others = [value for value in cells.values if value not in gaps and value not in style.missing]
    if not others or re.search("(?m)^0[0-9]", "\n".join(others)):
        return set()
    numeric = plain_numbers(others, style.mark) is not None or all(map(is_number, others))
    return gaps if numeric else set()


def detect_style(
    columns: Iterable[Cells], delimiter: str, decimal: str | None, missing: frozenset[str]
) -> NumberStyle:
    """Let the columns that fit only one decimal mark decide for those that fit both."""
    if decimal:
        return NumberStyle(decimal, True, "", missing)
    marks = set()
    for cells in columns:
        texts = [value for value in cells.values if "." in value or "," in value]
        fitting = [mark for mark in ".," if _all_fit(texts, mark)]
        if len(fitting) == 1:
            marks.add(fitting[0])
    if len(marks) == 1:
        return NumberStyle(marks.pop(), False, "", missing)
    points_group = delimiter == ";" or (bool(marks) and delimiter != ",")
    return NumberStyle(".", False, ",." if points_group else ",", missing)


def _common_sign(texts: list[str], whole: str) -> str:
    """The column's commonest sign, or else the unit that most of its values end in."""
    if any(sign in whole for sign in SIGNS):
        return max(SIGNS, key=whole.count)
    if not any(map(_WITH_UNIT.fullmatch, texts[:: 1 + len(texts) // 50])):
        return ""
    units = Counter(match[1] for text in texts if (match := _WITH_UNIT.fullmatch(text)))
    unit, times = units.most_common(1)[0]
    # Kilograms beside grams are a fault to name, but 1A beside 2B are codes.
    measured = sum(units[each] for each in units if re.fullmatch(MEASURES, each))
    alike = max(measured if re.fullmatch(MEASURES, unit) else 0, times)
    return unit if 2 * alike > len(texts) and alike >= 0.8 * units.total() else ""


def _all_fit(texts: list[str], mark: str) -> bool:
    if plain_numbers(texts, mark) is not None:
        return True
    return all(_grammar(mark).fullmatch(text.strip(SIGNS + _SPACERS + "-")) for text in texts)


def _parse(texts: list[str], mark: str, sign: str) -> Floats:
    numbers = plain_numbers(texts, mark)
    if numbers is None:
        numbers = np.array([_parse_one(text, mark, sign) for text in texts], dtype=np.float64)
    return numbers


def _parse_one(text: str, mark: str, sign: str) -> float:
    if sign == "%":
        text = text[:-1].rstrip() + "e-2" if text.endswith("%") else ""
    elif sign not in SIGNS:  # a unit, which every value must share
        text = text.removesuffix(sign).rstrip() if text.endswith(sign) else ""
    elif sign and text.startswith("-" + sign):
        text = "-" + text[2:].lstrip()
    elif sign:
        text = text.removeprefix(sign).removesuffix(sign).strip()
    if not _grammar(mark).fullmatch(text):
        return math.nan
    number = float(text.translate(_TO_PLAIN[mark]))
    return number if math.isfinite(number) else math.nan
