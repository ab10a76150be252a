"""The labels of a category or a class, which people and programs spell in more than one way."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import listing
from mlcli.data.dataset import UNSEEN
from mlcli.data.names import quoted
from mlcli.data.sources.numbers import plain_numbers
from mlcli.data.sources.table import Column, RawTable

SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí", "да"}


def label_key(label: str) -> str:
    """What the spellings of one label share. In a short code, such as Aa or AaBb, case matters."""
    if label.endswith("0") and (whole := re.fullmatch(r"(-?[0-9]+)[.,](?!000$)0+", label)):
        return whole[1]  # programs that export a column with gaps write its 1 as 1.0
    folded = label.casefold()
    is_code = len(label) <= 2 or folded[::2] == folded[1::2]
    return label if is_code and folded not in SHORT_WORDS else folded


def settle_labels(table: RawTable, column: Column) -> tuple[str, ...]:
    """Each label in its commonest spelling: in numeric order if all are numbers, else by name."""
    cells, gaps = table.text[column], table.text_gaps
    spellings = defaultdict(list)
    for _, value in sorted(zip((-cells.counts()).tolist(), cells.values, strict=True)):
        if value not in gaps:
            spellings[label_key(value)].append(value)
    if merged := [" = ".join(map(quoted, each[:3])) for each in spellings.values() if each[1:]]:
        text = f"In {quoted(column.name)}, these are one label: {listing(merged, most=3)}."
        table.notes.remark("merged-labels", text)
    labels = sorted(each[0] for each in spellings.values())
    numbers = plain_numbers([label.replace(",", ".") for label in labels])
    if numbers is None:
        return tuple(labels)
    return tuple(labels[place] for place in np.argsort(numbers, kind="stable"))


def level_codes(values: Sequence[str], levels: Sequence[str], gaps: frozenset[str]) -> Floats:
    """Each value's place among the levels: NaN for a gap, UNSEEN for any other."""
    places = dict.fromkeys(gaps, np.nan) | {level: float(at) for at, level in enumerate(levels)}
    codes = np.array([places.get(value, UNSEEN) for value in values], dtype=np.float64)
    if unseen := np.flatnonzero(codes == UNSEEN).tolist():
        by_key = {label_key(level): at for at, level in enumerate(levels)}
        codes[unseen] = [by_key.get(label_key(values[place]), UNSEEN) for place in unseen]
    return codes
