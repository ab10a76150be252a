"""Turn a file, standard input, a bundled name or inline rows into UTF-8 text."""

import codecs
import csv
import hashlib
import io
import mmap
import os
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO
lazy import gzip
lazy from difflib import get_close_matches

from mlcli.core.errors import UserError, unknown
from mlcli.core.limits import require_memory
from mlcli.core.notes import Note
from mlcli.core.options import Options
from mlcli.core.shipped import shipped_folder
from mlcli.data.sources.bundled import BUNDLED
from mlcli.data.spec import DataSpec
lazy from mlcli.data.sources.excel import sheet_rows
lazy from mlcli.data.sources.generators import generate_csv

BLOCK_BYTES = 2**20
HASH_WINDOW = 2**25
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1\x15"  # with the byte that always follows, since a header may start with PAR1 too
UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
ENCODING_ADVICE = (
    "Name its encoding with --encoding (such as cp1252, utf-16-le, cp932 or gbk), "
    'or save it as "CSV UTF-8".'
)


class TrainedEncoding(str):
    """The training file's encoding, which nobody has stated for the file at hand."""


@dataclass(frozen=True)
class TextFile:
    """Text that can be read at any offset. A plain file stays on disk."""

    label: str  # what messages call it
    text: Path | bytes
    original: Path | bytes  # before unpacking and decoding
    piped: bytes | None = None
    notes: Sequence[Note] = ()

    @property
    def size(self) -> int:
        return len(self.text) if isinstance(self.text, bytes) else self.text.stat().st_size

    def read(self, start: int, size: int) -> bytes:
        if isinstance(self.text, bytes):
            return self.text[start : start + size]
        with _reading(self.label), self.text.open("rb") as file:
            file.seek(start)
            return file.read(size)

    def blocks(self) -> Iterator[bytes]:
        return (self.read(start, BLOCK_BYTES) for start in range(0, self.size, BLOCK_BYTES))

    def digest(self) -> str:
        if isinstance(self.original, bytes):
            return hashlib.sha256(self.original).hexdigest()
        # Wide windows, unlike small reads, seldom wait for the lock that Python threads share.
        digest, size = hashlib.sha256(), self.original.stat().st_size
        with _reading(self.label), self.original.open("rb") as file:
            for start in range(0, size, HASH_WINDOW):
                length = min(HASH_WINDOW, size - start)
                with mmap.mmap(
                    file.fileno(), length, offset=start, access=mmap.ACCESS_READ
                ) as part:
                    digest.update(part)
        return digest.hexdigest()


def open_text(spec: DataSpec, generator_options: Options | None = None) -> TextFile:
    if spec.table is not None:
        text = csv_bytes(spec.table)
        return TextFile("the inline table", text, text)
    given = spec.source
    if not given:
        raise UserError("no data was given. Name a file or a bundled data set as data.source.")
    if is_bundled(given):
        return _bundled_text(given, generator_options)
    label, path = label_of(given), Path(given)
    with _opened(given) as file:
        on_disk = given != "-" and path.is_file()
        start = file.read(len(PARQUET))
        if on_disk and _is_plain(start, spec) and path.stat().st_size > BLOCK_BYTES:
            return TextFile(label, path, path)
        original = start + file.read()
        text = original
        notes: list[Note] = []
        if not _is_plain(start, spec):
            text = gather(_text_blocks(io.BytesIO(original), spec, label, notes), label)
    return TextFile(label, text, original, None if on_disk else original, notes)


def stream_text(given: str, spec: DataSpec, notes: list[Note]) -> Iterator[bytes]:
    """The text of a source in blocks, without holding all of it."""
    if is_bundled(given):
        yield from _bundled_text(given, None).blocks()
        return
    with _opened(given) as file:
        yield from _text_blocks(file, spec, label_of(given), notes)


def peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all of them."""
    first = next(blocks, b"")
    return first, chain([first], blocks)


def label_of(given: str) -> str:
    return "standard input" if given == "-" else given


def name_of(given: str) -> str:
    return "stdin" if given == "-" else Path(Path(given).name.removesuffix(".gz")).stem


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode(errors="replace")


def is_bundled(given: str) -> bool:
    return given in BUNDLED and not Path(given).is_file()


def _bundled_text(name: str, options: Options | None) -> TextFile:
    entry = BUNDLED[name]
    if entry.options is None:
        text = (shipped_folder("datasets") / f"{name}.csv").read_bytes()
    else:
        text = generate_csv(name, options or entry.options())
    return TextFile(name, text, text)


@contextmanager
def _opened(given: str) -> Iterator[IO[bytes]]:
    with _reading(label_of(given)):
        if given == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise UserError("nothing is piped to standard input. Pipe a table, or name a file.")
            yield sys.stdin.buffer
            return
        path = Path(given)
        if not path.exists():
            raise UserError(_not_found(path))
        with path.open("rb") as file:
            yield file


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error) as error:
        raise UserError(f"{label} is damaged or cut off: {error}.") from error
    except OSError as error:
        raise UserError(f"cannot read {label}: {error.strerror or error}.") from error


def _not_found(path: Path) -> str:
    readable = path.parent.is_dir() and os.access(path.parent, os.R_OK)
    known = [entry.name for entry in path.parent.iterdir() if entry.is_file()] if readable else []
    if path.parent == Path():
        return unknown("file or data set", path.name, [*BUNDLED, *sorted(known)])
    nearest = get_close_matches(path.name, known, n=1)
    advice = f" Did you mean '{path.parent / nearest[0]}'?" if nearest else ""
    return f"there is no file '{path}'.{advice}"


def _is_plain(start: bytes, spec: DataSpec) -> bool:
    """Whether the bytes are used as they are."""
    packed = start.startswith((GZIP, ZIP, OLD_EXCEL, *UTF_16))
    return start.startswith(PARQUET) or not (packed or spec.encoding)


def _text_blocks(file: IO[bytes], spec: DataSpec, label: str, notes: list[Note]) -> Iterator[bytes]:
    first, blocks = peek(_blocks(file))
    if _is_plain(first, spec):
        return blocks
    if first.startswith(OLD_EXCEL):
        raise UserError(f"{label} is an old or locked Excel file. Save it as .xlsx or as CSV.")
    if first.startswith(ZIP):
        return iter([csv_bytes(sheet_rows(b"".join(blocks), spec.sheet, label, notes))])
    if first.startswith(GZIP):
        first, blocks = peek(_blocks(gzip.GzipFile(fileobj=_Resumed(first, file))))
    stated = spec.encoding and not isinstance(spec.encoding, TrainedEncoding)
    if first.startswith(UTF_16) and not stated:
        return _recoded(blocks, "utf-16", label)
    return _recoded(blocks, spec.encoding, label) if spec.encoding else blocks


class _Resumed(io.BytesIO):
    """The bytes already taken from a stream, then the rest of it: a pipe cannot rewind."""

    def __init__(self, taken: bytes, rest: IO[bytes]) -> None:
        super().__init__(taken)
        self._rest = rest

    def read(self, size: int | None = -1, /) -> bytes:
        wanted = -1 if size is None else size
        taken = super().read(wanted)
        return taken + self._rest.read(wanted - len(taken) if wanted >= 0 else -1)


def _blocks(file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def _recoded(blocks: Iterator[bytes], encoding: str, label: str) -> Iterator[bytes]:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text, too
        if isinstance(encoding, TrainedEncoding) and "utf-8" not in codecs.lookup(encoding).name:
            blocks = _unless_utf8(blocks, encoding, label)
        yield from (text.encode() for text in codecs.iterdecode(blocks, encoding))
    except LookupError:
        known = ("utf-8", "utf-16", "cp1252", "latin-1", "cp932", "gbk")
        raise UserError(unknown("encoding", encoding, known)) from None
    except UnicodeError:
        raise UserError(f"{label} is not {encoding} text. {ENCODING_ADVICE}") from None


def _unless_utf8(blocks: Iterator[bytes], encoding: str, label: str) -> Iterator[bytes]:
    """Refuse text that reads both ways, since older encodings garble UTF-8 without an error."""
    for block in blocks:
        if not block.isascii():
            with suppress(UnicodeError):
                if not codecs.getincrementaldecoder("utf-8")().decode(block).isascii():
                    raise UserError(
                        f"{label} seems to be UTF-8, but the training file is {encoding}. Save "
                        "both alike or, for predict, say which it is with --encoding."
                    )
            yield from chain([block], blocks)
            return
        yield block


def gather(blocks: Iterator[bytes], label: str) -> bytes:
    text = io.BytesIO()
    for block in blocks:
        text.write(block)
        require_memory(2 * text.tell(), f"unpacking {label}", "Unpack it to a file first.")
    return text.getvalue()
