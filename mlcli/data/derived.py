"""Columns that `data.derive` computes, row by row, and which then count as the source's own."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError
from mlcli.data.formulas import Formula
from mlcli.data.names import find_name, quoted, tidy
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.source import Source
from mlcli.data.sources.table import Column, RawTable, Wanted
from mlcli.data.spec import DataSpec


class DerivedSource(Source):
    def __init__(self, source: Source, spec: DataSpec, *, training: bool) -> None:
        """Rows other than the `training` ones may lack a formula's inputs, as of the target."""
        self.name, self.bundled, self.piped = source.name, source.bundled, source.piped
        self._source, self._date_format, self.notes = source, spec.date_format, source.notes
        self.unreadable = source.unreadable
        self.heading, self._formulas = source.heading, dict[Column, Formula]()
        for written in spec.derive:
            name, formula = _parsed(written)
            names = self.heading.names
            if training and find_name(name, names) is not None:
                raise UserError(f"--derive: there is a column {quoted(name)}. Choose a new name.")
            if training or all(find_name(each, names) is not None for each in formula.names):
                self._add(name, formula)

    def read(self, wanted: Wanted) -> RawTable:
        return self._with_derived(self._source.read(self._inputs(wanted)), wanted)

    def chunks(self, wanted: Wanted, labels: Collection[str]) -> Iterator[RawTable]:
        for table in self._source.chunks(self._inputs(wanted), labels):
            yield self._with_derived(table, wanted)

    def _add(self, name: str, formula: Formula) -> None:
        heading = self.heading
        inputs = frozenset().union(*(heading.find(each).origins for each in formula.names))
        column = Column(name, -1 - len(self._formulas), True, inputs=inputs)
        self._formulas[column] = formula
        # It goes before the last column, so that the default target stays what it was.
        *first, last = [item for item in heading.sample.items() if item[0].name != name]
        like = Cells.of(["False", "True"] if formula.is_condition else ["0"])
        self.heading = replace(heading, sample=dict([*first, (column, like), last]))

    def _needed(self, wanted: Wanted) -> dict[Column, Formula]:
        needed = {*wanted.features, *wanted.others}
        for column, formula in reversed(self._formulas.items()):
            needed |= set(map(self.heading.find, formula.names if column in needed else ()))
        return {column: formula for column, formula in self._formulas.items() if column in needed}

    def _inputs(self, wanted: Wanted) -> Wanted:
        needed, find = self._needed(wanted), self.heading.find
        features = [column for column in wanted.features if not column.inputs]
        others = {at for column in (*wanted.others, *needed) for at in column.origins} - {*features}
        spelled = {find(name) for each in needed.values() for name in each.compared_with_text}
        in_order = sorted(others, key=lambda column: column.position)
        return Wanted(features, in_order, {*wanted.as_text, *spelled} - needed.keys())

    def _with_derived(self, table: RawTable, wanted: Wanted) -> RawTable:
        table.heading, needed = self.heading, self._needed(wanted)
        for column, formula in needed.items():
            table.aside[column] = formula.values(table, self._date_format)
        for column, formula in needed.items():
            if formula.is_condition or column in wanted.as_text:
                table.text[column] = _spelled(table, table.aside.pop(column), formula.is_condition)
        matrix = np.empty((len(table.rows), len(wanted.features)))
        for place, column in enumerate(wanted.features):
            if column not in table.text:
                matrix[:, place] = table.numbers(column)
        table.matrix, table.slots = matrix, {at: place for place, at in enumerate(wanted.features)}
        table.aside = {at: values for at, values in table.aside.items() if at in wanted.others}
        return table


def rows_where(source: Source, condition: str, date_format: str | None) -> Ints:
    """The places in the file, counted from 1, of the rows that meet a condition."""
    formula, find = Formula(condition), source.heading.find
    if not formula.is_condition:
        raise UserError(f'{quoted(condition)} is no condition, such as "year >= 2005".')
    columns = list(dict.fromkeys(map(find, formula.names)))
    table = source.read(Wanted(columns, (), set(map(find, formula.compared_with_text))))
    return np.extract(formula.values(table, date_format) == 1, table.rows)


def _parsed(written: str) -> tuple[str, Formula]:
    name, _, text = written.partition("=")
    if not tidy(name) or not text.strip() or name[-1] in "<>!" or text[0] == "=":
        raise UserError(f"--derive takes NAME=FORMULA, as in big=sales>8, not {quoted(written)}.")
    return tidy(name), Formula(text)


def _spelled(table: RawTable, values: Floats, as_truth: bool) -> Cells:
    distinct, codes = np.unique(values, return_inverse=True)
    mark = table.heading.style.mark
    spellings = [
        "" if np.isnan(at) else str(bool(at)) if as_truth else repr(at).removesuffix(".0")
        for at in distinct.tolist()
    ]
    return Cells([each.replace(".", mark) for each in spellings], codes)
