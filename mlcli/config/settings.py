"""Settings as the user wrote them: nested text that remembers where it came from.

YAML's own guesses are wrong too often (`no` is false, `010` is 8, `1e-3` is text), so every scalar
stays text until `convert` knows which type it should have.
"""

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

lazy import yaml

from mlcli.core.errors import UserError

DEEPEST = 24
LARGEST_FILE = 1_000_000


class Text(str):
    where: str  # such as "mine.yaml line 3" or "--param"
    quoted: bool
    from_flag: bool

    def __new__(
        cls, text: str, where: str = "", quoted: bool = False, from_flag: bool = False
    ) -> Self:
        self = super().__new__(cls, text)
        self.where, self.quoted, self.from_flag = where, quoted, from_flag
        return self

    def like(self, text: str) -> Text:
        return Text(text, self.where, self.quoted, self.from_flag)

    def listed(self) -> list[Text]:
        """This text as a list: a flag separates its items by commas."""
        if not self.from_flag:
            return [self]
        cells = next(csv.reader([" ".join(self.splitlines())], skipinitialspace=True), [])
        return [self.like(cell.strip()) for cell in cells if cell.strip()]


def fault(culprit: object, message: str) -> UserError:
    """An error that starts with the place where `culprit` was written, if that is known."""
    where = getattr(culprit, "where", "")
    return UserError(f"{where}: {message}" if where else message)


def read_config(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path} is over 1 MB. Put the rows in a data file, named by 'source'.")
        raw = path.read_bytes()
        return raw.decode("utf-16" if raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None


def read_settings(path: Path) -> dict[str, Any]:
    settings = parse_yaml(read_config(path), f"{path} line {{line}}")
    if not isinstance(settings, dict) or not settings:
        raise UserError(f"{path} must hold settings such as 'task: classify', one to a line.")
    return settings


def as_written(value: Any) -> Any:
    """A program's dicts, lists and scalars, as if they had been read from YAML."""
    if isinstance(value, Mapping):
        return {Text(str(key)): as_written(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [as_written(item) for item in value]
    return Text("null") if value is None else Text(str(value), quoted=isinstance(value, str))


def flag_value(text: str, flag: str) -> Any:
    """A value from the command line: plain text, or a YAML list or map if it is bracketed."""
    if text.startswith(("[", "{")) and text.endswith(("]", "}")):
        return parse_yaml(text, flag)
    return Text(text, flag, from_flag=True)


def parse_yaml(text: str, place: str) -> Any:
    """Parse one document into dicts, lists and Text. `place` may hold a {line} field."""

    def where(mark: Any) -> str:
        return place.replace("{line}", str(mark.line + 1))

    def build(event: Any, depth: int) -> Any:
        at = where(event.start_mark)
        if isinstance(event, yaml.ScalarEvent):
            event.value.encode()  # an escape such as \ud800 could never be written out
            return Text(event.value, at, quoted=bool(event.style))
        if isinstance(event, yaml.AliasEvent):
            raise UserError(f"{at}: aliases (*{event.anchor}) are not read. Write the value out.")
        if depth > DEEPEST:
            raise UserError(f"{at}: nested more than {DEEPEST} levels deep.")
        items = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            items.append(build(child, depth + 1))
        return items if isinstance(event, yaml.SequenceStartEvent) else _mapping(items, at)

    events: Iterator[Any] = yaml.parse(text, yaml.BaseLoader)
    documents: list[Any] = []
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent) and (document := build(event, 0)) != "":
                if documents:
                    at = where(event.start_mark)
                    raise UserError(f"{at}: a second document. Use 'variants' for several runs.")
                documents.append(document)
    except yaml.MarkedYAMLError as error:
        problem = _explained(error, text)
        raise UserError(f"{where(error.problem_mark)}: not valid YAML: {problem}.") from None
    except yaml.reader.ReaderError as error:
        at = place.replace("{line}", str(text.count("\n", 0, error.position) + 1))
        raise UserError(f"{at}: not valid YAML: a control character.") from None
    except ValueError, OverflowError:  # an escape such as \UFFFFFFFF
        at = place.removesuffix(" line {line}")
        raise UserError(f"{at}: not valid YAML: an escape that is no character.") from None
    return documents[0] if documents else None


def _explained(error: Any, text: str) -> str:
    """The parser's complaint, with the usual cause where it has one."""
    problem = str(error.problem)
    if "'\\t'" in problem:
        return "a tab; indent with spaces"
    if "escape" in problem:
        return f"{problem}; put text with backslashes in single quotes"
    if stray := re.search(r"^ *(?:-|[\w.-]*:)?[\xa0\u3000]", text, re.MULTILINE):
        line = text.count("\n", 0, stray.start()) + 1
        return f"line {line} has a non-breaking or wide space; type an ordinary one"
    if error.context and error.context_mark:
        problem += f", {error.context} from line {error.context_mark.line + 1}"
    if "flow sequence" in problem and "'['" in problem:
        return f"{problem}; put an item that holds brackets in quotes"
    if "mapping values" in problem:
        return f"{problem}; check the indent, and put text that holds ': ' in quotes"
    return problem


def _mapping(items: list[Any], at: str) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, Text):
            raise UserError(f"{at}: a key must be a name, not a list or a map.")
        if key in mapping:
            raise fault(key, f"'{key}' is given twice.")
        mapping[key] = value
    return mapping
