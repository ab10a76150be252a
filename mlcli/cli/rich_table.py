"""Print a table within the terminal's width. Headings wrap, then text; a number is never cut."""

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable

from mlcli.core.errors import count
from mlcli.core.text import printable
from mlcli.output.table import Table

MOST_ROWS = 16
EXCERPT_ROWS = 12
MOST_PANELS = 3
GAP = 2
NARROWEST_TEXT = 22  # wider than any number; text wraps to it before a new panel starts


def print_table(console: Console, table: Table, whole: bool) -> None:
    """Unless `whole`, a long table is cut, since a file holds the rest."""
    shown = table if whole or len(table.rows) <= MOST_ROWS else table.excerpt(EXCERPT_ROWS)
    layout = _Layout(shown, console.width)
    if table.title:
        console.print(printable(table.title), style="bold")
    panels = layout.panels()
    kept = panels if whole else panels[: MOST_PANELS if len(panels) <= MOST_PANELS else 1]
    for place, columns in enumerate(kept):
        if place:
            console.print()
        console.print(layout.draw(columns))
    missing = {
        "more row": len(table.rows) - len(shown.rows),
        "more column": len(table.header) - kept[-1][-1] - 1,
    }
    if left_out := " and ".join(count(size, noun) for noun, size in missing.items() if size):
        file = "metrics.json" if table.name == "requirements" else f"{table.name}.csv"
        console.print(f"({left_out} in {file})", style="dim")


class _Layout:
    def __init__(self, table: Table, room: int) -> None:
        self.room, self.highlight = room, table.highlight
        self.header, self.rows = list(map(printable, table.header)), table.shown_rows()
        self.numeric = table.numeric_columns()
        columns = range(len(self.header))
        self.cells = [max((cell_len(row[at]) for row in self.rows), default=0) for at in columns]
        self.least = [self._least_width(at) for at in columns]

    def panels(self) -> list[list[int]]:
        """The columns in groups that fit, each led by the first, which names the rows."""
        panels = [[0]]
        for column in range(1, len(self.header)):
            widths = [self.least[at] for at in (*panels[-1], column)]
            if len(panels[-1]) > 1 and self._spare(widths) < 0:
                panels.append([0])
            panels[-1].append(column)
        return panels

    def draw(self, columns: list[int]) -> RichTable:
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for at, width in zip(columns, self._widths(columns), strict=True):
            side: JustifyMethod = "right" if self.numeric[at] else "left"
            drawn.add_column(self.header[at], justify=side, width=width, overflow="fold")
        for place, row in enumerate(self.rows):
            style = "bold" if place == self.highlight else None
            drawn.add_row(*(row[at] for at in columns), style=style)
        return drawn

    def _least_width(self, column: int) -> int:
        longest_word = max(map(cell_len, self.header[column].split() or [" "]))
        return min(max(longest_word, self.cells[column]), NARROWEST_TEXT)

    def _widths(self, columns: list[int]) -> list[int]:
        """Spare room goes to the cells, the narrowest first, and then to the headings."""
        widths = {at: self.least[at] for at in columns}
        wishes = [(at, self.cells[at]) for at in sorted(columns, key=self.cells.__getitem__)]
        for at, wish in wishes + [(at, cell_len(self.header[at])) for at in columns]:
            widths[at] += max(min(wish - widths[at], self._spare(list(widths.values()))), 0)
        return list(widths.values())

    def _spare(self, widths: list[int]) -> int:
        return self.room - sum(widths) - GAP * (len(widths) - 1)
