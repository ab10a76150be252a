"""The `preprocess` section of a config."""

from typing import Annotated, Literal

from msgspec import Meta

from mlcli.core.options import Count, Options, about


class Preprocess(Options, frozen=True):
    impute: Annotated[Literal["mean", "median"], about("What fills a gap among numbers")] = "mean"
    gaps: Annotated[
        Literal["mark", "fill", "drop"],
        about("mark fills a gap and says where; fill only fills it; drop leaves out its row"),
    ] = "mark"
    encode: Annotated[
        Literal["auto", "one-hot", "dummy", "target", "ordinal"],
        about("How text becomes numbers; auto is one-hot, or beyond 100 values by the target"),
    ] = "auto"
    degree: Annotated[
        Annotated[int, Meta(ge=1, le=30)], about("Add powers of each number column, up to this one")
    ] = 1
    interactions: Annotated[bool, about("With degree, also add products of columns")] = False
    scale: Annotated[
        Literal["auto", "none", "standard", "sample", "minmax", "log"],
        about(
            "Scaling; auto standardises if the model needs it, and log first logs skewed columns"
        ),
    ] = "auto"
    reduce: Annotated[
        Count | None, about("Replace the features by this many principal components")
    ] = None
