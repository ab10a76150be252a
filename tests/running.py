"""Run experiments in this process, from a config's text and a command line's flags."""

import csv
import shlex
from pathlib import Path

import yaml

from mlcli.cli.arguments import read_overrides
from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.config.overrides import apply_overrides
from mlcli.config.sources import experiments_from
from mlcli.evaluation.runner import checked_plan, run_experiment


def experiment(config, flags=""):
    """`config` is YAML text or a dict. It is saved in the working folder as c.yaml."""
    text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
    Path("c.yaml").write_text(text, encoding="utf-8")
    return apply_overrides(experiments_from("c.yaml")[0], None, _overrides(flags))


def plan(config, flags=""):
    return checked_plan(experiment(config, flags))


def run(config, flags=""):
    return run_experiment(experiment(config, flags)).result


def run_on(task, source, flags=""):
    return run({"task": task, "data": source}, flags)


def write_table(name, X, y=None, **more):
    """Columns x1, x2, ..., then `more`, then y."""
    columns = {f"x{at + 1}": column for at, column in enumerate(X.T.tolist())} | more
    columns |= {} if y is None else {"y": list(y)}
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return name


def _overrides(line):
    flags = COMMANDS["classify"].every_flag
    by_name = {name: flag for flag in flags for name in flag.names.split()}
    given = {flag.identifier: [] if flag.repeatable else None for flag in flags}
    words = shlex.split(line)
    for name, value in zip(words[::2], words[1::2], strict=True):
        flag = by_name[name]
        given[flag.identifier] = [*given[flag.identifier], value] if flag.repeatable else value
    return read_overrides("classify", given)
