"""The account of a run: the answer first, then the tables behind it."""

from collections import defaultdict
from dataclasses import replace

from mlcli.core.errors import count
from mlcli.experiment.result import ModelResult, Result
from mlcli.output.fit_tables import equation, fit_tables, fitted_line, preview_tables
from mlcli.output.score_tables import metrics_table, ranking_table, requirements_table, score_tables
from mlcli.output.table import Block, Table, shown


def headline(result: Result) -> str:
    """The answer, in a sentence."""
    model, data = result.leader, result.data
    if result.function or data is None:
        return result.function.title if result.function else result.name
    if model is None or (model.pipeline and not model.metrics.get("train")):
        return f"{data.name}: {count(data.rows, 'row')}, {count(len(data.features), 'feature')}"
    if model.pipeline is None:
        return f"{model.label} {model.status}" if len(result.models) == 1 else "No model gave a fit"
    part = result.ranked_on or "train"
    scores = model.metrics[part]
    metric = result.metric or next(iter(scores))
    text = f"{metric.replace('_', ' ')} {shown(scores.get(metric))}"
    if "n_clusters" in model.fitted:
        text = f"{count(model.fitted['n_clusters'], 'cluster')}, {text}"
    elif "n_components" in model.fitted:
        text = f"{count(model.fitted['n_components'], 'component')}, {text}"
    if result.baseline:
        text += " " + _how_scored(result, model, part)
        text += (
            f" (baseline {shown(result.baseline.metrics[part].get(metric))})"
            if metric != "auc"
            else ""
        )
    tuned = (
        f" {model.search.cells[model.search.best].label}"
        if model.search and result.baseline
        else ""
    )
    return f"{model.label}{tuned}: {text}"


def setting(result: Result) -> str | None:
    """What the answer is about."""
    data = result.data
    if data is None or not (result.metric or any(model.fitted for model in result.models)):
        return None
    text = f"{data.name}: {count(data.rows, 'row')}, {count(len(data.features), 'feature')}"
    if data.target is not None:
        text += f", target {data.target}" if result.baseline else f", compared with {data.target}"
    if data.classes:
        positive = f", positive {data.positive}" if data.positive is not None else ""
        text += f" ({count(len(data.classes), 'class', 'classes')}{positive})"
    seeds = max((model.repeats.seeds for model in result.models if model.repeats), default=0)
    return text + (f"; medians of {seeds} seeds" if seeds else "")


def account(result: Result, *, brief: bool) -> list[Block]:
    """What follows the headline. A brief account leaves the lesser tables to the run's folder."""
    model = result.leader
    blocks: list[Block | None] = [metrics_table(result) if result.function else None]
    if model is not None:
        tables = model_tables(result, model)
        if len(result.models) > 1:
            tables = [replace(table, title=f"{model.label}: {table.title}") for table in tables]
        blocks += [equation(result, model), ranking_table(result), *tables, fitted_line(model)]
    blocks.append(requirements_table(result))
    return [
        block for block in blocks if block and (isinstance(block, str) or block.brief or not brief)
    ]


def model_tables(result: Result, model: ModelResult) -> list[Table]:
    return [
        *fit_tables(result, model),
        *score_tables(result, model),
        *preview_tables(result, model),
    ]


def file_tables(result: Result) -> list[Table]:
    """The tables of every model, those of one kind joined under a `model` column."""
    by_name: dict[str, list[tuple[str, Table]]] = defaultdict(list)
    for model in result.usable:
        for table in [*fit_tables(result, model), *score_tables(result, model)]:
            by_name[table.name].append((model.label, table))
    tables = [
        _joined(labelled) if len(result.models) > 1 else labelled[0][1]
        for labelled in by_name.values()
    ]
    history = [
        [model.label, step, cost]
        for model in result.models
        for step, cost in enumerate(model.history, start=1)
    ]
    if result.models:
        tables.append(Table("history", "Cost", ["model", "step", "cost"], history))
    return [metrics_table(result), *tables]


def _joined(labelled: list[tuple[str, Table]]) -> Table:
    # A class or a feature may share its name with another column, so count the namesakes.
    keyed = [
        [(name, table.header[:at].count(name)) for at, name in enumerate(table.header)]
        for _, table in labelled
    ]
    columns = list(dict.fromkeys(key for keys in keyed for key in keys))
    rows = [
        [label, *map(dict(zip(keys, row, strict=True)).get, columns)]
        for (label, table), keys in zip(labelled, keyed, strict=True)
        for row in table.rows
    ]
    return replace(labelled[0][1], header=["model", *(name for name, _ in columns)], rows=rows)


def _how_scored(result: Result, model: ModelResult, part: str) -> str:
    assert result.data is not None
    if part == "cv":
        folds = len(next(iter(model.folds.values())))
        return f"by {'nested ' if model.search else ''}{folds}-fold cross-validation"
    rows = result.data.test_rows if part == "test" else result.data.train_rows
    return f"on {count(rows, 'test row' if part == 'test' else 'training row')}"
