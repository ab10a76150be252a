"""Formulas over a table's columns, such as log(price) or year >= 2005.

A formula is parsed, and only the operations listed here are carried out. It is never run as code,
since a teacher runs students' configs. A gap in any operand makes the result a gap.
"""

import ast
import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.data.columns.dates import settle_dates
from mlcli.data.columns.labels import level_codes
from mlcli.data.columns.values import settle_numbers
from mlcli.data.names import quoted
from mlcli.data.sources.table import RawTable

LONGEST = 300
FUNCTIONS = {"log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}
ARITHMETIC: dict[type, Callable[..., Floats]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.Mod: np.mod, ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip
LOGIC: dict[type, Callable[..., Floats]] = {
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
    ast.And: np.logical_and, ast.Or: np.logical_or, ast.Not: np.logical_not,
}  # fmt: skip
# Quoted text, a name in backticks, a plain name, which may have dots, or one of two signs.
_TOKEN = r"""('[^']*'|"[^"]*")|`([^`]+)`|(?<![\w.])([^\W\d][\w.]*)(\s*\()?|(\^)|(?<![<>=!])=(?!=)"""


class Formula:
    def __init__(self, text: str) -> None:
        self.text, self.names = text.strip(), list[str]()
        self.compared_with_text: set[str] = set()
        try:
            if len(text) > LONGEST:
                raise SyntaxError
            self._tree = ast.parse(re.sub(_TOKEN, self._as_python, self.text), mode="eval").body
            self._check(self._tree)
        except SyntaxError, ValueError:
            raise UserError(
                f"{quoted(self.text)} is not a formula. It may have columns, numbers, + - * / ^ %, "
                f"comparisons, and, or, not, and {', '.join(FUNCTIONS)}. Put a name with spaces in "
                "`backticks`."
            ) from None
        if not self.names:
            raise UserError(f"the formula {quoted(self.text)} names no column.")

    @property
    def is_condition(self) -> bool:
        tree = self._tree
        return isinstance(tree, ast.Compare) or type(getattr(tree, "op", None)) in LOGIC

    def values(self, table: RawTable, date_format: str | None) -> Floats:
        """For each row. A condition gives 1 or 0."""
        return self._value(self._tree, table, date_format)

    def _as_python(self, token: re.Match[str]) -> str:
        text, ticked, word, called, caret = token.groups()
        if text or called or word in ("and", "or", "not"):
            return token[0]
        if not (ticked or word):
            return "**" if caret else "=="
        self.names.append(ticked or word)
        return f"column{len(self.names) - 1}"

    def _name(self, column: str) -> str:
        return self.names[int(column.removeprefix("column"))]

    def _check(self, node: ast.expr) -> None:
        match node:
            case ast.Compare(ast.Name(name), [op], [ast.Constant(str())]) if type(op) in LOGIC:
                self.compared_with_text.add(self._name(name))
            case ast.Name() | ast.Constant(int() | float()):
                pass
            case _:
                for operand in _operation(node)[1]:
                    self._check(operand)

    @np.errstate(all="ignore")
    def _value(self, node: ast.expr, table: RawTable, date_format: str | None) -> Floats:
        match node:
            case ast.Constant(int() | float() as number):
                return np.full(len(table.rows), float(number))
            case ast.Name(name):
                return settle_numbers(table, table.heading.find(self._name(name)))[1]
            case ast.Compare(ast.Name(name), [op], [ast.Constant(str() as text)]):
                act = LOGIC[type(op)]
                operands = _beside_text(table, self._name(name), op, text, date_format)
            case _:
                act, parts = _operation(node)
                operands = [self._value(part, table, date_format) for part in parts]
        gaps = reduce(np.logical_or, map(np.isnan, operands))
        values = np.where(gaps, np.nan, act(*operands))
        if (undefined := ~np.isfinite(values) & ~gaps).any():
            row = int(undefined.argmax())
            given = " and ".join(f"{operand[row]:g}" for operand in operands)
            raise UserError(f"{table.where(row)}: {quoted(self.text)} is undefined for {given}.")
        return values


def _operation(node: ast.expr) -> tuple[Callable[..., Floats], list[ast.expr]]:
    operators = ARITHMETIC | LOGIC
    match node:
        case ast.BinOp(left, op, right) if type(op) in operators:
            return operators[type(op)], [left, right]
        case ast.Compare(left, [sign], [right]) if type(sign) in operators:
            return operators[type(sign)], [left, right]
        case ast.UnaryOp(unary, operand) if type(unary) in operators:
            return operators[type(unary)], [operand]
        case ast.BoolOp(joint, operands):
            return lambda *values: reduce(operators[type(joint)], values), operands
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return FUNCTIONS[name], [argument]
    raise SyntaxError


def _beside_text(
    table: RawTable, name: str, op: ast.cmpop, text: str, date_format: str | None
) -> list[Floats]:
    """Two operands that compare as a column and some text do: as dates, or else as labels."""
    column = table.heading.find(name)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        try:
            day = np.datetime64(text).astype(np.int64)
        except ValueError:
            raise UserError(f"{quoted(text)} is no date.") from None
        days = np.floor(settle_dates(table, column, date_format)[1])
        return [days, np.full(len(days), float(day))]
    if not isinstance(op, ast.Eq | ast.NotEq):
        raise UserError(f"text such as {quoted(text)} has no order. Write a date as '2024-01-31'.")
    cells = table.text[column]
    codes = level_codes(cells.values, [text], table.text_gaps)[cells.codes]
    return [codes, np.zeros(len(codes))]  # the place of `text` among the levels given
