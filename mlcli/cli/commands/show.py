"""show: a model's options, a table's columns, an exercise's YAML, or the config schema."""

from pathlib import Path

from mlcli.algorithms.catalogue import MODELS, find_model, identify, summary
from mlcli.cli import display, terminal
from mlcli.cli.arguments import CommandOptions, read_data_spec, read_options
from mlcli.cli.flags import Arguments
from mlcli.config.functions import FUNCTIONS
from mlcli.config.settings import read_config
from mlcli.config.sources import CONFIG_SUFFIXES, exercises
from mlcli.core.errors import UserError, count, unknown
from mlcli.core.notes import texts
from mlcli.data.sources.bundled import BUNDLED
from mlcli.data.sources.textbooks import is_textbook_table
from mlcli.data.spec import DataSpec
from mlcli.output.saved_run import json_text
from mlcli.output.table import Block, Table, options_table
lazy from mlcli.config.schema import config_schema
lazy from mlcli.data.profile import profile_source
lazy from mlcli.data.sources.opening import open_source


def run(command: str, arguments: Arguments) -> int:
    options, name = read_options(arguments), arguments["name"]
    path, models = Path(name), {model for task in MODELS.values() for model in task}
    if path.is_file() and path.suffix.lower() in CONFIG_SUFFIXES:
        display.write(read_config(path))
    elif (
        name in ("-", *BUNDLED)
        or is_textbook_table(name)
        or path.suffix
        or (path.exists() and not path.is_dir())
    ):
        _show_data(read_data_spec(command, arguments, DataSpec(name)), options)
    elif name in models:
        _show_model(name, options)
    elif name in exercises():
        display.write(exercises()[name].read_bytes())
    elif name in FUNCTIONS:
        table = options_table(FUNCTIONS[name].options)
        display.emit(options, FUNCTIONS[name].title, [table], table.records(), table)
    elif name == "schema":
        display.write(json_text(config_schema()))
    else:
        known = [*models, *BUNDLED, *exercises(), *FUNCTIONS, "schema"]
        raise UserError(unknown("model, file, data set or exercise", name, sorted(known)))
    return 0


def _show_model(name: str, options: CommandOptions) -> None:
    blocks: list[Block] = []
    document, rows = {}, []
    for task in (task for task in MODELS if name in MODELS[task]):
        model = find_model(task, name)
        table = options_table(model.options_type(), f"mlcli {task} -m {name}: {summary(model)}")
        blocks.append(table if table.rows else f"{table.title}. It has no options.")
        if model.nests:
            names = [identify(member.model)[1] for member in model.default_members]
            usual, example = ", ".join(names), f"{names[0]}.OPTION=VALUE"
            blocks.append(f"-p {model.nests}=... replaces {usual}; -p {example} tunes it.")
        document[task] = table.records()
        rows += [[task, *row] for row in table.rows]
    display.emit(options, None, blocks, document, Table("", "", ["command", *table.header], rows))


def _show_data(spec: DataSpec, options: CommandOptions) -> None:
    source = open_source(spec)
    bundled, profile = source.bundled, profile_source(source, spec)
    generator = bundled.options if bundled else None
    rows = [
        [column.name, column.kind, column.missing, column.summary] for column in profile.columns
    ]
    table = Table("columns", "", ["column", "read as", "gaps", "values"], rows)
    blocks: list[Block] = [table]
    if bundled:
        blocks.insert(0, f"{bundled.summary}. The target is {bundled.target}.")
    if generator:
        blocks.append(options_table(generator, "Options, as in --set data.params.noise=0.2"))
    title = f"{profile.name}: {count(profile.rows, 'row')}, {count(len(rows), 'column')}"
    document = {"name": profile.name, "rows": profile.rows, "columns": table.records()}
    display.emit(
        options, title, blocks, document | {"notes": texts(profile.notes)}, table, profile.notes
    )
    terminal.tell(profile.notes)
