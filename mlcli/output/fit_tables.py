"""Tables of what a model learned. They go by the keys of `fitted`, never by a model's name."""

from collections.abc import Iterator
from typing import Any

from mlcli.experiment.result import ModelResult, Result
from mlcli.experiment.views import jsonable, preview
from mlcli.output.table import Table, shown

LONGEST_EQUATION = 10
WIDEST_PREVIEW = 100


def fit_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    fitted = jsonable(model.fitted)
    if "coefficients" in fitted:
        yield _coefficients(fitted)
    if "importances" in fitted:
        ranked = sorted(fitted["importances"].items(), key=lambda item: -item[1])
        rows = [list(item) for item in ranked]
        yield Table("importances", "Feature importance", ["feature", "importance"], rows)
    if "centers" in fitted and model.pipeline:
        yield _centres(fitted, model.pipeline.preparation.names[-1])
    if "eigenvalues" in fitted:
        yield _variance(fitted)
    if "loadings" in fitted:
        records = [
            {"feature": name} | {f"pc{number}": at for number, at in enumerate(loads, start=1)}
            for name, loads in fitted["loadings"].items()
        ]
        yield Table.of("loadings", "Loadings", records)


def preview_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    """The first rows as read, and after each step that changes them."""
    if model.pipeline is None or max(map(len, model.pipeline.preparation.names)) > WIDEST_PREVIEW:
        return
    earlier = None
    for stage, parts in preview(result, model).items():
        if parts != earlier:
            for part, records in parts.items():
                rows = f"{part}ing" if part == "train" else part
                title = f"First {rows} rows, {stage}" if len(parts) > 1 else f"First rows, {stage}"
                yield Table.of(
                    f"preview-{stage}-{part}",
                    title,
                    records,
                    brief=not result.metric and not model.fitted,
                )
        earlier = parts


def equation(result: Result, model: ModelResult) -> str | None:
    coefficients = model.fitted.get("coefficients", {})
    if not result.data or result.data.classes or not 0 < len(coefficients) <= LONGEST_EQUATION:
        return None
    terms = [
        f"{'-' if value < 0 else '+'} {shown(abs(value))} {name}"
        for name, value in jsonable(coefficients).items()
        if value
    ]
    return " ".join(
        [f"{result.data.target} = {shown(jsonable(model.fitted['intercept']))}", *terms]
    )


def fitted_line(model: ModelResult) -> str | None:
    """The single values that no table shows, such as a tree's depth."""
    facts = [
        f"{key.replace('_', ' ')} {shown(value)}"
        for key, value in (jsonable(model.fitted) | model.voronoi).items()
        if isinstance(value, str | int | float) and key not in ("intercept", "towards")
    ]
    return f"{model.label}: {', '.join(facts)}." if facts else None


def _coefficients(fitted: dict[str, Any]) -> Table:
    terms = [("(intercept)", fitted["intercept"]), *fitted["coefficients"].items()]
    if isinstance(fitted["intercept"], dict):
        rows = [[name, *by_class.values()] for name, by_class in terms]
        return Table("coefficients", "Coefficients, by class", ["term", *fitted["intercept"]], rows)
    records = [{"term": name, "coefficient": value} for name, value in terms]
    if "std_errors" in fitted:
        keys = ("std_error", "t_value", "p_value", "confidence_interval")
        for place, record in enumerate(records):
            intercept = fitted.get("intercept_stats") or {}
            error, t, p, interval = (
                fitted[f"{key}s"].get(record["term"]) if place else intercept.get(key)
                for key in keys
            )
            low, high = interval or (None, None)
            record |= {"std error": error, "t": t, "p": p, "95% low": low, "95% high": high}
    elif len(weights := fitted.get("weights", [])) == len(records) and weights != [
        value for _, value in terms
    ]:
        for record, weight in zip(records, weights, strict=True):
            record["on scaled features"] = weight
    towards = f", towards {fitted['towards']}" if "towards" in fitted else ""
    return Table.of("coefficients", f"Coefficients{towards}", records)


def _centres(fitted: dict[str, Any], features: tuple[str, ...]) -> Table:
    extras = {
        name: fitted[key]
        for name, key in (("rows", "sizes"), ("weight", "weights"))
        if key in fitted
    }
    rows = [
        [cluster, *(values[cluster] for values in extras.values()), *centre]
        for cluster, centre in enumerate(fitted["centers"])
    ]
    return Table("centers", "Cluster centres", ["cluster", *extras, *features], rows)


def _variance(fitted: dict[str, Any]) -> Table:
    rows, total = [], 0.0
    pairs = zip(fitted["eigenvalues"], fitted["explained_variance_ratio"], strict=True)
    for number, (eigenvalue, share) in enumerate(pairs, start=1):
        total += share or 0.0
        rows.append([number, eigenvalue, share, total])
    return Table("variance", "Variance", ["component", "eigenvalue", "share", "cumulative"], rows)
