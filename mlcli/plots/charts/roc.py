"""ROC curves: the positives found against the false alarms raised, as the threshold falls."""

from mlcli.core.errors import count
from mlcli.plots.charts.parts import CHANCE, PERFECT, line, place_of, split_shared
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, Key, color, dash
from mlcli.plots.words import PARTS, ROWS, capitalised, drawn_scores
from mlcli.result.result import ModelResult, Result


def roc(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    if len(models) == 1:
        _one_model(panel, result, models[0], models[0].scored_on)
        panel.title += f": {models[0].label}"
        return
    parts = {model.scored_on for model in models}
    shared, labels = split_shared([model.label for model in models])
    keys = []
    for model, label in zip(models, labels, strict=True):
        curves, place = model.roc[model.scored_on], place_of(result, model)
        curve = curves.mean or curves.curves[0]
        label += f", {PARTS[model.scored_on]}" if len(parts) > 1 else ""
        area = drawn_scores(model, model.scored_on).get("auc")
        keys.append(Key(_with_area(label, area), color(place), line=dash(place)))
        # Each line is thinner than the last, so that one hides no other where they agree.
        width = 2.8 - 1.6 * (len(keys) - 1) / (len(models) - 1)
        line(panel.ax, curve.x, curve.y, keys[-1], linewidth=width)
    _finish(panel, result, keys, ROWS[parts.pop()] if len(parts) == 1 else "scored rows", shared)
    if any(model.roc[model.scored_on].mean for model in models):
        over = "folds" if result.data and result.data.positive else "classes"
        panel.footnote(f"A curve and its AUC are the means over the {over}.")


def roc_folds(panel: Panel, result: Result, model: ModelResult) -> None:
    _one_model(panel, result, model, "cv" if "cv" in model.roc else "search")
    if "cv" not in model.roc:
        panel.footnote("These folds chose the model's options, so they flatter it a little.")


def _one_model(panel: Panel, result: Result, model: ModelResult, part: str) -> None:
    assert result.data
    curves, mean = model.roc[part].curves, model.roc[part].mean
    by_class, keys = result.data.positive is None, []
    for place, curve in enumerate(curves):
        place = result.data.classes.index(curve.label) if by_class else place
        keys.append(Key(_with_area(curve.label, curve.auc), color(place), line=dash(place)))
        line(panel.ax, curve.x, curve.y, keys[-1], linewidth=1.2 if mean else 2.2)
    if mean:
        over_classes = _with_area("mean", drawn_scores(model, part).get("auc"))
        label = over_classes if by_class else _with_area("mean curve", mean.auc)
        keys.append(Key(label, INK, line="-"))
        line(panel.ax, mean.x, mean.y, keys[-1], linewidth=2.2)
        total = len(result.data.classes if by_class else model.folds.get("auc", curves))
        if total > len(curves):
            whole = count(total, *(("class", "classes") if by_class else ("fold",)))
            panel.footnote(f"{len(curves)} of {whole} are drawn.")
    _finish(panel, result, keys, ROWS.get(part, ROWS["cv"]))


def _with_area(label: str, area: float | None) -> str:
    return label if area is None else f"{label} (AUC {area:.3f})"


def _finish(panel: Panel, result: Result, keys: list[Key], rows: str, heading: str = "") -> None:
    assert result.data
    line(panel.ax, [0, 1], [0, 1], CHANCE, linewidth=1, zorder=1)
    line(panel.ax, [0, 0, 1], [0, 1, 1], PERFECT, linewidth=1, zorder=1)
    panel.legend([*keys, CHANCE, PERFECT], heading)
    panel.ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    panel.size = 4.0, 4.0
    positive = result.data.positive
    contest = "each class against the rest" if positive is None else f"positive class {positive}"
    panel.title, panel.subtitle = "ROC curves", f"{capitalised(rows)}, {contest}"
    panel.label("false positive rate", "true positive rate")
