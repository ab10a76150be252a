"""run: many configs, each an independent job, with one summary."""

import os
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from mlcli.cli import display, terminal
from mlcli.cli.conduct import Finished, conduct
from mlcli.cli.flags import Given
from mlcli.cli.given import Manner, read_manner, read_overrides
from mlcli.cli.pool import map_in_processes
from mlcli.cli.supervisor import explain
from mlcli.core.errors import UNMET, RunError, UserError, unknown
from mlcli.core.shipped import shipped_folder
from mlcli.experiment.overrides import Overrides, apply_overrides
from mlcli.experiment.requirements import parse_requirement
from mlcli.experiment.sources import CONFIG_SUFFIXES, exercises, experiments_in
from mlcli.output.batch import Line, junit_xml, summary_table, tally
from mlcli.output.folder import OUTPUTS, Destination
from mlcli.output.report import batch_index
from mlcli.output.save import REPORT_FILE, save_files
from mlcli.output.saved_run import METRICS_FILE
from mlcli.output.single_file import write_whole
from mlcli.plots.render import preload

INDEX_FILE = "index.html"


def run(command: str, given: Given) -> int:
    manner, overrides = read_manner(given), read_overrides(command, given)
    for requirement in overrides.require:
        parse_requirement(requirement)
    configs = list(dict.fromkeys(path for name in given["path"] for path in _find_configs(name)))
    home = Destination(manner.folder or OUTPUTS, adding=True)
    home.check([INDEX_FILE])
    junit = _junit_path(given["junit"])
    if not manner.no_plots:
        preload()  # once, before the workers are copied from this process

    job = partial(_run_config, overrides=overrides, manner=manner, folder=home.folder)
    named = list(zip(configs, _names(configs), strict=True))
    lines = [line for done in map_in_processes(job, named, _crashed) for line in done]

    index = replace(summary_table(lines, detailed=True), title=tally(lines))
    links = [_link(line, home.folder) for line in lines]
    save_files(home, None, {INDEX_FILE: batch_index("mlcli run", index, links)})
    if junit is not None:
        write_whole(junit, junit_xml(lines))
    return _present(lines, manner, home.folder / INDEX_FILE)


def _present(lines: list[Line], manner: Manner, index: Path) -> int:
    worst = max(line.exit_code for line in lines)
    problems = [f"{line.name}: {problem}" for line in lines for problem in line.problems]
    runs = [line._asdict() | {"status": line.status} for line in lines]
    document = {"summary": tally(lines), "exit_code": worst, "index": str(index), "runs": runs}
    brief, detailed = summary_table(lines, detailed=False), summary_table(lines, detailed=True)
    display.emit(manner, tally(lines), [brief], document, detailed, problems)
    for line in lines:
        for problem in line.problems:
            terminal.complain(
                f"{line.name}: {problem}", "unmet" if line.exit_code == UNMET else "error"
            )
    if manner.format == "table":
        display.write(
            f"{index}\n"
            if manner.quiet
            else f"\n{tally(lines)}. The reports are listed in\n{index}\n"
        )
    return worst


def _find_configs(name: str) -> list[Path]:
    path = Path(name)
    if not path.exists() and name.rstrip("/") == "configs":
        path = shipped_folder("configs")
    if not path.is_dir():
        if path.exists() or path.suffix or name in exercises():
            return [path if path.exists() else exercises().get(name, path)]
        raise UserError(unknown("config, folder or exercise", name, exercises()))
    found = [
        config
        for config in sorted(path.rglob("*"))
        if config.suffix.lower() in CONFIG_SUFFIXES
        if not any(part.startswith(".") for part in config.relative_to(path).parts)
        if config.parent == path or not (config.parent / METRICS_FILE).exists()  # a saved run's
    ]
    if not found:
        raise UserError(f"{path} holds no .yaml configs.")
    return found


def _names(configs: list[Path]) -> list[str]:
    """Each config's stem, after its folder's name where stems repeat."""
    stems = Counter(config.stem for config in configs)
    return [
        config.stem if stems[config.stem] == 1 else f"{config.resolve().parent.name}-{config.stem}"
        for config in configs
    ]


def _junit_path(given: str | None) -> Path | None:
    if given is None:
        return None
    path = Path(given)
    if path.is_dir() or (path.is_file() and path.read_bytes()[:5] not in (b"", b"<?xml")):
        raise UserError(f"--junit would replace {path}, which is not an XML report.")
    return path


def _run_config(
    named: tuple[Path, str], overrides: Overrides, manner: Manner, folder: Path
) -> list[Line]:
    config, name = named
    lines, started = [], time.perf_counter()
    try:
        for experiment in experiments_in(config, name):
            experiment = apply_overrides(experiment, None, overrides)
            finished = conduct(experiment, manner, folder, numbered=True)
            lines.append(_line(config, finished, time.perf_counter() - started))
            started = time.perf_counter()
    except Exception as error:
        code, message = explain(error)
        lines.append(Line(str(config), name, code, time.perf_counter() - started, [message]))
    return lines


def _crashed(named: tuple[Path, str]) -> list[Line]:
    message = "its process was killed, perhaps for lack of memory."
    return [Line(str(named[0]), named[1], RunError.exit_code, 0.0, [message])]


def _line(config: Path, finished: Finished, seconds: float) -> Line:
    result, faults = finished.result, finished.faults
    leader = result.leader if result.best else None
    return Line(
        str(config),
        result.name,
        faults[0][0] if faults else 0,
        round(seconds, 3),
        [message for _, message in faults],
        result.task,
        result.best,
        f"{result.ranked_on}.{result.metric}" if leader else None,
        leader.metrics[str(result.ranked_on)].get(str(result.metric)) if leader else None,
        sum(verdict.met for verdict in result.requirements),
        len(result.requirements),
        finished.document["out"],
        result.notes,
    )


def _link(line: Line, home: Path) -> str | None:
    if line.out is None:
        return None
    page = REPORT_FILE if (Path(line.out) / REPORT_FILE).exists() else METRICS_FILE
    return f"{Path(os.path.relpath(line.out, home)).as_posix()}/{page}"
