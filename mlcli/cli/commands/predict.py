"""predict: a run's saved model, applied to a raw table."""

import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from mlcli.cli import display, terminal
from mlcli.cli.arguments import listed, read_data_spec, read_options
from mlcli.cli.flags import Arguments
from mlcli.core.errors import UserError, count
from mlcli.core.notes import remark
from mlcli.data.new_rows import read_new_rows
from mlcli.evaluation.predicting import Predictor, choose_model
from mlcli.output.csv_text import GUARD_NOTE, CsvWriter
from mlcli.output.draft import write_whole
from mlcli.output.saved_run import find_run
from mlcli.output.storage import load_result
from mlcli.output.table import shown


def run(command: str, arguments: Arguments) -> int:
    options, source = read_options(arguments), arguments["data"]
    out = None if options.out == "-" else options.folder
    if out is not None:
        _check_output(out, Path(source), arguments["force"])
    result = load_result(find_run(arguments["run"]))
    model = choose_model(result, arguments["model"])
    predictor = Predictor(result, model, options.interval, listed(arguments, "keep"))
    learned = structs.replace(predictor.spec, source=source)
    chunks = read_new_rows(read_data_spec(command, arguments, learned), predictor.schema)
    writer = CsvWriter(guard_formulas=out is not None)
    pieces = (
        piece
        for place, columns in enumerate(predictor.tables(chunks))
        for piece in writer.columns(columns, header=place == 0)
    )
    terminal.progress_bar.report("Predicting")
    if out is None:
        _print(pieces)
    else:
        write_whole(out, pieces, csv=True)
    notes = [*predictor.notes, *([GUARD_NOTE] if writer.guarded else [])]
    if predictor.tally.rows:
        scores = ", ".join(f"{name} {shown(at)}" for name, at in predictor.tally.scores().items())
        notes.append(
            remark("scores", f"{model.label} on {count(predictor.tally.rows, 'row')}: {scores}.")
        )
    terminal.tell(
        [] if options.quiet else notes + ([remark("saved", f"Saved {out}")] if out else [])
    )
    return 0


def _print(pieces: Iterator[bytes]) -> None:
    for piece in pieces:
        if not sys.stdout.seekable():  # a terminal or a pipe, so the rows may land on the bar
            terminal.progress_bar.finish()
        display.send(piece)


def _check_output(out: Path, source: Path, force: bool | None) -> None:
    if out.is_dir():
        raise UserError(f"--out takes a file's name, and {out} is a folder.")
    if out.exists() and source.exists() and out.samefile(source):
        raise UserError(f"{out} is the input, which --out never replaces.")
    if out.is_file() and not force:
        raise UserError(f"{out} exists. Add --force to replace it.")
