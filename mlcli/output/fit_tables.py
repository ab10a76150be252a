"""Tables of what a model learned. They go by the keys of `fitted`, never by a model's name."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from mlcli.output.headline import COUNTED, is_scored
from mlcli.output.table import Table, shown
from mlcli.result.document import jsonable, preview
from mlcli.result.result import ModelResult, Result

LONGEST_EQUATION = 10
WIDEST_PREVIEW = 100
INFERENCE = ("std_error", "t_value", "p_value", "confidence_interval")
SHOWN_ELSEWHERE = ("intercept", "towards", "r2", *COUNTED)

Fitted = dict[str, Any]


def fit_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    fitted = jsonable(model.fitted)
    if "coefficients" in fitted:
        yield _coefficients(fitted)
        if isinstance(fitted.get("weights"), dict):
            yield _weights(fitted["weights"], fitted["coefficients"])
    if "pairs" in fitted:
        pairs = {
            f"{second} against {first}": pair
            for first, rivals in fitted["pairs"].items()
            for second, pair in rivals.items()
        }
        features = next(iter(pairs.values()))["coefficients"]
        yield _weights({name: pair["weights"] for name, pair in pairs.items()}, features)
    if "importances" in fitted:
        ranked = sorted(fitted["importances"].items(), key=lambda item: -item[1])
        rows = [list(item) for item in ranked]
        yield Table("importances", "Feature importance", ["feature", "importance"], rows)
    if "centers" in fitted and model.pipeline:
        yield _centres(fitted, model.pipeline.preparation.names[-1])
    if "covariances" in fitted and model.pipeline:
        yield _covariances(fitted["covariances"], model.pipeline.preparation.names[-1])
    if "eigenvalues" in fitted:
        yield _variance(fitted)
    if "loadings" in fitted:
        yield _loadings(fitted["loadings"])


def preview_tables(result: Result, model: ModelResult | None) -> Iterator[Table]:
    """The first rows as read, and after each step that changes them."""
    if model is None or model.pipeline is None:
        return
    if max(map(len, model.pipeline.preparation.names)) > WIDEST_PREVIEW:
        return
    earlier = None
    for stage, parts in preview(result, model).items():
        for part, records in parts.items() if parts != earlier else ():
            rows = (
                {"train": "training rows", "test": "test rows"}[part] if "test" in parts else "rows"
            )
            brief = part == "train" and not is_scored(result)
            yield Table.of("preview", f"First {rows}, {stage}", _whole_as_int(records), brief)
        earlier = parts


def _whole_as_int(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Counts and 0/1 columns read better without decimals."""

    def is_whole(value: Any) -> bool:
        return isinstance(value, float) and value.is_integer() and abs(value) < 1e10

    whole = {
        name
        for name in records[0]
        if all(record[name] is None or is_whole(record[name]) for record in records)
    }
    return [
        {name: int(at) if name in whole and at is not None else at for name, at in record.items()}
        for record in records
    ]


def equation(result: Result, model: ModelResult) -> str | None:
    coefficients = model.fitted.get("coefficients", {})
    if not result.data or result.data.classes or not 0 < len(coefficients) <= LONGEST_EQUATION:
        return None
    terms = [
        f" {'-' if value < 0 else '+'} {shown(abs(value))} {name}"
        for name, value in jsonable(coefficients).items()
        if value
    ]
    whose = f"{model.label}: " if len(result.models) > 1 else ""
    intercept = shown(jsonable(model.fitted["intercept"]))
    return f"{whose}{result.data.target} = {intercept}{''.join(terms)}"


def fitted_line(model: ModelResult) -> str | None:
    """The single values that no table shows, such as a tree's depth."""
    values = (
        jsonable(model.fitted)
        | {f"voronoi {key}": at for key, at in model.voronoi.items()}
        | {"elbow at k =": model.elbow}
    )
    facts = [
        f"{key.replace('_', ' ')} {shown(value)}"
        for key, value in values.items()
        if isinstance(value, str | int | float) and key not in SHOWN_ELSEWHERE
    ]
    return f"Fit of {model.label}: {', '.join(facts)}." if facts else None


