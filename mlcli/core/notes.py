"""What a run has to tell its user besides the answer."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class Note(Struct, frozen=True):
    code: str  # the kind of note, by which programs know it; the text may be reworded
    level: Literal["warning", "remark"]
    text: str  # whole sentences

    def about(self, subject: str) -> Note:
        return Note(self.code, self.level, f"{subject}: {self.text}")


def warning(code: str, text: str) -> Note:
    """A note that casts doubt on the answer."""
    return Note(code, "warning", text)


def remark(code: str, text: str) -> Note:
    """A note on what was done, or guessed."""
    return Note(code, "remark", text)


class Notes(list[Note]):
    """In the order made, each once."""

    def add(self, note: Note) -> None:
        if note not in self:
            self.append(note)

    def warn(self, code: str, text: str) -> None:
        self.add(warning(code, text))

    def remark(self, code: str, text: str) -> None:
        self.add(remark(code, text))


def texts(notes: Iterable[Note]) -> list[str]:
    return [note.text for note in notes]
