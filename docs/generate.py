"""Fill the manual's reference tables from the declarations: python docs/generate.py

In a page, the text between `<!-- generated: NAME -->` and `<!-- end -->` is SECTIONS[NAME]().
"""

import itertools
import re
import sys
from pathlib import Path

from mlcli.algorithms.catalogue import MODELS, find_model
from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.cli.commands.listing import LISTS
from mlcli.config.experiment import Experiment, FunctionSpec, ModelSpec
from mlcli.config.settings import read_settings
from mlcli.config.sources import exercises
from mlcli.core.declarations import fields
from mlcli.core.options import Options
from mlcli.output.table import options_table

ROOT = Path(__file__).parent.parent
MARKED = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
COURSE = ROOT / "docs" / "course.txt"


def table(header, rows, code=1):
    """Markdown, with the first `code` columns set as code."""

    def line(cells):
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    coded = [
        [f"`{cell}`" if cell and at < code else cell for at, cell in enumerate(row)] for row in rows
    ]
    return "\n".join(
        [line(name.capitalize() for name in header), line("---" for _ in header), *map(line, coded)]
    )


def options(group, prefix=""):
    found = options_table(group)
    return [[prefix + name, *rest] for name, *rest in found.rows]


def config_keys():
    rows = []
    for (name, declared), row in zip(fields(Experiment).items(), options(Experiment), strict=True):
        section = isinstance(declared.default, Options)
        rows += options(type(declared.default), f"{name}.") if section else [row]
    rows += options(ModelSpec, "models[].") + options(FunctionSpec, "function.")
    return table(["key", "default", "meaning"], rows, code=2)


def commands():
    parts = []
    for name, command in COMMANDS.items():
        words = [each.name.upper() + "..." * each.several for each in command.arguments]
        parts += [f"### `mlcli {name} {' '.join(words)}`", command.summary]
        parts.append(
            "\n".join(f"- `{each.name.upper()}`: {each.help}." for each in command.arguments)
        )
        examples = (f"mlcli {name} {example}".rstrip() for example in command.examples)
        parts.append("```text\n" + "\n".join(examples) + "\n```")
    return "\n\n".join(parts)


def flags():
    users = {}
    for name, command in COMMANDS.items():
        for flag in command.every_flag:
            users.setdefault(flag, []).append(name)
    rows = [
        [
            f"{flag.names.replace(' ', ', ')} {flag.value or ''}".strip(),
            flag.key or "",
            flag.explanation,
            ", ".join(names),
        ]
        for flag, names in users.items()
    ]
    return table(["flag", "config key", "meaning", "commands"], rows, code=2)


def models():
    parts, taught = [], {}
    for task in (task for task in MODELS if len(MODELS[task]) > 1):
        parts.append(f"## {task}")
        for name in MODELS[task]:
            model = find_model(task, name)
            module = sys.modules[model.__module__]
            source = Path(module.__file__).relative_to(ROOT).as_posix()
            parts += [f"### {name} ({task})", f"Source: [{source}](../../{source})"]
            parts += [
                taught.get(module, prose(module.__doc__)),
                table(["option", "default", "meaning"], options(model.options_type()), code=2),
            ]
            taught.setdefault(module, f"See [{name} ({task})](#{name}-{task}).")
    return "\n\n".join(parts)


def prose(docstring):
    """A docstring's paragraphs, with its indented formulas left as code."""
    paragraphs = docstring.strip().split("\n\n")
    return "\n\n".join(
        text
        if text.startswith("    ")
        else re.sub(r"(?<!`)([*<])", r"\\\1", " ".join(text.split()))
        for text in paragraphs
    )


def course():
    """The exercises, in the order and under the headings of course.txt."""
    parts, configs = [], exercises()
    for line in filter(None, COURSE.read_text(encoding="utf-8").splitlines()):
        if line.startswith("#"):
            parts.append(f"#{line}")
            continue
        path = configs.pop(line)
        lines = path.read_text(encoding="utf-8").splitlines()
        opening = itertools.takewhile(lambda text: text.startswith("#"), lines)
        settings = read_settings(path)
        parts += [f"### {line}", f"**{settings['description']}**"]
        parts += [f"```text\nmlcli {settings['task']} {line}\n```"]
        parts.append(" ".join(text.lstrip("# ") for text in opening))
    if configs:
        raise SystemExit(f"{COURSE.name} lacks {', '.join(configs)}")
    return "\n\n".join(parts)


def listed(name):
    found = LISTS[name]()
    return table(found.header, found.rows)


SECTIONS = {
    "config-keys": config_keys,
    "commands": commands,
    "flags": flags,
    "models": models,
    "course": course,
    "metrics": lambda: listed("metrics"),
    "plots": lambda: listed("plots"),
    "datasets": lambda: listed("datasets"),
}


def refreshed(text):
    return MARKED.sub(lambda found: f"{found[1]}{SECTIONS[found[2]]()}\n{found[3]}", text)


if __name__ == "__main__":
    for page in sorted((ROOT / "docs").rglob("*.md")):
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
