"""A table of plain values, which the terminal, CSV, Markdown and HTML all show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from mlcli.core.declarations import describe_type, fields
from mlcli.core.options import Options
from mlcli.core.text import printable, short_number, value_label

DECIMALS = 4
LARGE, HUGE = 1000, 1e10
LONGEST_TEXT = 300
ROUNDING = 1e-14  # of a column's largest number
LEAST_P = 1e-300


@dataclass
class Table:
    name: str  # its file's stem
    title: str
    header: list[str]
    rows: list[list[Any]]
    brief: bool = True  # part of the short account in the terminal and in Markdown
    highlight: int | None = None  # a row
    interest: Sequence[float] = ()  # of each row, for when not all can be shown
    by_interest: bool = False  # people see the most interesting first; files keep the order
    p_heading: str | None = None  # of the column of p values; a user's column may be named p too

    @classmethod
    def of(cls, name: str, title: str, records: list[dict[str, Any]], brief: bool = True) -> Self:
        """From a map for each row. A row leaves blank the columns that it lacks."""
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [[record.get(key, "") for key in header] for record in records]
        return cls(name, title, header, rows, brief)

    @classmethod
    def joined(cls, heading: str, parts: list[tuple[str, Self]]) -> Self:
        """Tables one under another, with a first column that tells them apart."""
        columns = list(dict.fromkeys(key for _, table in parts for key in table._keys()))
        rows = []
        for label, table in parts:
            keys = table._keys()
            cells = (dict(zip(keys, row, strict=True)) for row in table.rows)
            rows += [[label, *(row.get(key, "") for key in columns)] for row in cells]
        first, header = parts[0][1], [heading, *(name for name, _ in columns)]
        return cls(first.name, first.title, header, rows, first.brief)

    def add_column(self, heading: str, values: Sequence[Any]) -> None:
        self.header.append(heading)
        for row, value in zip(self.rows, values, strict=True):
            row.append(value)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(type(row[at]) in (int, float) for row in self.rows) for at in columns]

    def excerpt(self, most: int) -> Self:
        """The most interesting rows, or else the first, in their order."""
        places = range(len(self.rows))
        by_interest = sorted(places, key=lambda at: -self.interest[at]) if self.interest else places
        marked = [] if self.highlight is None else [self.highlight]
        kept = (
            list(by_interest[:most]) if self.by_interest else sorted({*by_interest[:most], *marked})
        )
        highlight = kept.index(marked[0]) if marked else None
        return replace(self, rows=[self.rows[at] for at in kept], highlight=highlight, interest=())

    def shown_rows(self) -> list[list[str]]:
        rows = self.excerpt(len(self.rows)).rows
        columns = [
            list(map(shown_p, values)) if heading == self.p_heading else _shown_column(values)
            for heading, values in zip(self.header, zip(*rows, strict=True), strict=False)
        ]
        return [list(row) for row in zip(*columns, strict=True)]

    def _keys(self) -> list[tuple[str, int]]:
        """A class or a feature may share its name with another column, so count the namesakes."""
        seen: dict[str, int] = {}
        keys = []
        for name in self.header:
            seen[name] = seen.get(name, 0) + 1
            keys.append((name, seen[name]))
        return keys


Block = Table | str  # a str is a paragraph


def shown(value: Any) -> str:
    """A value as people read it."""
    if value is None:
        return "n/a"
    if type(value) in (int, float):
        return short_number(value, DECIMALS)
    if isinstance(value, list | dict):
        return ", ".join(map(shown, value.values() if isinstance(value, dict) else value))
    text = value_label(value)
    return printable(text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 3]}...")


def shown_p(value: Any) -> str:
    return f"<{LEAST_P:g}" if type(value) is float and value < LEAST_P else shown(value)


def _shown_column(values: Sequence[Any]) -> list[str]:
    """Large numbers get fewer decimals, as does the whole column unless it has small ones too."""
    largest = max((abs(value) for value in values if type(value) is float), default=0.0)
    dust = ROUNDING * min(largest, 1.0) * (largest > 1e-9)
    values = [0.0 if type(value) is float and abs(value) < dust else value for value in values]
    sizes = [abs(value) for value in values if type(value) is float and value != 0]
    all_large = sizes and min(sizes) >= 1 and LARGE <= max(sizes) < HUGE
    least = 0 if all_large else LARGE
    decimals = 0 if all(size.is_integer() for size in sizes) else 2
    return [
        f"{at:.{decimals}f}" if type(at) is float and least <= abs(at) < HUGE else shown(at)
        for at in values
    ]


def options_table(options: type[Options], title: str = "") -> Table:
    rows = [
        [
            name,
            value_label(each.default),
            f"{each.help.rstrip('.')}. Takes {describe_type(each.type)}.",
        ]
        for name, each in fields(options).items()
    ]
    return Table("options", title, ["option", "default", "meaning"], rows)
