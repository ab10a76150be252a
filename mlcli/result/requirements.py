"""Conditions on a run's results, such as `cv.accuracy >= 0.9`. They are parsed, never evaluated.

PATH  <  <=  >  >=  NUMBER
PATH  =  NUMBER | NUMBER +- TOLERANCE | LOW..HIGH | TEXT | [ITEM, ...] +- TOLERANCE
"""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mlcli.config.convert import NUMBER
from mlcli.config.settings import fault
from mlcli.core.errors import UserError, unknown
from mlcli.result.scores import median

Step = str | int | slice

ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
ROUNDING = 1e-12  # 45 of 50 rows is 0.9, in whatever order the folds were added

_INDEX = r"-?[0-9]{1,9}"
_STEP = re.compile(
    rf"""\.(?P<name>[^\s.\[\]<>=!"']+)
    | \[\s*(?: (?P<start>{_INDEX})?:(?P<stop>{_INDEX})? | (?P<index>{_INDEX})
             | "(?P<double>[^"]*)" | '(?P<single>[^']*)' )\s*\]""",
    re.VERBOSE,
)
_ITEM = re.compile(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")


class NotComputed(Exception):
    """The path names something that the results do not hold."""


@dataclass(frozen=True)
class Requirement:
    text: str
    path: tuple[Step, ...]
    comparison: str
    expected: str | tuple[str, ...]  # text until the actual value shows whether it is a number
    tolerance: float = 0.0

    def actual(self, results: list[dict[str, Any]]) -> Any:
        """The value that the path names; its median if there are results from several seeds."""
        return _typical([_follow(each, self.path) for each in results])

    def is_met_by(self, actual: Any) -> bool:
        if actual is None or not isinstance(self.expected, tuple):
            return self._holds(actual, self.expected)
        items = list(actual.values()) if isinstance(actual, dict) else actual
        if not isinstance(items, list):
            raise NotComputed("that is one value, not a list.")
        return len(items) == len(self.expected) and all(
            map(self._holds, items, self.expected, strict=True)
        )

    def _holds(self, actual: Any, expected: Any) -> bool:
        if isinstance(actual, dict | list):
            first = f'["{next(iter(actual), "")}"]' if isinstance(actual, dict) else "[0]"
            raise NotComputed(f"that holds several values. Pick one, as with {first}.")
        if actual is None or expected == "null":
            return expected == "null" and actual in (None, "null")
        if isinstance(actual, str | bool):
            if self.comparison != "=" or self.tolerance:
                raise NotComputed("that is text, which only = can compare.")
            return _unquoted(expected) == (
                actual if isinstance(actual, str) else str(actual).lower()
            )
        if (bounds := _bounds(expected)) is None:
            raise NotComputed(f"that is a number, and '{expected}' is not.")
        (low, high), slack = bounds, ROUNDING * abs(actual)
        if self.comparison == "=":
            return bool(low - self.tolerance - slack <= actual <= high + self.tolerance + slack)
        return ORDERINGS[self.comparison](low if abs(actual - low) <= slack else actual, low)


def parse_requirement(text: str) -> Requirement:
    def malformed(problem: str) -> UserError:
        return fault(text, f"cannot read the requirement '{text}': {problem}")

    path, rest = _parse_path("." + text.strip())
    condition = re.fullmatch(r"\s*(<=|>=|==|=|<|>)\s*([^\s<>=].*)", rest)
    if not path or not condition:
        raise malformed('write it as in "cv.accuracy >= 0.9" or "test.errors = 0..2".')
    comparison, expected, tolerance = condition[1].replace("==", "="), condition[2], 0.0
    if comparison != "=" and not re.fullmatch(NUMBER, expected):
        raise malformed(f"{comparison} needs a number after it.")
    if margin := re.search(rf"(?:\+-|\+/-|±)\s*({NUMBER})$", expected):
        expected, tolerance = expected[: margin.start()].strip(), float(margin[1])
        if not expected or not 0 <= tolerance < math.inf:
            raise malformed("write a tolerance as in '= 0.9 +- 0.01'.")
    is_list = expected.startswith("[") and expected.endswith("]")
    items = tuple(map(str.strip, _ITEM.findall(expected[1:-1]))) if is_list else (expected,)
    for low, high in filter(None, map(_bounds, items)):
        if math.isinf(low) or math.isinf(high):
            raise malformed("that number is too large.")
        if low > high:
            raise malformed("put the smaller end of a range first.")
    return Requirement(str(text), path, comparison, items if is_list else expected, tolerance)


def _bounds(expected: str) -> tuple[float, float] | None:
    """The ends of a range, a number twice, or None for text."""
    span = re.fullmatch(rf"({NUMBER})(?:\s*\.\.\s*({NUMBER}))?", expected)
    return (float(span[1]), float(span[2] or span[1])) if span else None


def _parse_path(text: str) -> tuple[tuple[Step, ...], str]:
    steps: list[Step] = []
    at = 0
    while step := _STEP.match(text, at):
        at = step.end()
        names = [step[kind] for kind in ("name", "double", "single") if step[kind] is not None]
        if names or step["index"]:
            steps.append(names[0] if names else int(step["index"]))
        else:
            steps.append(slice(*(int(end) if end else None for end in step.group("start", "stop"))))
    return tuple(steps), text[at:]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _follow(value: Any, path: tuple[Step, ...]) -> Any:
    for step in path:
        value = _pick(value() if callable(value) else value, step)
    return value() if callable(value) else value


def _pick(value: Any, step: Step) -> Any:
    if isinstance(step, str):
        if isinstance(value, list):  # items with labels, such as models, go by those too
            value = {
                item["label"]: item for item in value if isinstance(item, dict) and "label" in item
            }
        if not isinstance(value, dict) or step not in value:
            raise NotComputed(unknown("name", step, value if isinstance(value, dict) else []))
        return value[step]
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list):
        raise NotComputed("a single value has no items to pick.")
    if isinstance(step, int) and not -len(items) <= step < len(items):
        raise NotComputed(f"there is no item {step} among {len(items)}, counted from 0.")
    if isinstance(step, slice) and not items[step]:
        raise NotComputed(f"that slice picks none of the {len(items)} items.")
    return items[step]


def _typical(values: list[Any]) -> Any:
    """The median of numbers, item by item in lists and maps, and otherwise the commonest."""
    first = values[0]
    if len(values) == 1:
        return first
    if all(isinstance(each, list | dict) and len(each) == len(first) for each in values):
        lists = (each.values() if isinstance(each, dict) else each for each in values)
        items = [_typical(list(across)) for across in zip(*lists, strict=True)]
        return dict(zip(first, items, strict=True)) if isinstance(first, dict) else items
    if all(each is None or type(each) in (int, float) for each in values):
        return median(values)
    return max(values, key=values.count)
