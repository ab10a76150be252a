"""The two lines that open every account of a run: the answer, and what it is about."""

from mlcli.core.errors import count
from mlcli.output.table import shown
from mlcli.result.result import DataSummary, ModelResult, Result


def headline(result: Result) -> str:
    model, data = result.leader, result.data
    if result.function or data is None:
        return result.function.title if result.function else result.name
    if model is None or not is_scored(result):
        return _size(data)
    if model.pipeline is None:
        return f"{model.label} {model.status}" if len(result.models) == 1 else "No model gave a fit"
    part = result.ranked_on or "train"
    metric = result.metric or next(iter(model.metrics[part]))
    clusters, components = model.findings.clusters, model.findings.components
    facts = [count(len(clusters.sizes), "cluster")] if clusters else []
    facts += [count(components.kept, "component")] if components else []
    facts.append(f"{metric.replace('_', ' ')} {shown(model.metrics[part].get(metric))}")
    text = f"{full_label(result, model)}: {', '.join(facts)}"
    if result.baseline is None:
        return text + (", but no clear clusters" if model.clear_clusters is False else "")
    baseline = result.baseline.metrics[part].get(metric)
    text += f" {_how_scored(data, model, part)}"
    return text if baseline is None else f"{text} (baseline {shown(baseline)})"


def setting(result: Result) -> str | None:
    data = result.data
    if data is None or not is_scored(result):
        return None
    text = _size(data)
    if data.target is not None:
        text += f", target {data.target}" if result.baseline else f", compared with {data.target}"
    if data.classes:
        positive = f", positive {data.positive}" if data.positive is not None else ""
        text += f" ({count(len(data.classes), 'class', 'classes')}{positive})"
    seeds = max((model.repeats.seeds for model in result.models if model.repeats), default=0)
    return text + (f"; medians of up to {seeds} seeds" if seeds else "")


def is_scored(result: Result) -> bool:
    """False for a run that only prepares or pictures its data."""
    return any(model.metrics.get("train") for model in result.models)


def full_label(result: Result, model: ModelResult) -> str:
    """The label, and the values that a grid chose."""
    if model.search is None or result.baseline is None:
        return model.label
    return f"{model.label} {model.search.cells[model.search.best].label}"


def _size(data: DataSummary) -> str:
    return f"{data.name}: {count(data.rows, 'row')}, {count(len(data.features), 'feature')}"


def _how_scored(data: DataSummary, model: ModelResult, part: str) -> str:
    if part == "cv":
        folds = len(next(iter(model.folds.values())))
        return f"by {'nested ' if model.search else ''}{folds}-fold cross-validation"
    if part == "test":
        return f"on {count(data.test_rows, 'test row')}"
    return f"on {count(data.train_rows, 'training row')}"
