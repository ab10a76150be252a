"""run: many configs, each an independent job, with one summary."""

import gc
import os
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from mlcli.api import Run
from mlcli.cli import display, terminal
from mlcli.cli.arguments import CommandOptions, read_options, read_overrides
from mlcli.cli.config_files import Config, find_configs
from mlcli.cli.figures import load_matplotlib
from mlcli.cli.flags import Arguments
from mlcli.cli.pool import Pool
from mlcli.cli.running import exit_code, faults, run_and_save
from mlcli.cli.supervisor import explain
from mlcli.config.experiment import Experiment
from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.sources import experiments_in
from mlcli.core.errors import UNMET, RunError, UserError
from mlcli.core.forks import CAN_FORK
from mlcli.core.limits import Crowded
from mlcli.core.notes import remark, texts, warning
from mlcli.core.parallel import jobs
from mlcli.data.sources.textbooks import MissingExtra
from mlcli.evaluation.executor import open_cluster
from mlcli.output.batch import Line, junit_xml, summary_table, tally
from mlcli.output.draft import write_whole
from mlcli.output.folder import INDEX_FILE, METRICS_FILE, OUTPUTS, Destination, check_writable
from mlcli.output.report import batch_index
from mlcli.output.save import REPORT_FILE, save_files
from mlcli.result.requirements import parse_requirement

WAITING_PER_CORE = 4  # configs under way at once, when their fits are done elsewhere


def run(command: str, arguments: Arguments) -> int:
    options, overrides = read_options(arguments), read_overrides(command, arguments)
    for requirement in overrides.require:
        parse_requirement(requirement)
    configs = find_configs(arguments["path"])
    home = Destination(options.folder or OUTPUTS, adding=True)
    home.check([INDEX_FILE])
    junit = None if arguments["junit"] is None else _junit_path(arguments["junit"])
    size, fork = jobs(), CAN_FORK
    if options.scheduler is not None:
        with open_cluster(options.scheduler) as cluster:
            size = options.jobs or max(size, min(cluster.threads, WAITING_PER_CORE * size))
        fork = False  # a copy would lack the threads that Dask has started
    if fork and not options.no_plots:
        load_matplotlib()  # once, before the workers are copied from this process

    job = _Job(overrides, options, home.folder)
    with closing(Pool(job, configs, job.crashed, options.timeout, size, fork)) as pool:
        lines = _told_apart(configs, pool.run())
    if junit is not None:
        write_whole(junit, junit_xml(lines))
    links = [_link(line, home.folder) for line in lines]
    save_files(home, None, {INDEX_FILE: batch_index(lines, links)})
    return _present(lines, options, home.folder / INDEX_FILE)


@dataclass(frozen=True)
class _Job:
    """What a worker does with a config: a line for each of its variants."""

    overrides: Overrides
    options: CommandOptions
    folder: Path

    def __call__(self, config: Config) -> list[Line]:
        try:
            experiments = experiments_in(config.path, config.name)
        except Exception as error:
            return [_failed(config, config.name, error)]
        return [self._attempt(config, experiment) for experiment in experiments]

    def crashed(self, config: Config, late: bool) -> list[Line]:
        reason = "its process was killed, perhaps for lack of memory."
        if seconds := late and self.options.timeout:
            reason = f"it was stopped after {seconds:g} s (--timeout)."
        return [_failed(config, config.name, RunError(reason))._replace(seconds=seconds or 0.0)]

    def _attempt(self, config: Config, experiment: Experiment) -> Line:
        started = time.perf_counter()
        try:
            experiment = apply_overrides(experiment, None, self.overrides)
            line = _line(config, run_and_save(experiment, self.options, self.folder, numbered=True))
        except Crowded:
            raise  # the pool will run this config by itself
        except Exception as error:
            line = _failed(config, str(experiment.name), error)
            if isinstance(error, MissingExtra) and not self.overrides.require:
                line = Line(line.config, line.name, 0, [], notes=line.problems, skipped=True)
        gc.collect(0)  # figures are reference cycles, which would pile up over a batch
        return line._replace(seconds=round(time.perf_counter() - started, 3))


def _line(config: Config, finished: Run) -> Line:
    result, code = finished.result, exit_code(finished.result)
    line = Line(
        str(config.path),
        result.name,
        code,
        [message for _, message in faults(result)],
        task=result.task,
        met=sum(verdict.met for verdict in result.requirements),
        required=len(result.requirements),
        out=finished.metrics["out"],
        notes=texts(result.notes),
        warnings=texts(result.warnings) if code <= UNMET else [],  # else an error
    )
    if result.best is None or result.leader is None:
        return line
    part, metric = str(result.ranked_on), str(result.metric)
    score = result.leader.metrics[part].get(metric)
    return line._replace(best=result.best, metric=f"{part}.{metric}", score=score)


def _failed(config: Config, name: str, error: Exception) -> Line:
    code, message = explain(error)
    return Line(str(config.path), name, code or RunError.exit_code, [message])


def _told_apart(configs: list[Config], outcomes: list[list[Line]]) -> list[Line]:
    """A config may give its run any name, even another's, so such a run also bears its file's."""
    uses = Counter(line.name for lines in outcomes for line in lines)

    def is_clear(config: Config, name: str) -> bool:
        return name == config.name or (uses[name] == 1 and name.startswith(f"{config.name}-"))

    return [
        line if is_clear(config, line.name) else line._replace(name=f"{config.name}: {line.name}")
        for config, lines in zip(configs, outcomes, strict=True)
        for line in lines
    ]


def _junit_path(given: str) -> Path:
    path = Path(given).expanduser()
    earlier = path.read_bytes()[:1000] if path.is_file() else b""
    if path.is_dir() or (earlier and b"<testsuite" not in earlier):
        raise UserError(f"--junit would replace {path}, which is not a JUnit report.")
    if path.is_file() or not path.exists():
        check_writable(path.parent)
    return path


def _link(line: Line, home: Path) -> str | None:
    if line.out is None:
        return None
    page = REPORT_FILE if (Path(line.out) / REPORT_FILE).exists() else METRICS_FILE
    return f"{Path(os.path.relpath(line.out, home)).as_posix()}/{page}"


def _present(lines: list[Line], options: CommandOptions, index: Path) -> int:
    worst = max(line.exit_code for line in lines)
    problems = [
        (f"{line.name}: {each}", line.exit_code) for line in lines for each in line.problems
    ]
    runs = [line._asdict() | {"status": line.status} for line in lines]
    document = {"summary": tally(lines), "exit_code": worst, "index": str(index), "runs": runs}
    brief, detailed = summary_table(lines, detailed=False), summary_table(lines, detailed=True)
    display.emit(
        options,
        tally(lines),
        [brief],
        document,
        detailed,
        [warning("failed", text) for text, _ in problems],
    )
    doubts = [warning("run", f"{at.name}: {text}") for at in lines for text in at.warnings]
    doubts += [remark("skipped", line.notes[0]) for line in lines if line.skipped][:1]
    terminal.tell([] if options.quiet else doubts)
    for text, code in problems:
        terminal.complain(text, unmet=code == UNMET)
    if options.format == "table":
        closing = "" if options.quiet else f"\n{tally(lines)}. The reports are listed in\n"
        display.write(f"{closing}{index}\n")
    return worst
