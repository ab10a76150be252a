"""A table of plain values, which the terminal, CSV, Markdown and HTML all show."""

from dataclasses import dataclass
from typing import Any

from mlcli.core.text import printable, short_number, value_label


@dataclass
class Table:
    name: str  # its file's stem
    title: str
    header: list[str]
    rows: list[list[Any]]
    brief: bool = True  # part of the short account in the terminal and in Markdown
    highlight: int | None = None  # a row

    @classmethod
    def of(
        cls, name: str, title: str, records: list[dict[str, Any]], brief: bool = True
    ) -> "Table":
        """From a map for each row. A row leaves blank the columns that it lacks."""
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [[record.get(key, "") for key in header] for record in records]
        return cls(name, title, header, rows, brief)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(type(row[at]) in (int, float) for row in self.rows) for at in columns]

    def shown_rows(self) -> list[list[str]]:
        return [[shown(value) for value in row] for row in self.rows]


Block = Table | str  # a str is a paragraph


def shown(value: Any) -> str:
    """A value as people read it."""
    if value is None:
        return "n/a"
    if type(value) in (int, float):
        return short_number(value)
    if isinstance(value, list | dict):
        return ", ".join(map(shown, value.values() if isinstance(value, dict) else value))
    return printable(value_label(value))
