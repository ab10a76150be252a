"""compare: runs side by side, and a gate against getting worse."""

import math

from mlcli.cli import display, terminal
from mlcli.cli.flags import Given
from mlcli.cli.given import pairs, read_manner
from mlcli.core.errors import UNMET, UserError
from mlcli.output.comparison import cautions, differences_table, gate, read_run, scores_table
from mlcli.output.saved_run import find_run
from mlcli.output.table import Block, Table, shown


def run(command: str, given: Given) -> int:
    manner = read_manner(given)
    if len(given["run"]) < 2:
        raise UserError("compare needs two runs or more.")
    folders = [find_run(name) for name in given["run"]]
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [f"{place} {folder}" for place, folder in enumerate(folders, start=1)]
    runs = dict(zip(names, map(read_run, folders), strict=True))
    first, last = runs[names[0]], runs[names[-1]]
    gates = [gate(first, last, name, _allowance(text)) for name, text in pairs(given, "max_drop")]

    scores, differences, notes = scores_table(runs), differences_table(runs), cautions(runs)
    blocks: list[Block] = [
        scores,
        differences if differences.rows else "The settings are the same.",
    ]
    if gates:
        blocks.append(Table.of("gates", "Gates", [each._asdict() for each in gates]))
    document = {
        "runs": list(map(str, folders)),
        "scores": {row[0]: [None if at == "" else at for at in row[1:-1]] for row in scores.rows},
        "differences": {row[0]: row[1:] for row in differences.rows},
        "gates": [each._asdict() for each in gates],
        "notes": notes,
    }
    flat = Table("", "", scores.header, scores.rows + [[*row, ""] for row in differences.rows])
    display.emit(manner, " against ".join(reversed(names)), blocks, document, flat, notes)
    terminal.tell([] if manner.quiet else notes)
    for each in gates:
        if not each.met:
            change = f"went from {shown(each.first)} to {shown(each.last)}"
            terminal.complain(
                f"{each.metric} {change}; {each.allowed:g} worse is allowed.", "unmet"
            )
    return 0 if all(each.met for each in gates) else UNMET


def _allowance(text: object) -> float:
    try:
        allowed = float(str(text))
    except ValueError:
        allowed = math.nan
    if not math.isfinite(allowed):
        raise UserError(f"--max-drop takes a number, as in accuracy=0.01, not '{text}'.")
    return allowed
