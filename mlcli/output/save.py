"""Write a run's folder, and add figures to one."""

import hashlib
import json
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mlcli import __version__
from mlcli.config.resolved import PIPED_FILE
from mlcli.core.notes import Note
from mlcli.core.text import distinct_stems
from mlcli.output.account import file_tables
from mlcli.output.csv_text import GUARD_NOTE, CsvWriter
from mlcli.output.draft import Draft
from mlcli.output.folder import METRICS_FILE, Destination, publish
from mlcli.output.saved_run import CONFIG_FILE, FORMAT, config_text, json_text
from mlcli.output.storage import ARRAYS_FILE, RESULT_FILE, pack_result
from mlcli.result.document import run_document
from mlcli.result.result import Result
from mlcli.result.rows import Finished
lazy from mlcli.output.report import FIGURE_TYPES, run_report

REPORT_FILE = "report.html"
ALWAYS_WRITTEN = [METRICS_FILE, "metrics.csv", CONFIG_FILE, RESULT_FILE, ARRAYS_FILE]
LIBRARIES = ("numpy", "pandas", "scipy", "numba", "matplotlib")

Figures = dict[str, bytes]  # by file name
Drawing = Callable[[], tuple[Figures, list[Note]]]  # waits for the figures, and notes on them


def save_run(run: Finished, destination: Destination, drawing: Drawing) -> dict[str, Any]:
    """Write everything, and return what metrics.json holds."""
    result = run.result
    with destination.new_draft() as draft:
        _write_tables(draft, run)
        if run.piped is not None:
            draft.write(PIPED_FILE, run.piped)
            _point_at_saved_input(result.config)
        draft.write(CONFIG_FILE, config_text(result.config).encode())
        figures, notes = drawing()
        result.notes += [note for note in notes if note not in result.notes]
        _write_models(draft, result)
        document = metrics_document(result)
        _publish(draft, destination, _identity(result), result, figures, document)
    return document


def metrics_document(result: Result) -> dict[str, Any]:
    head = {"format": FORMAT, "task": result.task, "name": result.name, "out": None}
    tail = {"config": result.config, "versions": dict(_versions()), "files": list[str]()}
    return head | run_document(result) | tail


def add_figures(folder: Path, result: Result, figures: Figures, document: dict[str, Any]) -> None:
    destination = Destination(folder, adding=True)
    with destination.new_draft() as draft:
        _publish(draft, destination, None, result, figures, document)


def save_files(destination: Destination, identity: str | None, files: dict[str, bytes]) -> Path:
    """Publish files that are not a run, with the same care."""
    with destination.new_draft() as draft:
        for name, content in files.items():
            draft.write(name, content)
        return publish(draft, destination, identity)


def _publish(
    draft: Draft,
    destination: Destination,
    identity: str | None,
    result: Result,
    figures: Figures,
    document: dict[str, Any],
) -> None:
    for name, content in figures.items():
        draft.write(name, content)

    def finish(folder: Path, kept: list[str]) -> None:
        if figures:
            earlier = [folder / name for name in kept if Path(name).suffix in FIGURE_TYPES]
            shown = {path.name: path.read_bytes() for path in earlier} | figures
            draft.write(
                REPORT_FILE, run_report(result, shown, folder, document.get("versions", {}))
            )
        document["out"] = str(folder)
        document["files"] = sorted({*kept, *draft.checksums, METRICS_FILE})
        draft.write(METRICS_FILE, json_text(document).encode())

    late = (METRICS_FILE, REPORT_FILE) if figures else (METRICS_FILE,)
    publish(draft, destination, identity, finish, late)


def _write_tables(draft: Draft, run: Finished) -> None:
    writer = CsvWriter()
    stems = distinct_stems([model.label for model in run.result.models])
    for (stem, label), columns in run.rows.items():
        draft.write_csv(
            f"{stem}-{stems[label]}.csv" if label else f"{stem}.csv", writer.columns(columns)
        )
    for table in file_tables(run.result):
        draft.write_csv(f"{table.name}.csv", writer.rows(table.header, table.rows))
    if writer.guarded:
        run.result.notes.append(GUARD_NOTE)


def _point_at_saved_input(config: dict[str, Any]) -> None:
    """A pipe with a name, such as the shell's <(...), is gone when the run is repeated."""
    for section, key in ((config["data"], "source"), (config["split"], "test")):
        if section.get(key) and Path(section[key]).is_fifo():
            section[key] = PIPED_FILE
            return


def _write_models(draft: Draft, result: Result) -> None:
    text, arrays = pack_result(result)
    draft.write(RESULT_FILE, text)
    np.savez(draft.path / ARRAYS_FILE, allow_pickle=False, **arrays)
    draft.adopt(ARRAYS_FILE)


def _identity(result: Result) -> str:
    """The same for runs that give the same numbers, wherever their data lies."""
    config: dict[str, Any] = result.config | {"plots": None}
    if result.data:
        config["data"] = config["data"] | {"source": result.data.sha256}
        config["split"] = config["split"] | {"test": result.splits.get("test")}
    return hashlib.sha256(json.dumps([__version__, config]).encode()).hexdigest()


@cache
def _versions() -> dict[str, str]:
    """Read from the names of the installed records, which is far quicker than opening them."""
    versions = {"mlcli": __version__, "python": sys.version.split()[0]}
    for library in LIBRARIES:
        if (spec := find_spec(library)) and spec.origin:
            for record in Path(spec.origin).parents[1].glob(f"{library}-*.dist-info"):
                versions[library] = record.stem.removeprefix(f"{library}-")
    return versions
