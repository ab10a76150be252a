"""The `preprocess` section of a config."""

from typing import Annotated, Literal

from msgspec import Meta

from mlcli.core.options import Count, Options, about


class Preprocess(Options, frozen=True):
    impute: Annotated[
        Literal["mean", "median"],
        about("What fills a gap among numbers; text gets its commonest value"),
    ] = "mean"
    encode: Annotated[
        Literal["one-hot", "ordinal"],
        about("Text becomes a 0/1 column for each value, or the value's place in sorted order"),
    ] = "one-hot"
    degree: Annotated[
        Annotated[int, Meta(ge=1, le=30)], about("Add powers of each number column, up to this one")
    ] = 1
    interactions: Annotated[bool, about("With degree, also add products of columns")] = False
    scale: Annotated[
        Literal["auto", "none", "standard", "sample", "minmax"],
        about("Feature scaling; auto standardises for the models that need it"),
    ] = "auto"
    reduce: Annotated[
        Count | None, about("Replace the features by this many principal components")
    ] = None
