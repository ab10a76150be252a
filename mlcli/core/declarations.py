"""Read back what an Options class declares: each option's type, default and help."""

from functools import cache
from typing import Any, NamedTuple

from msgspec import inspect as types

from mlcli.core.options import Options


class Declared(NamedTuple):
    type: types.Type
    default: Any
    help: str
    search: tuple[Any, ...]  # the values that `--tune` tries


@cache
def fields(group: type[Options]) -> dict[str, Declared]:
    info = types.type_info(group)
    assert isinstance(info, types.StructType)
    defaults = group()
    return {
        field.name: _declared(field.type, getattr(defaults, field.name)) for field in info.fields
    }


def declared_at(group: type[Options], path: str) -> Declared:
    """The declaration of a nested option, such as `split.test_size`."""
    first, _, rest = path.partition(".")
    declared = fields(group)[first]
    return declared_at(type(declared.default), rest) if rest else declared


def alternatives(declared: types.Type) -> list[types.Type]:
    """The plain types that a declared type allows."""
    if isinstance(declared, types.Metadata):
        return alternatives(declared.type)
    if isinstance(declared, types.UnionType):
        return [*alternatives(option) for option in declared.types]
    return [declared]


def describe_type(declared: types.Type) -> str:
    """In words, such as 'a number above 0, scale or auto'."""
    *others, last = (word for kind in alternatives(declared) for word in _words(kind))
    return f"{', '.join(others)} or {last}" if others else last


def _declared(kind: types.Type, default: Any) -> Declared:
    meta = kind if isinstance(kind, types.Metadata) else types.Metadata(kind)
    description = (meta.extra_json_schema or {}).get("description", "")
    return Declared(kind, default, str(description), tuple((meta.extra or {}).get("tune", ())))


def _words(kind: types.Type) -> list[str]:
    match kind:
        case types.LiteralType():
            return [f"'{value}'" if len(str(value)) == 1 else str(value) for value in kind.values]
        case types.BoolType():
            return ["true", "false"]
        case types.IntType() | types.FloatType():
            bounds = {"above": kind.gt, "from": kind.ge, "below": kind.lt, "up to": kind.le}
            limits = " ".join(f"{word} {at:.10g}" for word, at in bounds.items() if at is not None)
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return [f"{noun} {limits.replace(' below', ' and below')}".strip()]
        case types.StrType():
            return ["text"]
        case types.VarTupleType():
            return ["a list"]
        case types.NoneType():
            return ["null"]
    return ["a map"]
