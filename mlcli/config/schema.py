"""A JSON Schema for configs, made from the same declarations that check them."""

from typing import Any

from msgspec import inspect as types

from mlcli.algorithms.catalogue import MODELS, find_model
from mlcli.config.experiment import CrossValidation, Experiment, ModelSpec
from mlcli.config.recipes import plain
from mlcli.core.declarations import alternatives, fields
from mlcli.core.options import Options
from mlcli.metrics.catalogue import METRICS
from mlcli.pipeline.options import Preprocess

Schema = dict[str, Any]

MODEL: Schema = {"$ref": "#/$defs/model"}
BY_POSITION: Schema = {"type": "object", "propertyNames": {"pattern": "^[0-9]+$"}}  # in variants
ANY_SCALAR: Schema = {"type": ["string", "number", "boolean"]}  # a label may look like a number
EXPONENT: Schema = {"type": "string", "pattern": r"^[+-]?[0-9.]+[eE][+-]?[0-9]+$"}  # YAML 1.1


def config_schema() -> Schema:
    names = sorted({name for models in MODELS.values() for name in models})
    experiment = _object(Experiment)
    keys = experiment["properties"]
    keys["variants"]["additionalProperties"] = {"$ref": "#"}
    keys["metric"]["anyOf"] = [{"enum": [*METRICS, None]}]
    # Text is a model's name here. Among members it may also be an earlier model's label.
    listed = {"anyOf": [MODEL, {"enum": [*names, "all"]}]}
    keys["models"]["anyOf"] = [{"type": "array", "items": listed}, listed, BY_POSITION]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "mlcli experiment",
        **experiment,
        "$defs": {"model": _model(names)},
    }


def _model(names: list[str]) -> Schema:
    model = _object(ModelSpec)
    keys = model["properties"]
    keys["name"]["anyOf"] = [{"enum": [*names, "all", None]}]
    keys["preprocess"] |= _object(Preprocess)
    keys["cv"] |= _object(CrossValidation)
    model["allOf"] = [
        {
            "if": {"properties": {"name": {"const": name}}, "required": ["name"]},
            "then": {"properties": _own_keys(name)},
        }
        for name in names
    ]
    return model


def _own_keys(name: str) -> dict[str, Schema]:
    params = _params(name)
    options = [option for choice in params["anyOf"] for option in choice["properties"]]
    varied = dict.fromkeys([*options, *fields(Preprocess)])
    grid = {"propertyNames": {"anyOf": [{"enum": list(varied)}, {"pattern": r"\."}]}}
    return {"params": params, "sweep": grid, "grid": grid | {"items": grid}}


def _params(name: str) -> Schema:
    """The options of a model, for any task that has it."""
    choices = []
    for model in (find_model(task, name) for task in MODELS if name in MODELS[task]):
        options = _object(model.options_type())
        known = options["properties"]
        known |= {alias: known[option] for alias, option in model.aliases.items()}
        if model.nests:
            known[model.nests] = {}
            options["patternProperties"] = {r"\.": {}}
        choices.append(options)
    return {"anyOf": choices}


def _object(group: type[Options]) -> Schema:
    properties = {
        name: _type(each.type)
        | {"description": each.help}
        | ({} if isinstance(each.default, Options) else {"default": plain(each.default)})
        for name, each in fields(group).items()
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _type(declared: types.Type) -> Schema:
    choices = [*_choices(kind) for kind in alternatives(declared)]
    return dict(choices[0]) if len(choices) == 1 else {"anyOf": choices}


def _choices(kind: types.Type) -> list[Schema]:
    match kind:
        case types.LiteralType():
            return [{"enum": list(kind.values)}]
        case types.BoolType():
            return [{"type": "boolean"}]
        case types.NoneType():
            return [{"type": "null"}]
        case types.StrType():
            return [ANY_SCALAR]
        case types.IntType() | types.FloatType():
            names = ("exclusiveMinimum", "minimum", "exclusiveMaximum", "maximum")
            bounds = zip(names, (kind.gt, kind.ge, kind.lt, kind.le), strict=True)
            number = {"type": "integer" if isinstance(kind, types.IntType) else "number"}
            return [number | {name: at for name, at in bounds if at is not None}, EXPONENT]
        case types.VarTupleType():  # one item may stand for a list of it
            return [{"type": "array", "items": _type(kind.item_type)}, _type(kind.item_type)]
        case types.DictType():
            return [{"type": "object", "additionalProperties": _type(kind.value_type)}]
        case types.StructType() if kind.cls is ModelSpec:
            return [MODEL, ANY_SCALAR]
        case types.StructType():  # a lone value stands for the section's first key
            assert issubclass(kind.cls, Options)
            return [_object(kind.cls), _type(kind.fields[0].type)]
    return [{}]
