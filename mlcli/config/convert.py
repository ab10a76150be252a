"""Turn written settings into typed options, guided by the options' own declarations."""

import math
import re
from functools import cache
from typing import Any

from msgspec import inspect as types
from msgspec import structs

from mlcli.config.settings import Text, fault
from mlcli.core.declarations import alternatives, describe_type, fields
from mlcli.core.errors import UserError, unknown
from mlcli.core.options import Options

NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]+|\.(?!\.))?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NULLS = ("null", "Null", "NULL", "~", "")  # as YAML spells it, so that other text needs no quotes
_REFUSED = sentinel("_REFUSED")


def update[Group: Options](group: Group, settings: dict[str, Any]) -> Group:
    """`group` with `settings` laid over it. Sections merge, and lists are replaced."""
    declared = fields(type(group))
    values = structs.asdict(group)
    for key, setting in settings.items():
        name = key.replace("-", "_")
        if name != key and name in settings:
            raise fault(key, f"'{key}' is given twice, also as '{name}'.")
        if name not in declared:
            raise fault(key, _unknown_key(key, type(group)))
        values[name] = convert(setting, declared[name].type, key, values[name])
    try:
        return type(group)(**values)
    except UserError as error:
        raise fault(next(iter(settings), None), str(error)) from None


def convert(setting: Any, wanted: types.Type, key: str, current: Any = None) -> Any:
    """`setting` as the `wanted` type. `key` names it in errors."""
    kinds = alternatives(wanted)
    if isinstance(kinds[0], types.AnyType):
        return setting
    if isinstance(setting, tuple):
        setting = list(setting)
    elif not isinstance(setting, dict | list | Text):
        setting = Text("null" if setting is None else str(setting), getattr(key, "where", ""))
    if isinstance(setting, Text):
        value = _scalar(setting, kinds)
        if value is not _REFUSED:
            return value
    for kind in kinds:
        value = _collection(setting, kind, key, current)
        if value is not _REFUSED:
            return value
    raise _mismatch(setting, wanted, key)


def _scalar(text: Text, kinds: list[types.Type]) -> Any:
    word = text.strip().casefold()
    for choice in _named_choices(kinds):
        if word == str(choice).casefold():
            return choice
    takes_text = any(isinstance(kind, types.StrType) for kind in kinds)
    is_null = not text.quoted and (text in NULLS or (word == "none" and not takes_text))
    if is_null and any(isinstance(kind, types.NoneType) for kind in kinds):
        return None
    if word in TRUTH and any(isinstance(kind, types.BoolType) for kind in kinds):
        return TRUTH[word]
    if re.fullmatch(NUMBER, word) and (number := _number(word, kinds)) is not None:
        return number
    return text if takes_text and (text or text.quoted) else _REFUSED


def _named_choices(kinds: list[types.Type]) -> list[Any]:
    return [each for kind in kinds if isinstance(kind, types.LiteralType) for each in kind.values]


def _number(word: str, kinds: list[types.Type]) -> float | None:
    number = float(word)
    # Where a count and a share are both allowed, 1 is a count and 1.0 is a share.
    preferred = types.IntType if word.lstrip("+-").isdigit() else types.FloatType
    for kind in sorted(kinds, key=lambda kind: not isinstance(kind, preferred)):
        if isinstance(kind, types.FloatType) and math.isfinite(number) and _in_range(number, kind):
            return number
        whole = number.is_integer() and abs(number) < 2**53
        if isinstance(kind, types.IntType) and whole and _in_range(number, kind):
            return int(number)
    return None


def _in_range(number: float, kind: types.IntType | types.FloatType) -> bool:
    return (
        (kind.gt is None or number > kind.gt)
        and (kind.ge is None or number >= kind.ge)
        and (kind.lt is None or number < kind.lt)
        and (kind.le is None or number <= kind.le)
    )


def _collection(setting: Any, kind: types.Type, key: str, current: Any) -> Any:
    if isinstance(kind, types.StructType) and not isinstance(setting, list) and setting != "":
        group: Any = current if isinstance(current, kind.cls) else kind.cls()
        if isinstance(setting, Text):  # `cv: 10` stands for the section's first key
            setting = {setting.like(kind.fields[0].name): setting}
        return update(group, setting)
    if isinstance(kind, types.DictType) and isinstance(setting, dict):
        earlier = current if isinstance(current, dict) else {}
        return earlier | {
            name: convert(item, kind.value_type, name, earlier.get(name))
            for name, item in setting.items()
        }
    if isinstance(kind, types.VarTupleType) and setting != "":
        if isinstance(setting, dict) and setting and current and all(map(is_position, setting)):
            return _update_items(setting, kind.item_type, key, list(current))
        items = setting.listed() if isinstance(setting, Text) else setting
        items = items if isinstance(items, list) else [items]
        if len(items) >= (kind.min_length or 0):
            return tuple(convert(item, kind.item_type, key) for item in items)
    return _REFUSED


def is_position(key: str) -> bool:
    return re.fullmatch("[0-9]{1,6}", key) is not None


def _update_items(
    changes: dict[str, Any], item_type: types.Type, key: str, items: list[Any]
) -> tuple[Any, ...]:
    """Change a list's items by position, as in `--set models.0.label=first`."""
    for position, change in changes.items():
        if int(position) >= len(items):
            raise fault(position, f"{key} has {len(items)} items, counted from 0.")
        items[int(position)] = convert(change, item_type, key, items[int(position)])
    return tuple(items)


def _mismatch(setting: Any, wanted: types.Type, key: str) -> UserError:
    expected = f"{key} must be {describe_type(wanted)}"
    if not isinstance(setting, Text):
        return fault(key, f"{expected}, not a {'list' if isinstance(setting, list) else 'map'}.")
    kinds = alternatives(wanted)
    if setting and all(isinstance(kind, types.LiteralType | types.NoneType) for kind in kinds):
        return fault(setting, unknown(key, setting, map(str, _named_choices(kinds))))
    return fault(setting, f"{expected}, not '{setting}'." if setting else f"{expected}, not empty.")


def _unknown_key(key: str, group: type[Options]) -> str:
    if section := _sections(group).get(key):
        return f"'{key}' belongs under '{section}'."
    if re.search(r":\S", key):
        return f"unknown key '{key}'. Put a space after the colon."
    return unknown("key", key, fields(group))


@cache
def _sections(group: type[Options]) -> dict[str, str]:
    """For each key of a nested section, the section's name."""
    return {
        inner.name: name
        for name, field in fields(group).items()
        for kind in alternatives(field.type)
        if isinstance(kind, types.StructType)
        for inner in kind.fields
        if field.default is not None
    }