def _coefficients(fitted: Fitted) -> Table:
    terms = [("(intercept)", fitted["intercept"]), *fitted["coefficients"].items()]
    weights = fitted.get("weights", [])  # on the features as the model saw them
    if isinstance(fitted["intercept"], dict):
        rows = [[name, *by_class.values()] for name, by_class in terms]
        table = Table("coefficients", "Coefficients by class", ["term", *fitted["intercept"]], rows)
        sizes = [_largest(across) for across in zip(*weights.values(), strict=True)]
    else:
        records = [{"term": name, "coefficient": value} for name, value in terms]
        if "std_errors" in fitted:
            records = [
                own | _inference(fitted, own["term"], at == 0) for at, own in enumerate(records)
            ]
        elif weights and weights != [value for _, value in terms]:
            for record, weight in zip(records, weights, strict=True):
                record["on scaled features"] = weight
        towards = f", towards {fitted['towards']}" if "towards" in fitted else ""
        table = Table.of("coefficients", f"Coefficients{towards}", records)
        sizes = [_largest([size]) for size in weights or [record.get("t") for record in records]]
    table.interest = [math.inf, *sizes[1:]]
    return table


def _weights(by_unit: dict[str, list[float]], features: Iterable[str]) -> Table:
    rows = [list(row) for row in zip(["(bias)", *features], *by_unit.values(), strict=True)]
    title = "Weights on the features as the model saw them"
    return Table("weights", title, ["term", *by_unit], rows, brief=False)


def _inference(fitted: Fitted, term: str, is_intercept: bool) -> dict[str, float | None]:
    of_intercept = fitted.get("intercept_stats") or {}
    error, t, p, interval = (
        of_intercept.get(key) if is_intercept else fitted[f"{key}s"].get(term) for key in INFERENCE
    )
    low, high = interval or (None, None)
    return {"std error": error, "t": t, "p": p, "95% low": low, "95% high": high}


def _centres(fitted: Fitted, features: tuple[str, ...]) -> Table:
    headings = {"sizes": "rows", "weights": "weight"}
    extras = {heading: fitted[key] for key, heading in headings.items() if key in fitted}
    rows = [
        [cluster, *(values[cluster] for values in extras.values()), *centre]
        for cluster, centre in enumerate(fitted["centers"])
    ]
    return Table("centers", "Cluster centres", ["cluster", *extras, *features], rows)


def _covariances(matrices: list[list[list[float]]], features: tuple[str, ...]) -> Table:
    rows = [
        [cluster, feature, *row]
        for cluster, matrix in enumerate(matrices)
        for feature, row in zip(features, matrix, strict=True)
    ]
    return Table("covariances", "Covariances", ["cluster", "feature", *features], rows, brief=False)


def _variance(fitted: Fitted) -> Table:
    rows, total = [], 0.0
    pairs = zip(fitted["eigenvalues"], fitted["explained_variance_ratio"], strict=True)
    for number, (eigenvalue, share) in enumerate(pairs, start=1):
        total += share or 0.0
        rows.append([number, eigenvalue, share, total])
    return Table("variance", "Variance", ["component", "eigenvalue", "share", "cumulative"], rows)


def _loadings(by_feature: dict[str, list[float | None]]) -> Table:
    components = len(next(iter(by_feature.values())))
    header = ["feature", *(f"pc{number + 1}" for number in range(components))]
    rows = [[name, *loadings] for name, loadings in by_feature.items()]
    return Table(
        "loadings", "Loadings", header, rows, interest=[_largest(row[1:3]) for row in rows]
    )


def _largest(values: Any) -> float:
    return float(max(abs(value or 0.0) for value in values))
