"""Tables of how well the models did."""

import math
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from mlcli.core.text import date_label, value_label
from mlcli.data.dataset import Feature
from mlcli.metrics.catalogue import METRICS
from mlcli.output.headline import full_label
from mlcli.output.table import Table
from mlcli.result.result import LearningCurve, ModelResult, Result, Scores, Search

PART_NAMES = {"train": "training rows", "cv": "out-of-fold rows", "test": "test rows"}
NOT_IN_SUMMARY = ("balanced_accuracy", "precision", "recall")
WILD_SD = 2
TRUTH_TABLE_ROWS = 10


def metrics_table(result: Result) -> Table:
    """Every metric of every model: metrics.csv."""

    def flat(metrics: dict[str, Scores]) -> dict[str, Any]:
        return {f"{part}.{name}": at for part in metrics for name, at in metrics[part].items()}

    if result.function:
        return Table.of("metrics", "Values", [dict(row) for row in result.function.values])
    records = [{"model": m.label, "status": m.status} | flat(m.metrics) for m in result.models]
    for name, baseline in zip(("baseline", "last known"), result.baselines, strict=False):
        records.append({"model": name} | flat(baseline.metrics))
    return Table.of("metrics", "All metrics", records or [{"model": ""}], brief=False)


def ranking_tables(result: Result) -> list[Table]:
    """A table for the rows that ranked the models, then for any other held-out rows."""
    parts = dict.fromkeys([result.ranked_on or "train", "test", "cv"])
    return [
        _ranking_table(result, part)
        for part in parts
        if any(model.metrics.get(part) for model in result.usable)
    ]


def _ranking_table(result: Result, part: str) -> Table:
    """The models, best first unless they are one sweep, with the scores that matter most."""
    ranks = part == result.ranked_on
    models = result.models
    families = {model.sweep.family if model.sweep else None for model in models}
    if len(families) > 1 or None in families:
        models = sorted(models, key=lambda model: model.rank or math.inf)
    records = [
        {"model": full_label(result, model) + (_mark(result, model) if ranks else "")}
        | (_summary(result, part, model.metrics, model) if model.pipeline else {})
        for model in models
    ]
    for baseline in (each for each in result.baselines if part in each.metrics):
        scores = _summary(result, part, baseline.metrics, None)
        known = {name for record in records for name in record}
        scores = {name: score for name, score in scores.items() if name in known}
        records.append({"model": f"baseline ({baseline.name})"} | scores)
    title = f"Scores on the {PART_NAMES[part]}"
    if len(result.usable) > 1 and ranks:
        title += " (* best, = tied within noise)" if any(m.tied for m in models) else " (* best)"
    table = Table.of("metrics", title, records)
    table.highlight = next((at for at, m in enumerate(models) if m.label == result.best), None)
    table.interest = [0.0] * len(models) + [1.0] * (len(records) - len(models))
    return table


def score_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    alone = len(result.models) == 1
    if model.confusion:
        labels = list(model.classes)
        counts = [[label, *row] for label, row in zip(labels, model.confusion, strict=True)]
        title = f"Confusion on the {PART_NAMES[model.scored_on]}"
        yield Table("confusion", title, ["actual \\ predicted", *labels], counts)
        by_class = [{"class": label} | scores for label, scores in model.classes.items()]
        yield Table.of("classes", "By class", by_class)
    if model.search:
        yield _search_table(model.search)
    if model.folds:
        by_fold = enumerate(zip(*model.folds.values(), strict=True), start=1)
        rows = [[fold, *scores] for fold, scores in by_fold]
        asked = result.config["cv"]["folds"] is not None and alone and not model.search
        yield Table("folds", "Fold by fold", ["fold", *model.folds], rows, brief=asked)
    if model.learning_curve:
        yield _learning_table(model.learning_curve, brief=alone)
    if model.examples and result.data and result.data.rows <= TRUTH_TABLE_ROWS:
        yield _truth_table(result, model)


def new_rows_table(result: Result) -> Table | None:
    """What each model predicts for the config's new rows."""
    parts = []
    for model in (each for each in result.usable if each.predict):
        table = Table.of("new-rows", "Predictions for new rows", result.config["predict"])
        table.add_column("predicted", model.predict)
        for name, bounds in model.intervals.items():
            table.add_column(f"95% {name.replace('_', ' ')}", bounds)
        parts.append((model.label, table))
    if len(parts) < 2:
        return parts[0][1] if parts else None
    return Table.joined("model", parts)


