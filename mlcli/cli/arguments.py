"""Turn a command's flags into overrides of an experiment, and into how to carry it out."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.cli.flags import Arguments
from mlcli.config.convert import update
from mlcli.config.overrides import Overrides
from mlcli.config.settings import Text, flag_value
from mlcli.core.declarations import fields
from mlcli.core.errors import UserError
from mlcli.core.options import Options
from mlcli.core.parallel import set_jobs
from mlcli.data.spec import DataSpec


class CommandOptions(Options, frozen=True):
    """The flags that change how a run is carried out and shown, and never its numbers."""

    out: str | None = None
    format: Literal["table", "json", "csv", "markdown"] = "table"
    image_format: Literal["png", "svg", "pdf"] = "png"
    dpi: Annotated[int, Meta(ge=30, le=600)] | None = None
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    scheduler: str | None = None
    timeout: Annotated[float, Meta(gt=0, le=1_000_000)] | None = None
    interval: float | None = None
    no_plots: bool = False
    quiet: bool = False

    @property
    def folder(self) -> Path | None:
        return None if self.out is None else Path(self.out).expanduser()


def read_options(arguments: Arguments) -> CommandOptions:
    values = {
        name: Text(
            str(arguments[name]), f"--{name.replace('_', '-')}", quoted=bool(arguments[name])
        )
        for name in fields(CommandOptions)
        if arguments.get(name) is not None
    }
    if arguments.get("out") == "":  # such as a shell variable that was never set
        raise UserError("--out is empty. Give it a name.")
    if arguments.get("scheduler") == "":
        raise UserError("--scheduler is empty. Give it an address, such as tcp://host:8786.")
    options = update(CommandOptions(), values)
    if options.jobs is not None:
        set_jobs(options.jobs)
    return options


def read_overrides(command: str, arguments: Arguments) -> Overrides:
    overrides = Overrides(settings=_settings(command, arguments))
    if kinds := listed(arguments, "plot"):
        overrides.settings.append((Text("plots", "--plot"), kinds))
    overrides.settings += pairs(arguments, "set")
    overrides.models = listed(arguments, "model")
    for section, name in (("params", "param"), ("grid", "grid"), ("sweep", "sweep")):
        overrides.options += [
            (section, *pair) for pair in pairs(arguments, name, section != "params")
        ]
    overrides.require = [Text(text, "--require") for text in arguments.get("require") or ()]
    return overrides


def read_data_spec(command: str, arguments: Arguments, base: DataSpec) -> DataSpec:
    """Lay the reading flags over `base`."""
    settings = _settings(command, arguments)
    return update(base, {key.removeprefix("data."): value for key, value in settings})


def _settings(command: str, arguments: Arguments) -> list[tuple[Text, Any]]:
    """The config key and the value of each flag that stands for one."""
    settings: list[tuple[Text, Any]] = []
    for flag in COMMANDS[command].every_flag:
        if flag.key is not None and (value := arguments[flag.identifier]) is not None:
            text = Text(str(value), flag.long, quoted=value != "", from_flag=True)
            settings.append((Text(flag.key, flag.long), text))
    if formulas := [Text(text, "--derive") for text in arguments.get("derive") or ()]:
        settings.append((Text("data.derive", "--derive"), formulas))
    if columns := listed(arguments, "text"):
        settings.append((Text("data.text", "--text"), columns))
    return settings


def listed(arguments: Arguments, name: str) -> list[Text]:
    """The values of a repeatable flag, each of which may be several, separated by commas."""
    texts = (Text(text, f"--{name}", from_flag=True) for text in arguments.get(name) or ())
    return [*text.listed() for text in texts]


def pairs(arguments: Arguments, name: str, several: bool = False) -> list[tuple[Text, Any]]:
    flag = f"--{name.replace('_', '-')}"
    found: dict[Text, Any] = {}
    for text in arguments.get(name) or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise UserError(f"{flag} takes KEY=VALUE, not '{text}'.")
        if key in found:
            raise UserError(f"{flag}: '{key}' is given twice.")
        # For a grid, `[8],[8,8]` is two values that are lists.
        written = f"[{value}]" if several and "],[" in value else value
        found[Text(key, flag)] = flag_value(written, flag)
    return list(found.items())
