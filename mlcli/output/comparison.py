"""Set saved runs side by side, and gate one against another."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mlcli.core.errors import UserError, unknown
from mlcli.core.notes import Note, warning
from mlcli.metrics.catalogue import METRICS
from mlcli.output.folder import METRICS_FILE
from mlcli.output.saved_run import damaged, read_json
from mlcli.output.table import Table, shown

PARTS = ("test", "cv", "train")  # the most trustworthy first
ROUNDING = 1e-12


class SavedModel(msgspec.Struct):
    label: str
    metrics: dict[str, dict[str, int | float | None]]


class SavedRun(msgspec.Struct):
    task: str
    data: dict[str, Any]
    models: list[SavedModel]
    best: str | None
    baseline: dict[str, Any]
    splits: dict[str, str]
    config: dict[str, Any]
    versions: dict[str, str]

    @property
    def leader(self) -> SavedModel:
        ranked = (model for model in self.models if model.label == self.best)
        return next(ranked, self.models[0] if self.models else SavedModel("", {}))


class Gate(NamedTuple):
    metric: str  # with its part
    first: float
    last: float | None
    drop: float | None  # positive when the last run is worse
    allowed: float
    met: bool


def read_run(folder: Path) -> SavedRun:
    try:
        return msgspec.convert(read_json(folder, METRICS_FILE), SavedRun)
    except msgspec.ValidationError as error:
        raise damaged(folder, f"{METRICS_FILE} is incomplete ({error})") from None


def scores_table(runs: dict[str, SavedRun]) -> Table:
    """The scores of each run's best model, and the change from the first run to the last."""
    leaders = [run.leader for run in runs.values()]
    rows: list[list[Any]] = [["best model", *(leader.label for leader in leaders), ""]]
    parts = [part for part in PARTS if any(part in leader.metrics for leader in leaders)]
    for part in parts[:2] if all(len(leader.metrics) > 1 for leader in leaders) else parts:
        for name, metric in METRICS.items():
            values = [leader.metrics.get(part, {}).get(name, "") for leader in leaders]
            if any(value != "" for value in values):
                rows.append(
                    [f"{part}.{name}", *values, _change(values[0], values[-1], metric.sign)]
                )
    return Table("scores", "Scores", ["", *runs, "change"], rows)


def differences_table(runs: dict[str, SavedRun]) -> Table:
    described = [_flattened(_describe(run)) for run in runs.values()]
    # Nothing is learned from listing every option of a model that only one run has.
    shared = set.intersection(*({model.label for model in run.models} for run in runs.values()))
    rows = [
        [key, *values]
        for key in dict.fromkeys(key for each in described for key in each)
        for values in [[each.get(key, "") for each in described]]
        if any(value != values[0] for value in values)
        if not key.startswith("models.")
        or any(key.startswith(f"models.{each}.") for each in shared)
    ]
    return Table("differences", "What differs", ["", *runs], rows)


def cautions(runs: dict[str, SavedRun]) -> list[Note]:
    every = list(runs.values())

    def differ(values: Any) -> bool:
        return len(set(values)) > 1

    unlike = "so their scores are not like for like"
    reasons = {
        "are of different tasks": (run.task for run in every),
        f"used different data, {unlike}": (
            (at.data.get("sha256"), at.data.get("rows")) for at in every
        ),
        f"have different targets, {unlike}": (run.data.get("target") for run in every),
    }
    found = [reason for reason, values in reasons.items() if differ(values)][:1]
    if not found:
        found = [
            f"used different splits: their {what} are not the same"
            for part, what in (("test", "test rows"), ("cv", "folds"))
            if differ(run.splits.get(part) for run in every)
        ] + ["have different positive classes"] * differ(run.data.get("positive") for run in every)
    return [warning("unlike-runs", f"The runs {reason}.") for reason in found]


def gate(first: SavedRun, last: SavedRun, metric: str, allowed: float) -> Gate:
    part, _, name = metric.rpartition(".")
    if name not in METRICS:
        raise UserError(f"--max-drop: {unknown('metric', name, METRICS)}")
    before, after = first.leader.metrics, last.leader.metrics
    # Training scores can gate only tasks that have nothing better, such as clustering.
    fair = PARTS[:2] if first.baseline else PARTS
    shared = [each for each in ([part] if part else fair) if each in before and each in after]
    if not shared:
        wanted = f"{part} scores" if part else "test scores, nor both cv scores"
        raise UserError(f"--max-drop: the runs do not both have {wanted}.")
    earlier, later = before[shared[0]].get(name), after[shared[0]].get(name)
    if earlier is None or name not in after[shared[0]]:
        raise UserError(f"--max-drop: the runs do not both have {shared[0]}.{name}.")
    drop = None if later is None else METRICS[name].sign * (earlier - later) + 0.0
    met = drop is not None and drop <= allowed + ROUNDING * abs(earlier)
    return Gate(f"{shared[0]}.{name}", earlier, later, drop, allowed, met)


def _change(first: Any, last: Any, sign: int) -> str:
    if first in ("", None) or last in ("", None):
        return ""
    if first == last:
        return "same"
    return f"{shown(abs(last - first))} {'better' if sign * (last - first) > 0 else 'worse'}"


def _describe(run: SavedRun) -> dict[str, Any]:
    settings = {key: value for key, value in run.config.items() if key not in ("name", "models")}
    data = {key: run.data.get(key) for key in ("rows", "target", "features", "classes")}
    models = {model.get("label"): model for model in run.config.get("models", [])}
    data["sha256"] = str(run.data.get("sha256"))[:12]
    settings["data"] = settings.get("data", {}) | data
    versions = {name: run.versions.get(name) for name in ("mlcli", "numpy")}
    return settings | {"model": list(models), "models": models, "versions": versions}


def _flattened(value: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {prefix[:-1].replace(".params.", "."): value}
    return {
        key: at
        for name, item in value.items()
        for key, at in _flattened(item, f"{prefix}{name}.").items()
    }
