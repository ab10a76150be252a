"""Save a Result as JSON and plain arrays, and open it again.

Nothing is pickled, and nothing is imported by a stored name: a model is found in the catalogue.
In the JSON, a map with the key "$" stands for an array, a model or a number that JSON lacks.
"""

import json
import math
import zlib
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np
from numpy.lib.npyio import NpzFile

from mlcli.algorithms.catalogue import find_model, identify
from mlcli.algorithms.model import Context, Model
from mlcli.config.recipes import plain
from mlcli.core.arrays import Array
from mlcli.core.notes import Note
from mlcli.output.saved_run import FORMAT, damaged, read_json
from mlcli.result.result import Result
lazy from mlcli.output.format_1 import from_format_1, structured_notes

RESULT_FILE = "result.json"
ARRAYS_FILE = "arrays.npz"
SEAL = "seal"


def pack_result(result: Result) -> tuple[bytes, dict[str, Array]]:
    packer = _Packer()
    packed = packer.pack(result)
    document = {"format": FORMAT, "contexts": packer.contexts, "result": packed}
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    return text, packer.arrays | {SEAL: seal(text)}


def load_result(folder: Path) -> Result:
    document = read_json(folder, RESULT_FILE)
    try:
        with (folder / ARRAYS_FILE).open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            if arrays[SEAL] != seal((folder / RESULT_FILE).read_bytes()):
                raise ValueError(f"{RESULT_FILE} was edited, or {ARRAYS_FILE} is another run's")
            values = _Unpacker(arrays, document["contexts"]).unpack(document["result"])
        if document["format"] == 1:
            values = from_format_1(values)
        result = msgspec.convert(values, Result, dec_hook=_already_built)
    except FileNotFoundError:
        raise damaged(folder, f"{ARRAYS_FILE} is missing") from None
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for bytes that it did not write
        raise damaged(folder, f"its saved models cannot be read ({error})") from None
    for model in result.models:
        if model.pipeline:
            model.pipeline.model.saved_findings = model.findings
    return result


def seal(text: bytes) -> Array:
    """Kept with the arrays, whose archive has checksums of its own, to vouch for the JSON."""
    return np.array(zlib.crc32(text.strip()), dtype=np.uint32)


def _already_built(wanted: type, value: Any) -> Any:
    return value


class _Packer:
    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self.contexts: list[Any] = []
        self._places: dict[int, int] = {}  # of the contexts, which an ensemble's members share
        self._places_by_value: dict[str, int] = {}  # models fitted elsewhere have equal copies

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$": "number", "text": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.pack(item) for item in value]
        if isinstance(value, dict):
            items = {key: self.pack(item) for key, item in value.items()}
            ordinary = all(isinstance(key, str) and key != "$" for key in items)
            return items if ordinary else {"$": "map", "items": list(items.items())}
        if isinstance(value, np.ndarray):
            name = f"a{len(self.arrays)}"
            self.arrays[name] = value
            return {"$": "array", "name": name}
        if isinstance(value, msgspec.Struct):
            config = value.__struct_config__
            tag = {config.tag_field: config.tag} if config.tag else {}
            return self.pack(tag | msgspec.structs.asdict(value))
        if isinstance(value, Model):
            return self._pack_model(value)
        raise TypeError(f"a {type(value).__name__} cannot be saved")

    def _pack_model(self, model: Model) -> dict[str, Any]:
        if id(model.context) not in self._places:
            saved = {key: at for key, at in vars(model.context).items() if key != "splitter"}
            value = repr(
                [at.tobytes() if isinstance(at, np.ndarray) else at for at in saved.values()]
            )
            if value not in self._places_by_value:
                self._places_by_value[value] = len(self.contexts)
                self.contexts.append(self.pack(saved))
            self._places[id(model.context)] = self._places_by_value[value]
        task, name = identify(type(model))
        return {
            "$": "model",
            "task": task,
            "name": name,
            "options": self.pack(plain(model.options)),
            "context": self._places[id(model.context)],
            "learned": self.pack({key: at for key, at in vars(model).items() if _is_learned(key)}),
        }


class _Unpacker:
    def __init__(self, arrays: Any, contexts: list[Any]) -> None:
        self._arrays = arrays
        self._contexts = [
            Context(**{key: at for key, at in self.unpack(saved).items() if key != "fold_of_row"})
            for saved in contexts
        ]

    def unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.unpack(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value.get("$"):
            case None:
                return {key: self.unpack(item) for key, item in value.items()}
            case "number":
                return float(value["text"])
            case "map":
                return {key: self.unpack(item) for key, item in value["items"]}
            case "array":
                return self._arrays[value["name"]]
            case "model":
                return self._unpack_model(value)
        raise ValueError(f"unknown kind of value {value['$']!r}")

    def _unpack_model(self, saved: dict[str, Any]) -> Model:
        kind = find_model(saved["task"], saved["name"])
        options = msgspec.convert(self.unpack(saved["options"]), kind.options_type())
        model = kind(options, self._contexts[saved["context"]])
        learned = self.unpack(saved["learned"])
        for key in filter(_is_learned, learned):
            value = learned[key]
            if isinstance(value, dict):  # a record was saved as a map, and its class says which
                value = msgspec.convert(
                    value, get_type_hints(kind).get(key, Any), dec_hook=_already_built
                )
            setattr(model, key, value)
        model.notes_ = msgspec.convert(structured_notes(model.notes_), list[Note])
        return model


def _is_learned(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.startswith("_")