def f_tests_table(result: Result) -> Table | None:
    header = ["model", "against", "extra terms", "degrees of freedom", "F", "p"]
    rows = [[each.label, *structs.astuple(each.f_test)] for each in result.models if each.f_test]
    return Table("f-tests", "F tests of nested fits", header, rows, p_heading="p") if rows else None


def requirements_table(result: Result) -> Table | None:
    records = [
        {"result": "error" if verdict.error else "met" if verdict.met else "UNMET"}
        | ({"model": verdict.model or ""} if len(result.models) > 1 else {})
        | {"requirement": verdict.requirement, "actual": verdict.actual}
        for verdict in result.requirements
    ]
    if not records:
        return None
    met = sum(verdict.met for verdict in result.requirements)
    table = Table.of("requirements", f"Requirements: {met} of {len(records)} met", records)
    table.interest = [not verdict.met for verdict in result.requirements]
    return table


def _summary(
    result: Result, part: str, metrics: dict[str, Scores], model: ModelResult | None
) -> dict[str, Any]:
    """The ranking metric with its spread, the other main ones, and the first on training rows."""
    scores, metric = metrics.get(part, {}), result.metric
    others = {
        name.replace("_", " "): score
        for name, score in scores.items()
        if name in METRICS and name not in (metric, *NOT_IN_SUMMARY)
    }
    if metric is None:
        return others
    spread: dict[str, Any] = {"sd": scores.get(f"{metric}_sd")} if part == "cv" else {}
    if metric == "r2" and (spread.get("sd") or 0) > WILD_SD:
        spread["sd"] = None  # a fold whose target hardly varies has an R² of any size
    if model and (repeats := model.repeats):
        low, high = (end.get(part, {}).get(metric) for end in (repeats.low, repeats.high))
        spread |= {"lowest": low, "highest": high}
    elif any(each.repeats for each in result.models):  # keep the range beside its metric
        spread |= {"lowest": "", "highest": ""}
    if model and model.threshold is not None:
        others |= {name: scores.get(name) for name in ("precision", "recall") if name != metric}
    if part == result.ranked_on != "train" and "train" in metrics:
        others[f"train {metric.replace('_', ' ')}"] = metrics["train"].get(metric)
    return {metric.replace("_", " "): scores.get(metric)} | spread | others


def _mark(result: Result, model: ModelResult) -> str:
    status = "" if model.status == "converged" else f" ({model.status})"
    if len(result.usable) < 2:
        return status
    return status + (" *" if model.label == result.best else " =" if model.tied else "")


def _search_table(search: Search) -> Table:
    blank = dict.fromkeys((option for cell in search.cells for option in cell.params), "")
    records = [
        blank
        | {key: at if type(at) is int else value_label(at) for key, at in cell.params.items()}
        | cell.scores
        for cell in search.cells
    ]
    table = Table.of("search", f"Search by {search.metric}", records)
    scores = [cell.scores.get(search.metric) for cell in search.cells]
    sign = METRICS[search.metric].sign
    table.interest = [-math.inf if score is None else sign * score for score in scores]
    table.highlight = search.best
    return table


def _learning_table(curve: LearningCurve, brief: bool) -> Table:
    header = ["rows", *curve.columns]
    rows = [list(point) for point in zip(curve.sizes, *curve.columns.values(), strict=True)]
    return Table("learning-curve", f"Learning curve ({curve.metric})", header, rows, brief)


def _truth_table(result: Result, model: ModelResult) -> Table:
    assert result.sample is not None and result.schema is not None
    inputs = dict(zip(result.sample.rows.tolist(), result.sample.X.tolist(), strict=True))
    rows: list[list[Any]] = [
        [
            *map(as_written, result.schema.features, inputs[each.row], strict=False),
            each.actual,
            each.predicted,
        ]
        for each in model.examples
    ]
    return Table("rows", "Row by row", [*result.schema.names, "actual", "predicted"], rows)


def as_written(feature: Feature, value: float) -> str:
    if feature.text:
        return "(words)"
    if math.isnan(value) or (feature.levels and value < 0):
        return ""
    if feature.date:
        return date_label(value)
    return feature.levels[int(value)] if feature.levels else value_label(value)
