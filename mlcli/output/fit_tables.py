"""Tables of what a model learned. They go by its findings, never by its name."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from mlcli.algorithms.findings import Clusters, Coefficients, Components, Gaussians, Influence
from mlcli.data.dataset import Feature
from mlcli.output.headline import is_scored
from mlcli.output.score_tables import PART_NAMES, as_written
from mlcli.output.table import Table, shown, shown_p
from mlcli.result.document import jsonable, preview
from mlcli.result.result import Dependence, Explanation, ModelResult, Result, Trait

LONGEST_EQUATION = 10
WIDEST_PREVIEW = 100
SHOWN_ELSEWHERE = ("intercept", "towards", "r2", "n_clusters", "n_components")


def fit_tables(result: Result, model: ModelResult) -> Iterator[Table]:
    found = model.findings
    features = model.pipeline.preparation.names[-1] if model.pipeline else ()
    if found.blend:
        rows = [list(item) for item in sorted(found.blend.items(), key=lambda item: -item[1])]
        yield Table("blend", "Members of the blend", ["member", "weight"], rows)
    if model.explanation:
        yield from _explanation(model.explanation, result)
    if linear := found.coefficients:
        if not linear.by_pair:
            yield _coefficients(linear) if len(linear.lines) == 1 else _by_class(linear)
        if len(linear.lines) > 1:
            yield _weights(linear)
        if vif := linear.lines[0].vif:
            rows = [list(item) for item in zip(linear.features, vif[1:], strict=True)]
            yield Table("vif", "Variance inflation factors", ["term", "VIF"], rows, brief=False)
    if found.influence:
        yield _influence(found.influence)
    if scores := found.criteria:
        rows = [list(row) for row in zip(scores.sizes, scores.cp, scores.bic, strict=True)]
        yield Table("criteria", "Cp and BIC by size", ["features", "Cp", "BIC"], rows, brief=False)
    if found.importances:
        rows = [list(item) for item in sorted(found.importances.items(), key=lambda item: -item[1])]
        yield Table(
            "importances",
            "Share of the fall in impurity",
            ["feature", "importance"],
            rows,
            brief=not model.explanation,
        )
    if found.clusters and found.clusters.centers is not None:
        yield _centres(found.clusters, found.gaussians, features)
    if model.profile:
        yield _profile(model.profile)
    if model.cross_table and result.data:
        header = [f"cluster \\ {result.data.target}", *result.data.classes]
        rows = [[cluster, *counts] for cluster, counts in model.cross_table.items()]
        yield Table("cross-table", "Rows by cluster and class", header, rows)
    if found.gaussians:
        yield _covariances(found.gaussians.covariances.tolist(), features)
    if model.least_likely and found.clusters:
        rows = [[each.row, each.log_density] for each in model.least_likely]
        alone = len(found.clusters.sizes) == 1  # one Gaussian is fitted to find anomalies
        yield Table("least-likely", "Least likely rows", ["row", "log density"], rows, alone)
    if found.components:
        yield _variance(found.components)
        if found.components.loadings:
            yield _loadings(found.components.loadings)


def preview_tables(result: Result, model: ModelResult | None) -> Iterator[Table]:
    """The first rows as read, and after each step that changes them."""
    if model is None or model.pipeline is None:
        return
    if max(map(len, model.pipeline.preparation.names)) > WIDEST_PREVIEW:
        return
    earlier = None
    for stage, parts in preview(result, model).items():
        for part, records in parts.items() if parts != earlier else ():
            rows = PART_NAMES[part] if "test" in parts else "rows"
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
    linear = model.findings.coefficients
    if not result.data or result.data.classes or not linear or linear.features[LONGEST_EQUATION:]:
        return None
    intercept, *slopes = jsonable(linear.lines[0].values)
    terms = [
        f" {'-' if value < 0 else '+'} {shown(abs(value))} {name}"
        for name, value in zip(linear.features, slopes, strict=True)
        if value
    ]
    target = model.pipeline.target_name(str(result.data.target)) if model.pipeline else ""
    whose = f"{model.label}: " if len(result.models) > 1 else ""
    return f"{whose}{target} = {shown(intercept)}{''.join(terms)}"


def fitted_line(model: ModelResult) -> str | None:
    """The single values that no table shows, such as a tree's depth."""
    values = (
        jsonable(model.fitted)
        | {f"voronoi {key}": at for key, at in model.voronoi.items()}
        | {"elbow at k =": model.elbow}
    )
    facts = [
        f"{key.replace('_', ' ')} {(shown_p if key.endswith('p_value') else shown)(value)}"
        for key, value in values.items()
        if isinstance(value, str | int | float) and key not in SHOWN_ELSEWHERE
    ]
    return f"Fit of {model.label}: {', '.join(facts)}." if facts else None


def _explanation(found: Explanation, result: Result) -> Iterator[Table]:
    rows = [[name, fall, found.importance_sd[name]] for name, fall in found.importance.items()]
    title = f"Loss of {found.metric} when a column is shuffled, on {PART_NAMES[found.part]}"
    yield Table("importance", title, ["column", "importance", "sd"], rows)
    features = {each.name: each for each in result.schema.features} if result.schema else {}
    if parts := [(at.column, _dependence(at, features[at.column])) for at in found.dependence]:
        yield Table.joined("column", parts)


