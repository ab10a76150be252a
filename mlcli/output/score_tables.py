"""Tables of how well the models did."""

from collections.abc import Iterator
from typing import Any

from mlcli.core.text import value_label
from mlcli.experiment.result import ModelResult, Result, Scores
from mlcli.metrics.catalogue import METRICS
from mlcli.output.table import Table

PART_NAMES = {"train": "training rows", "cv": "out-of-fold rows", "test": "test rows"}
NOT_IN_SUMMARY = ("balanced_accuracy", "precision", "recall")
TRUTH_TABLE_ROWS = 10


def metrics_table(result: Result) -> Table:
    """Every metric of every model: metrics.csv."""

    def flat(metrics: dict[str, Scores]) -> dict[str, Any]:
        return {f"{part}.{name}": at for part in metrics for name, at in metrics[part].items()}

    if result.function:
        return Table.of("metrics", "Values", [dict(row) for row in result.function.values])
    records = [{"model": m.label, "status": m.status} | flat(m.metrics) for m in result.models]
    if result.baseline:
        records.append({"model": "baseline"} | flat(result.baseline.metrics))
    return Table.of("metrics", "All metrics", records or [{"model": ""}], brief=False)


def ranking_table(result: Result) -> Table | None:
    """The models, best first, with the scores that matter most."""
    part = result.ranked_on or "train"
    names = dict.fromkeys(name for model in result.usable for name in model.metrics.get(part, {}))
    others = [
        name for name in names if name in METRICS and name not in (result.metric, *NOT_IN_SUMMARY)
    ]
    if not names:
        return None

    def scores(metrics: dict[str, Scores], model: ModelResult | None) -> dict[str, Any]:
        own, metric = metrics.get(part, {}), result.metric
        row: dict[str, Any] = {} if metric is None else {metric: own.get(metric)}
        if metric and model and model.repeats:
            ends = (("lowest", model.repeats.low), ("highest", model.repeats.high))
            row |= {end: extreme[part].get(metric) for end, extreme in ends}
        elif part == "cv":
            row["sd"] = own.get(f"{metric}_sd")
        row |= {name.replace("_", " "): own[name] for name in others if name in own}
        rest = [other for other in ("test", "cv", "train") if other in metrics and other != part]
        return row | {f"{other} {metric}": metrics[other].get(metric) for other in rest if metric}

    in_order = all(model.sweep for model in result.models)
    models = sorted(result.models, key=lambda model: 0 if in_order else model.rank or 10**9)
    records = [
        {"model": model.label + _mark(result, model)}
        | (scores(model.metrics, model) if model.pipeline else {})
        for model in models
    ]
    if result.baseline:
        label = f"baseline ({result.baseline.name})"
        records.append({"model": label} | scores(result.baseline.metrics, None))
    title = f"Scores on the {PART_NAMES[part]}"
    if len(result.usable) > 1 and result.best:
        title += " (* best" + (", = tied within noise)" if any(m.tied for m in models) else ")")
    table = Table.of("scores", title, records)
    table.highlight = next((at for at, m in enumerate(models) if m.label == result.best), None)
    return table


def _mark(result: Result, model: ModelResult) -> str:
    status = "" if model.status == "converged" else f" ({model.status})"
    if len(result.usable) < 2:
        return status
    return status + (" *" if model.label == result.best else " =" if model.tied else "")


def score_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    rows = PART_NAMES[model.scored_on]
    if model.confusion:
        labels = list(model.classes)
        counts = [[label, *row] for label, row in zip(labels, model.confusion, strict=True)]
        yield Table(
            "confusion", f"Confusion on the {rows}", ["actual \\ predicted", *labels], counts
        )
        by_class = [{"class": label} | scores for label, scores in model.classes.items()]
        yield Table.of("classes", "By class", by_class)
    if search := model.search:
        cells = [
            {key: _setting(value) for key, value in cell.params.items()} for cell in search.cells
        ]
        options = dict.fromkeys((key for cell in cells for key in cell), "")
        records = [
            options | own | cell.scores for own, cell in zip(cells, search.cells, strict=True)
        ]
        table = Table.of("search", f"Search by {search.metric}", records)
        table.highlight = search.best
        yield table
    if model.folds:
        columns = list(zip(*model.folds.values(), strict=True))
        by_fold = [[fold, *scores] for fold, scores in enumerate(columns, start=1)]
        asked = result.config["cv"]["folds"] is not None and len(result.models) == 1
        yield Table(
            "folds",
            "Fold by fold",
            ["fold", *model.folds],
            by_fold,
            brief=asked and not model.search,
        )
    if curve := model.learning_curve:
        points = zip(curve.sizes, curve.train, curve.train_sd, curve.cv, curve.cv_sd, strict=True)
        header = ["rows", "train", "train_sd", "cv", "cv_sd"]
        title = f"Learning curve ({curve.metric})"
        yield Table(
            "learning-curve",
            title,
            header,
            [list(point) for point in points],
            len(result.models) == 1,
        )
    if model.examples and result.data and result.data.rows <= TRUTH_TABLE_ROWS:
        yield _truth_table(result, model)
    if model.predict:
        new_rows = zip(result.config["predict"], model.predict, strict=True)
        records = [row | {"predicted": value} for row, value in new_rows]
        yield Table.of("new-rows", "Predictions for new rows", records)


def _setting(value: Any) -> Any:
    return value if type(value) is int else value_label(value)


def _truth_table(result: Result, model: ModelResult) -> Table:
    assert result.sample is not None and result.schema is not None
    features = result.schema.features
    inputs = dict(zip(result.sample.rows.tolist(), result.sample.X.tolist(), strict=True))
    rows: list[list[Any]] = [
        [
            "" if value != value else each.levels[int(value)] if each.levels else f"{value:.10g}"
            for each, value in zip(features, inputs[example.row], strict=True)
        ]
        + [example.actual, example.predicted]
        for example in model.examples
    ]
    return Table("rows", "Row by row", [*result.schema.names, "actual", "predicted"], rows)


def requirements_table(result: Result) -> Table | None:
    records = [
        {"result": "error" if verdict.error else "met" if verdict.met else "UNMET"}
        | ({"model": verdict.model or ""} if len(result.models) > 1 else {})
        | {"requirement": verdict.requirement, "actual": verdict.actual}
        for verdict in result.requirements
    ]
    return Table.of("requirements", "Requirements", records) if records else None
