"""A Result as plain values: what metrics.json holds, and what requirements can name."""

import math
from typing import Any

import numpy as np
from msgspec import Struct, structs

from mlcli.core.arrays import Floats, dense
from mlcli.core.notes import texts
from mlcli.core.text import date_label
from mlcli.pipeline.steps.impute import GAP_LEVEL
from mlcli.result.result import FIRST_ROWS, ModelResult, Result

_WHEN_PRESENT = (
    *("folds", "confusion", "classes", "examples", "predict", "sweep", "elbow"),
    *("learning_curve", "voronoi", "repeats", "strays", "explanation", "decisive"),
    *("profile", "cross_table", "intervals", "f_test", "least_likely"),
)
MODEL_KEYS = (
    *("train", "cv", "test", "name", "label", "params", "status", "metrics", "fitted", "history"),
    *("features", "rank", "tied", "scored_on", "roc", "search", "preview", "threshold"),
    *("clear_clusters", *_WHEN_PRESENT),
)
RUN_KEYS = ("data", "models", "best", "baseline", "last_known", "warnings", "values")


def jsonable(value: Any) -> Any:
    """Plain values, with None for NaN and infinity."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, Struct):
        return jsonable(structs.asdict(value))
    return jsonable(value.tolist()) if isinstance(value, np.ndarray | np.generic) else value


def model_document(model: ModelResult) -> dict[str, Any]:
    always = ("name", "label", "params", "status", "metrics", "fitted", "features", "rank", "tied")
    view = {key: getattr(model, key) for key in always}
    view |= {key: getattr(model, key) for key in _WHEN_PRESENT if getattr(model, key)}
    if curve := model.learning_curve:
        view["learning_curve"] = {"metric": curve.metric, "sizes": curve.sizes} | curve.columns
    if model.sought_elbow:
        view["elbow"] = model.elbow
    if model.repeats:
        view["repeats"] = {key: getattr(model.repeats, key) for key in ("seeds", "low", "high")}
    view |= {
        key: at
        for key in ("threshold", "clear_clusters")
        if (at := getattr(model, key)) is not None
    }
    if model.examples:
        view["scored_on"] = model.scored_on
    if model.roc:
        view["roc"] = {
            part: {curve.label: curve.auc for curve in [*roc.curves, *filter(None, [roc.mean])]}
            for part, roc in model.roc.items()
        }
    if search := model.search:
        cells = [
            {"label": cell.label, "params": cell.params} | cell.scores for cell in search.cells
        ]
        view["search"] = {
            "metric": search.metric,
            "rows": search.rows,
            "best": search.winner | cells[search.best],
            "cells": cells,
        }
    plain: dict[str, Any] = jsonable(view)
    return plain


def run_document(result: Result) -> dict[str, Any]:
    view = {
        "description": result.description,
        "data": jsonable(result.data) or {},
        "models": [model_document(model) for model in result.models],
        "best": result.best,
        "metric": result.metric,
        "ranked_on": result.ranked_on,
        "baseline": jsonable(result.baseline) or {},
        "last_known": jsonable(result.last_known) or {},
        "splits": result.splits,
        "requirements": jsonable(result.requirements),
        "notes": texts(result.warnings + result.remarks),
        "warnings": [{"code": note.code, "text": note.text} for note in result.warnings],
    }
    return view | ({"values": jsonable(result.function.values)} if result.function else {})


def requirement_document(result: Result, model: ModelResult | None) -> dict[str, Any]:
    """All that a requirement on `model` can name. Costly parts are functions, called on demand."""

    def of_model(model: ModelResult) -> dict[str, Any]:
        view: dict[str, Any] = model.metrics | model_document(model)
        if model.history:
            view["history"] = lambda: jsonable(model.history)
        if model.pipeline:
            view["preview"] = lambda: jsonable(preview(result, model))
        return view

    view = {
        "data": jsonable(result.data),
        "best": result.best,
        "models": lambda: [of_model(each) for each in result.models],
        "baseline": result.baseline and result.baseline.metrics,
        "last_known": result.last_known and result.last_known.metrics,
        "values": result.function and jsonable(result.function.values),
    }
    present = {key: value for key, value in view.items() if value}
    present["warnings"] = [note.code for note in result.warnings]
    return present | (of_model(model) if model else {})


def preview(result: Result, model: ModelResult) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The first training and test rows as they were read, and after each preparation step."""
    sample, schema = result.sample, result.schema
    if model.pipeline is None or sample is None or schema is None:
        return {}
    levels = {feature.name: feature.levels for feature in schema.features if feature.levels}
    dates = {feature.name for feature in schema.features if feature.date}
    texts, documents = {schema.names[at] for at in schema.text_columns}, sample.documents
    ordinals = {feature.name: feature.ordinal for feature in schema.features if feature.ordinal}

    def cell(name: str, value: float, stage: str) -> Any:
        if math.isnan(value):
            return None
        if stage == "raw" and name in ordinals:
            return " or ".join(text for text, at in ordinals[name].items() if at == value)
        if stage in ("raw", "logged", "dated", "imputed", "target encoded") and name in levels:
            return (*levels[name], GAP_LEVEL, "(unseen)")[int(value)]
        if name in texts:
            return documents.at(np.array([value]))[0]
        if stage == "raw" and name in dates:
            return date_label(value)
        return value

    def as_rows(names: tuple[str, ...], X: Floats, stage: str) -> list[dict[str, Any]]:
        return [
            {name: cell(name, value, stage) for name, value in zip(names, row, strict=True)}
            for row in X.tolist()
        ]

    stages: dict[str, dict[str, list[dict[str, Any]]]] = {}
    preparation = model.pipeline.preparation
    for part, rows in (("train", ~sample.is_test), ("test", sample.is_test)):
        if len(X := sample.X[rows][:FIRST_ROWS]):
            for stage, names, table in preparation.tables(X):
                stages.setdefault(stage, {})[part] = as_rows(names, dense(table), stage)
    return stages