def _dependence(found: Dependence, feature: Feature) -> Table:
    points = zip(found.values, *found.curves.values(), strict=True)
    rows = [[as_written(feature, value), *means] for value, *means in points]
    title = f"Partial dependence: {found.of}"
    return Table("dependence", title, ["value", *found.curves], rows, brief=False)


def _coefficients(linear: Coefficients) -> Table:
    (line,) = linear.lines
    terms = zip(["(intercept)", *linear.features], jsonable(line.values), strict=True)
    records = [{"term": name, "coefficient": value} for name, value in terms]
    for record, test in zip(records, line.tests, strict=False):
        low, high = test.confidence_interval or (None, None)
        record |= {"std error": test.std_error, line.statistic: test.t_value, "p": test.p_value}
        record |= {"95% low": low, "95% high": high}
    for record, error in zip(records, line.bootstrap_errors, strict=False):
        record["bootstrap error"] = error
    for record, ratio in zip(records, line.odds_ratios, strict=False):
        record["odds ratio"] = ratio
    if line.scaled != line.values and not line.tests:
        for record, weight in zip(records, line.scaled, strict=False):
            record["on scaled features"] = weight
    towards = "" if line.towards is None else f", towards {line.towards}"
    table = Table.of("coefficients", f"Coefficients{towards}", records)
    sizes = [test.t_value or 0.0 for test in line.tests] or line.scaled
    table.interest, table.by_interest = [math.inf, *map(abs, sizes[1:])], True
    table.p_heading = "p"
    return table


def _influence(found: Influence) -> Table:
    columns = map(jsonable, (found.leverage, found.studentised, found.cooks_distance))
    rows = [[at, *row] for at, row in enumerate(zip(*columns, strict=True), start=1)]
    header = ["training row", "leverage", "studentised residual", "Cook's distance"]
    interest = [row[3] or 0.0 for row in rows]
    return Table(
        "influence", "Influence", header, rows, brief=False, interest=interest, by_interest=True
    )


def _by_class(linear: Coefficients) -> Table:
    terms = zip(["(intercept)", *linear.features], *(at.values for at in linear.lines), strict=True)
    header = ["term", *(str(line.towards) for line in linear.lines)]
    sizes = list(map(_largest, zip(*(line.scaled for line in linear.lines), strict=True)))
    rows, interest = jsonable(list(terms)), [math.inf, *sizes[1:]]
    return Table(
        "coefficients", "Coefficients by class", header, rows, interest=interest, by_interest=True
    )


def _weights(linear: Coefficients) -> Table:
    terms = zip(["(bias)", *linear.features], *(line.scaled for line in linear.lines), strict=True)
    units = [f"{at.towards}" + f" against {at.against}" * linear.by_pair for at in linear.lines]
    title = "Weights on the features as the model saw them"
    return Table("weights", title, ["term", *units], jsonable(list(terms)), brief=False)


def _centres(clusters: Clusters, gaussians: Gaussians | None, features: tuple[str, ...]) -> Table:
    extras = {"rows": clusters.sizes} | ({"weight": gaussians.shares} if gaussians else {})
    rows = [
        [cluster, *(values[cluster] for values in extras.values()), *centre]
        for cluster, centre in enumerate(jsonable(clusters.centers))
    ]
    return Table("centers", "Cluster centres", ["cluster", *extras, *features], rows)


def _profile(traits: list[Trait]) -> Table:
    rows = [
        [
            at.cluster,
            (at.column if at.value is None else f"share of {at.column}={at.value}")
            + " (not used)" * (not at.used),
            "high" if at.gap > 0 else "low",
            at.mean,
            at.overall,
        ]
        for at in traits
    ]
    header = ["cluster", "column", "is", "mean", "in all rows"]
    return Table("profile", "What sets each cluster apart", header, rows)


def _covariances(matrices: list[list[list[float]]], features: tuple[str, ...]) -> Table:
    rows = [
        [cluster, feature, *row]
        for cluster, matrix in enumerate(matrices)
        for feature, row in zip(features, matrix, strict=True)
    ]
    return Table("covariances", "Covariances", ["cluster", "feature", *features], rows, brief=False)


def _variance(found: Components) -> Table:
    parts = zip(found.eigenvalues, found.shares, accumulate(found.shares), strict=True)
    rows = [[number, *part] for number, part in enumerate(parts, start=1)]
    return Table("variance", "Variance", ["component", "eigenvalue", "share", "cumulative"], rows)


def _loadings(by_feature: dict[str, list[float]]) -> Table:
    components = len(next(iter(by_feature.values())))
    header = ["feature", *(f"pc{number + 1}" for number in range(components))]
    rows = [[name, *loadings] for name, loadings in by_feature.items()]
    interest = [_largest(row[1:3]) for row in rows]
    return Table("loadings", "Loadings", header, rows, interest=interest)


def _largest(values: Any) -> float:
    return float(max(abs(value or 0.0) for value in values))
