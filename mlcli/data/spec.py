"""The `data` section of a config: where the rows come from and how to read them."""

from typing import Annotated, Any, Literal

from mlcli.core.options import Natural, Options, about


class DataSpec(Options, frozen=True):
    source: Annotated[
        str | None, about("A file, - for standard input, or a bundled data set or generator")
    ] = None
    table: Annotated[
        tuple[tuple[str | None, ...], ...] | None,
        about("Rows written in place of a source, the header first"),
    ] = None
    params: Annotated[dict[str, Any], about("A generator's options, such as size and noise")] = {}
    target: Annotated[str | None, about("Column to predict (default: the last)")] = None
    features: Annotated[tuple[str, ...], about("Use only these columns")] = ()
    ignore: Annotated[tuple[str, ...], about("Leave these columns out")] = ()
    derive: Annotated[
        tuple[str, ...], about('New columns, each NAME=FORMULA: "big=sales > 8", "x=log(area)"')
    ] = ()
    rows: Annotated[str | None, about("Keep only these rows, counted from 1: 51..150")] = None
    classes: Annotated[tuple[str, ...], about("Keep only these classes, in this order")] = ()
    ordinal: Annotated[
        dict[str, dict[str, float]], about("For an ordered text column, each value's number")
    ] = {}
    categorical: Annotated[tuple[str, ...], about("Read these columns as categories")] = ()
    text: Annotated[tuple[str, ...], about("Read these columns as words (TF-IDF)")] = ()
    missing: Annotated[tuple[str, ...], about("More spellings of a missing value")] = ()
    delimiter: Annotated[
        str | None, about("Cell separator: one character, tab or space (default: detected)")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, about("Decimal mark (default: detected)")] = None
    date_format: Annotated[
        str | None, about("Spelling of dates, such as %d/%m/%Y (default: detected)")
    ] = None
    encoding: Annotated[str | None, about("Text encoding (default: UTF-8)")] = None
    header: Annotated[
        bool | None, about("Whether the first row names the columns (default: detected)")
    ] = None
    skip_rows: Annotated[
        Natural | None, about("Lines to skip above the table (default: detected)")
    ] = None
    sheet: Annotated[str | None, about("Sheet of an .xlsx file (default: the first)")] = None
