"""Tell titles, the header and a row of units from the rows of data."""

import re
from collections.abc import Collection
from itertools import pairwise

from mlcli.data.names import fold
from mlcli.data.sources.csv.records import Record
from mlcli.data.sources.numbers import GAPS, is_number

ROWS_TRIED = 40
YEARS = range(1800, 2101)

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£¥°-]|°[CF]|[kcmµμnd]?(m|g|s|l|L|Hz|Pa|W|V|A|N|J|mol)[23²³]?"
    r"|(?i:units?|in|ft|lbs?|oz|h|min|sec|days?|years?|yrs?|deg|usd|eur|gbp|ppm|bpm|mph|mmhg|count)"
    r"|[^\W\d]{1,4}/[^\W\d]{1,4}[23²³]?"
)


class Body:
    """What the rows of a table look like, column by column, to compare one row against."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        self.columns = list(zip(*rows, strict=True))
        self.numeric = [
            place for place, column in enumerate(self.columns) if _is_numeric(column[:ROWS_TRIED])
        ]

    def is_header(self, row: list[str], expected: Collection[str] = ()) -> bool:
        """Whether a row above these names their columns. `expected` holds folded names."""
        if not self.rows:
            return not any(map(is_number, row))
        if any(fold(cell) in expected and not is_number(cell) for cell in row):
            return True
        cells = {place: row[place] for place in self.numeric if row[place].lower() not in GAPS}
        numbers = {place: cell for place, cell in cells.items() if is_number(cell)}
        if not cells:
            return not self._recurs(row)
        return 2 * len(numbers) <= len(cells) or self._are_names(numbers, row)

    def is_wordy(self, row: list[str]) -> bool:
        """Whether the row has words, and no numbers, where the others have numbers."""
        cells = [row[place] for place in self.numeric if row[place].lower() not in GAPS]
        return bool(cells) and not any(map(is_number, cells))

    def is_units(self, row: list[str]) -> bool:
        cells = [row[place] for place in self.numeric if row[place]]
        units = [cell for cell in cells if _UNIT.fullmatch(cell)]
        return self.is_wordy(row) and 2 * len(units) > len(cells) and set(units) != {"-"}

    def _recurs(self, row: list[str]) -> bool:
        recurring = [cell in self.columns[place] for place, cell in enumerate(row) if cell]
        return 2 * sum(recurring) > len(recurring)

    def _are_names(self, numbers: dict[int, str], row: list[str]) -> bool:
        """Numbers can be names: 0, 1, 2, or years, or wavelengths beside a label's name."""
        if not all(re.fullmatch("[0-9]{1,6}", cell) for cell in numbers.values()):
            return False
        values = [int(cell) for cell in numbers.values()]
        steps = {later - earlier for earlier, later in pairwise(values)}
        if not steps or min(steps) <= 0:
            return False
        below = [cell for place in numbers for cell in self.columns[place][:ROWS_TRIED]]
        if all(value in YEARS for value in values):
            return not any(re.fullmatch("(1[89]|20)[0-9]{2}", cell) for cell in below[:3])
        fractions = any(re.search("[.,]", cell) for cell in below)
        if steps == {1} and (len(values) >= 5 or (fractions and (values[0] == 0 or values[2:]))):
            return True
        return any(
            row[place] not in column and 10 * len(set(column)) <= len(column)
            for place, column in enumerate(self.columns)
            if row[place] and place not in self.numeric
        )


def table_start(records: list[Record], width: int) -> int | None:
    """The place of the first row that belongs to the table, below any titles."""
    full = [record.cells for record in records if len(record.cells) == width]
    in_use = sum(any(column) for column in zip(*full[-ROWS_TRIED:], strict=True))
    body = Body(full[len(full) // 2 :])
    for place, record in enumerate(records):
        if _is_title(record.cells, width, in_use):
            continue
        following = records[place + 1] if place + 1 < len(records) else None
        if following and _is_caption(record, following, body):
            continue
        return place
    return None


def _is_title(cells: list[str], width: int, in_use: int) -> bool:
    filled = [cell for cell in cells if cell]
    if len(cells) != width:
        return len(trimmed(cells)) > width or len(filled) < in_use
    if all(map(is_number, filled)) or (in_use == 2 and not cells[0] and width == 2):
        return False  # a row with gaps, or a header beside an unnamed index
    return 2 * len(filled) <= in_use


def _is_caption(record: Record, following: Record, body: Body) -> bool:
    """Whether a title that happens to be as wide as the table stands above the real header."""
    if len(following.cells) != len(body.columns) or body.is_units(following.cells):
        return False
    set_apart = following.line > record.line + 1 or record.cells[0].endswith(":")
    dated = any(re.search(r"\d{4}-\d\d|\d:\d\d|: ", cell) for cell in record.cells)
    return (set_apart or dated) and all(following.cells[1:]) and body.is_wordy(following.cells)


def trimmed(cells: list[str]) -> list[str]:
    """The cells without those that trailing delimiters make."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _is_numeric(column: tuple[str, ...]) -> bool:
    cells = [cell for cell in column if cell.lower() not in GAPS]
    return 2 * sum(map(is_number, cells)) > len(cells)
