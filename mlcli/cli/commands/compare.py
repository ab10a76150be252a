"""compare: runs side by side, and a gate against getting worse."""

import math
from pathlib import Path

from mlcli.cli import display, terminal
from mlcli.cli.arguments import CommandOptions, pairs, read_options
from mlcli.cli.flags import Arguments
from mlcli.core.errors import UNMET, UserError, listing
from mlcli.core.notes import texts
from mlcli.core.text import value_label
from mlcli.output.comparison import (
    Gate,
    SavedRun,
    cautions,
    differences_table,
    gate,
    read_run,
    scores_table,
)
from mlcli.output.saved_run import find_run, short_names
from mlcli.output.table import Block, Table, shown


def run(command: str, arguments: Arguments) -> int:
    options = read_options(arguments)
    if len(arguments["run"]) < 2:
        raise UserError("compare needs two runs or more.")
    folders = [find_run(name) for name in arguments["run"]]
    saved = [read_run(folder) for folder in folders]
    runs = dict(zip(short_names(folders), saved, strict=True))
    limits = {metric: _allowance(text) for metric, text in pairs(arguments, "max_drop")}
    gates = [gate(saved[0], saved[-1], metric, allowed) for metric, allowed in limits.items()]
    _present(folders, runs, gates, options)
    unmet = [each for each in gates if not each.met]
    for each in unmet:
        change = f"{each.metric} went from {shown(each.first)} to {shown(each.last)}"
        terminal.complain(f"{change}; {each.allowed:g} worse is allowed.", unmet=True)
    return UNMET if unmet else 0


def _present(
    folders: list[Path], runs: dict[str, SavedRun], gates: list[Gate], options: CommandOptions
) -> None:
    scores, differences, notes = scores_table(runs), differences_table(runs), cautions(runs)
    verdicts = [each._asdict() for each in gates]
    blocks: list[Block] = [
        scores,
        differences if differences.rows else "The settings are the same.",
    ]
    if gates:
        blocks.append(Table.of("gates", "Gates", verdicts))
    document = {
        "runs": list(map(str, folders)),
        "scores": {row[0]: [None if at == "" else at for at in row[1:-1]] for row in scores.rows},
        "differences": {row[0]: row[1:] for row in differences.rows},
        "gates": verdicts,
        "notes": texts(notes),
    }
    settings = [[key, *map(_flat, values), ""] for key, *values in differences.rows]
    flat = Table("", "", ["what", *scores.header[1:]], scores.rows + settings)
    *earlier, last = runs
    display.emit(options, f"{last} against {listing(earlier)}", blocks, document, flat, notes)
    terminal.tell([] if options.quiet else notes)


def _flat(setting: object) -> object:
    return value_label(setting) if isinstance(setting, list | bool) else setting


def _allowance(text: object) -> float:
    try:
        allowed = float(str(text))
    except ValueError:
        allowed = math.nan
    if not math.isfinite(allowed):
        raise UserError(f"--max-drop takes a number, as in accuracy=0.01, not '{text}'.")
    return allowed
