"""From a Result to the bytes of its figures. Planning needs no matplotlib; drawing loads it."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np

from mlcli.core.notes import Note, remark
from mlcli.core.text import distinct_stems
from mlcli.plots import backend
from mlcli.plots.catalogue import FIGURES
from mlcli.plots.defaults import default_kinds
from mlcli.result.result import ModelResult, Result
lazy from mlcli.plots.drawing.canvas import Sheet
lazy from mlcli.plots.drawing.layout import lay_out
lazy from mlcli.plots.drawing.lettering import can_write
lazy from mlcli.plots.drawing.pen import all_text
lazy from mlcli.plots.words import seeds_note

MOST_PANELS = 12
# Like every figure with a panel for each model, these show one fit, and not a median over seeds.
OF_ONE_SEED = ("cost", "roc", "precision-recall", "calibration", "gains", "dependence")
MISSING_LETTERS = remark(
    "missing-font",
    "Figures show boxes for letters that no installed font has. Install a font for them, such as "
    "Noto Sans CJK, then delete matplotlib's fontlist cache file.",
)


@dataclass(frozen=True)
class FigureJob:
    kind: str
    stem: str
    result: Result
    models: list[ModelResult]
    left_out: int = 0  # models for which there was no room


class Drawn(NamedTuple):
    files: dict[str, bytes]
    notes: list[Note]


def plan_figures(result: Result, kinds: Sequence[str] | None) -> tuple[list[FigureJob], list[Note]]:
    """A job for each file, and a note for each kind that was asked for in vain."""
    jobs, notes = [], []
    if kinds is None:
        kinds = default_kinds(result, lambda kind: not _obstacle(result, kind))
    for kind in dict.fromkeys(map(str, kinds)):
        if reason := _obstacle(result, kind):
            notes.append(remark("no-figure", f"No {kind} figure: {reason}."))
        else:
            jobs += _jobs(result, kind)
    return jobs, notes


def draw_all(
    result: Result,
    kinds: Sequence[str] | None,
    each: Callable[[list[FigureJob]], Iterable[Drawn]] | None = None,
) -> Drawn:
    """The figures named, or else the usual ones. `each` draws them, perhaps side by side."""
    jobs, notes = plan_figures(result, kinds)
    done = list(each(jobs) if each else map(draw, jobs))
    files = {name: content for drawn in done for name, content in drawn.files.items()}
    return Drawn(files, list(dict.fromkeys(notes + [*at.notes for at in done])))


@backend.house_style()
def draw(job: FigureJob, image_format: str = "png", dpi: int | None = None) -> Drawn:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        sheet = compose(job)
        files = {f"{job.stem}.{image_format}": sheet.export(image_format, dpi)}
    files |= {job.stem + suffix: content for suffix, content in sheet.attachments.items()}
    return Drawn(files, [] if can_write("".join(all_text(sheet.figure))) else [MISSING_LETTERS])


@backend.house_style()
def compose(job: FigureJob) -> Sheet:
    """The job's figure, laid out and ready to save."""
    kind, sheet = FIGURES[job.kind], Sheet()
    module, _, name = kind.function.rpartition(".")
    function = getattr(import_module(f"mlcli.plots.{module}"), name)
    with np.errstate(all="ignore"):
        if kind.scope == "sheet":
            function(sheet, job.result, job.models)
        elif kind.scope == "run":
            function(sheet.add_panels(1)[0], job.result, job.models)
        else:
            for panel, model in zip(sheet.add_panels(len(job.models)), job.models, strict=True):
                function(panel, job.result, model)
            _name_panels(sheet, job)
        if kind.scope in ("panel", "file") or job.kind in OF_ONE_SEED:
            sheet.panels[0].footnote(seeds_note(job.models))
        lay_out(sheet)
    return sheet


@backend.house_style()
def preload() -> None:
    """Pay now for what the first figure would: imports and fonts."""
    import_module("mlcli.plots.maps.regions")
    sheet = Sheet(title="Title")
    sheet.add_panels(1, size=(0.5, 0.5))[0].ax.plot([0, 1], "o-")
    lay_out(sheet)
    sheet.export("png", 20)


def _obstacle(result: Result, name: str) -> str | None:
    """Why no model of the result can have this kind of figure."""
    kind = FIGURES[name]
    if result.task not in kind.tasks:
        return f"it is for {' or '.join(kind.tasks)}, and this run is {result.task}"
    reasons = [kind.needs(result, model) for model in (result.leader, *result.models)]
    return reasons[0] if all(reasons) else None


def _jobs(result: Result, name: str) -> list[FigureJob]:
    kind = FIGURES[name]
    models = [model for model in result.models if not kind.needs(result, model)]
    if name == "importances":  # the two measures would be taken for one on a sheet
        models = [model for model in models if model.explanation] or models
    if kind.scope in ("run", "sheet"):
        return [FigureJob(name, name, result, models)]
    best = sorted(models, key=lambda model: model.rank or len(result.models) + 1)[:MOST_PANELS]
    kept = [model for model in models if any(model is each for each in best)]
    left_out = len(models) - len(kept)
    if kind.scope == "panel" or len(result.models) == 1:
        return [FigureJob(name, name, result, kept, left_out)]
    stems = distinct_stems([model.label for model in result.models])
    return [FigureJob(name, f"{name}-{stems[at.label]}", result, [at], left_out) for at in kept]


def _name_panels(sheet: Sheet, job: FigureJob) -> None:
    """Say which model each panel shows, and say only once what they have in common."""
    first = sheet.panels[0]
    if len(job.models) == 1:
        first.title = f"{first.title}: {job.models[0].label}"
    else:
        alike = len({panel.title for panel in sheet.panels}) == 1
        sheet.title = first.title if alike else FIGURES[job.kind].summary
        for panel, model in zip(sheet.panels, job.models, strict=True):
            panel.title = model.label
        _share_axes(sheet)
    if job.left_out:
        which = "best" if job.result.best else "first"
        total = MOST_PANELS + job.left_out
        sheet.footnotes.append(f"The {which} {MOST_PANELS} of {total} models are drawn.")


def _share_axes(sheet: Sheet) -> None:
    """Label an axis only at the sheet's edge if all the panels agree on it."""
    panels, columns = sheet.panels, sheet.columns
    if len({panel.x.label for panel in panels}) == 1:
        for panel in panels[:-columns]:
            panel.x.label = ""
    if len({panel.y.label for panel in panels}) == 1:
        for place, panel in enumerate(panels):
            panel.y.label = "" if place % columns else panel.y.label
