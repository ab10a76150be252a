"""The two lines that open every account of a run: the answer, and what it is about."""

from mlcli.core.errors import count
from mlcli.output.table import shown
from mlcli.result.result import DataSummary, ModelResult, Result

RARE = 0.2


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
    facts += (further := _of_rare_class(data, model, part, metric))
    text = f"{full_label(result, model)}: {', '.join(facts)}"
    if result.baseline is None:
        return text + (", but no clear clusters" if model.clear_clusters is False else "")
    baseline = result.baseline.metrics[part].get(metric)
    text += f" {_how_scored(data, model, part)}"
    whose = f"baseline {metric.replace('_', ' ')}" if further else "baseline"
    levels = [f"{whose} {shown(baseline)}"] * (baseline is not None)
    if (
        result.last_known
        and (last := result.last_known.metrics.get(part, {}).get(metric)) is not None
    ):
        levels.append(f"last known {shown(last)}")
    return text + (f" ({', '.join(levels)})" if levels else "")


def _of_rare_class(data: DataSummary, model: ModelResult, part: str, metric: str) -> list[str]:
    """Accuracy says little when one of two classes is rare."""
    sizes = {label: scores["rows"] or 0 for label, scores in model.classes.items()}
    if len(sizes) != 2 or min(sizes.values()) > RARE * sum(sizes.values()):
        return []
    rare, scores = min(sizes, key=sizes.__getitem__), model.metrics[part]
    facts = {"recall": scores.get("recall"), "auc": scores.get("auc")}
    if rare != data.positive:  # the mean of the two recalls gives the other's
        mean, own = scores.get("balanced_accuracy"), facts.pop("recall")
        facts = {
            f"recall of {rare}": None if mean is None or own is None else 2 * mean - own
        } | facts
    return [f"{name} {shown(score)}" for name, score in facts.items() if name != metric]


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
    if (leader := result.leader) and leader.threshold is not None:
        text += f"; threshold {shown(leader.threshold)}"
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
        if data.time is not None:
            return f"by {folds} {'nested ' if model.search else ''}forward folds along {data.time}"
        return f"by {'nested ' if model.search else ''}{folds}-fold cross-validation"
    if part == "test":
        return f"on {count(data.test_rows, 'test row')}"
    return f"on {count(data.train_rows, 'training row')}"
