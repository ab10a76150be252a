"""How an option is declared: its type, range, default and help, in one line.

    C: Annotated[Positive, about("Weight of the errors against the penalty")] = 1.0

Checking, YAML keys, `mlcli show`, the JSON Schema and the reference pages derive from that.
"""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Seed = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Positive = Annotated[float, Meta(gt=0)]
NonNegative = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(gt=0, le=1)]


def about(text: str) -> Meta:
    """Attach an option's help."""
    return Meta(description=text)


def tune(*values: object) -> Meta:
    """Attach the values that `--tune` tries. They include the default, or one like it."""
    return Meta(extra={"tune": values})


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of options. `__post_init__` may raise UserError for a bad combination."""
