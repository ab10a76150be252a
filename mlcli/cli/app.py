"""Build the typer application from the catalogue of commands."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any
lazy from glob import escape, glob

import typer
from typer.core import TyperCommand, TyperGroup

from mlcli import __version__
from mlcli.cli.commands.catalogue import COMMANDS, Argument, Command
from mlcli.cli.flags import Arguments, Choices, Flag, model_option
from mlcli.cli.supervisor import supervise
from mlcli.cli.terminal import allow_escape_codes, reader_has_gone

OVERVIEW = """Classical machine-learning experiments: a table in, scores and figures out.

\b
  mlcli classify iris
  mlcli regress sales.csv -t revenue -m all
  mlcli list exercises
"""


class Root(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _keep_as_given(self.get_params(ctx))
        return super().parse_args(ctx, args)


class TextCommand(TyperCommand):
    """A command whose values stay text, to be checked by the same code that checks a config."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _keep_as_given(self.get_params(ctx))
        try:
            return super().parse_args(ctx, args)
        except Exception as error:  # typer does not export the class of an unknown flag's error
            flag = getattr(error, "option_name", "")
            if option := model_option(str(self.name), flag):
                ctx.fail(f"{flag} is a model's option. Set it with -p {option}=VALUE.")
            raise

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(each.usage for each in COMMANDS[str(self.name)].arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        command = COMMANDS[str(self.name)]
        sections = {"Arguments": [(each.name.upper(), each.help) for each in command.arguments]}
        for heading, flags in command.flags.items():
            sections[heading] = [(_usage(flag), flag.explanation) for flag in flags]
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=22)
        with formatter.section("Examples"):
            for example in command.examples:
                formatter.write(f"  mlcli {self.name} {example}".rstrip() + "\n")


def run_command_line(arguments: list[str]) -> int:
    _prepare_streams()
    # Building a command takes time, so only the one that is called gets built.
    called = [name for name in COMMANDS if arguments[:1] == [name]]
    try:
        build_app(called or COMMANDS)(arguments or ["--help"], prog_name="mlcli")
    except SystemExit as ending:
        return 0 if isinstance(ending.__context__, BrokenPipeError) else int(ending.code or 0)
    except OSError as error:  # from the help; typer turns only a broken pipe into an exit
        if not reader_has_gone(error):
            raise
    return 0


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or Path(os.devnull).open("w")  # noqa: SIM115 (it was closed)
        stream.reconfigure(errors="backslashreplace", newline="\n")
        allow_escape_codes(stream)
        setattr(sys, name, stream)


def build_app(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Root,
        help=OVERVIEW,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        app.command(name, cls=TextCommand, help=COMMANDS[name].summary)(_callback(name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"mlcli {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def _callback(name: str) -> Callable[..., None]:
    command = COMMANDS[name]

    def carry_out(**arguments: Any) -> None:
        raise typer.Exit(
            supervise(partial(_dispatch, name, command, arguments), arguments.get("quiet"))
        )

    parameters = [*map(_argument, command.arguments), *map(_option, command.every_flag)]
    carry_out.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return carry_out


def _dispatch(name: str, command: Command, arguments: Arguments) -> int:
    for key in (argument.name for argument in command.arguments if argument.several):
        arguments[key] = [path for word in arguments[key] for path in _matches(word)]
    code: int = import_module(f"mlcli.cli.commands.{command.module}").run(name, arguments)
    return code


def _matches(word: str) -> list[str]:
    """Windows' shells leave wildcards to the program. Typer would expand those in formulas too."""
    if not {"*", "?"} & set(word) or os.path.lexists(word):
        return [word]
    return sorted(glob(word.replace("[", "[[]"))) or [word]  # noqa: PTH207


def _argument(argument: Argument) -> inspect.Parameter:
    declared = typer.Argument(
        None if argument.optional else ...,
        metavar=argument.name.upper(),
        autocompletion=_completer(argument.choices, paths=True),
    )
    return _parameter(argument.name, list[str] if argument.several else str, declared)


def _option(flag: Flag) -> inspect.Parameter:
    declared = typer.Option(
        None, *flag.names.split(), metavar=flag.value, autocompletion=_completer(flag.choices)
    )
    kind = bool if flag.value is None else list[str] if flag.repeatable else str
    return _parameter(flag.identifier, kind, declared)


def _parameter(name: str, kind: Any, declared: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=declared, annotation=kind
    )


def _keep_as_given(parameters: list[Any]) -> None:
    """To convert even an absent value, typer loads pydantic: a fifth of a small run's time."""

    def process(parameter: Any, ctx: Any, value: Any) -> Any:
        if value:
            return parameter.callback(ctx, parameter, value) if parameter.callback else value
        if parameter.required and value != "":
            ctx.fail(f"Missing argument '{parameter.metavar}'.")
        return value

    for parameter in parameters:
        parameter.process_value = partial(process, parameter)


def _usage(flag: Flag) -> str:
    return f"{flag.names.replace(' ', ', ')} {flag.value or ''}".rstrip()


def _completer(choices: Choices, *, paths: bool = False) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        names = sorted({name for name in choices() if name.startswith(incomplete)})
        # With no name to offer, the shell completes paths by itself.
        files = glob(escape(incomplete) + "*") if names and paths else []  # noqa: PTH207
        return [*names, *files]

    return complete
