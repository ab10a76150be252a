"""How many clusters there are: where SSE stops falling, beside the score that chose the number."""

from collections import defaultdict

import numpy as np

from mlcli.core.errors import listing
from mlcli.metrics.catalogue import METRICS
from mlcli.plots.charts.parts import floats, line, padded
from mlcli.plots.charts.studies import Study, studies_of
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import INK, Key, color, dash
from mlcli.plots.words import capitalised, metric_name
from mlcli.result.result import ModelResult, Result

CLUSTERS = "n_clusters"
ELBOW, BEST = Key("elbow", INK, "o", hollow=True), Key("best", INK, "s", hollow=True)
MOST_TICKS = 15
WIDE_RANGE = 20


def elbow(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    studies = [each for each in studies_of(result, models) if _counts(each)]
    metrics = list(dict.fromkeys(["sse", *(study.metric for study in studies)]))
    alone = len(studies) == 1
    sheet.title = "Number of clusters" + (f": {studies[0].label}" if alone else "")
    for panel, metric in zip(sheet.add_panels(len(metrics)), metrics, strict=True):
        findings = defaultdict(list)
        for place, study in enumerate(studies):
            if metric in ("sse", study.metric):
                key = Key(study.label, color(place), "o", dash(place))
                findings[_draw(panel, study, metric, key)].append(study.label)
                panel.legend([] if alone else [key])
        said = (f"{finding} for {listing(labels)}" for finding, labels in findings.items())
        panel.subtitle = capitalised("; ".join(said if len(findings) > 1 else findings))
        _label(panel, metric, sorted({k for study in studies for k in _counts(study)}))


def _counts(study: Study) -> list[int]:
    if any(list(attempt.params) != [CLUSTERS] for attempt in study.attempts):
        return []
    return [each.params[CLUSTERS] for each in study.along(CLUSTERS) if each.params[CLUSTERS]]


def _draw(panel: Panel, study: Study, metric: str, key: Key) -> str:
    """Draw one curve, ring its elbow or its best, and say which that is."""
    counts = _counts(study)
    scores = floats(each.score("train", metric) for each in study.along(CLUSTERS)[: len(counts)])
    line(panel.ax, counts, scores, key)
    if metric == "sse":
        elbows = (attempt.model.elbow for attempt in study.attempts)
        k, mark = next(filter(None, elbows), None), ELBOW
    else:
        k, mark = study.best.params[CLUSTERS] if study.best else None, BEST
    if k is None:
        return "no elbow" if metric == "sse" else "undefined"
    line(panel.ax, [k], [scores[counts.index(k)]], mark, markersize=12)
    return f"{mark.label} at k = {k}"


def _label(panel: Panel, metric: str, counts: list[int]) -> None:
    name = metric_name(metric)
    direction = "higher" if METRICS[metric].sign > 0 else "lower"
    panel.title = "SSE" if metric == "sse" else f"{capitalised(name)} ({direction} is better)"
    panel.label("clusters, k", "summed squared distance" if metric == "sse" else name)
    panel.x.whole = panel.y.grid = True
    panel.x.ticks = counts if len(counts) <= MOST_TICKS else None
    scores = np.concatenate([np.asarray(each.get_ydata()) for each in panel.ax.lines])
    limits = padded(scores, 0.07)
    if metric == "sse" and 0 < WIDE_RANGE * np.nanmin(scores) < np.nanmax(scores):
        # An elbow is a change in the ratio of the falls, which a plain scale would hide.
        panel.ax.set_yscale("log")
        panel.y.label += " (log scale)"
        limits = tuple(10 ** np.array(padded(np.log10(scores), 0.07)))
    panel.ax.set(xlim=padded(counts, 0.06), ylim=limits)
