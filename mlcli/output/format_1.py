"""Bring a run that was saved in format 1 to today's shape. It works on the unpacked JSON."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mlcli.core.notes import remark

Saved = dict[str, Any]


def from_format_1(result: Saved) -> Saved:
    for model in result["models"]:
        fitted, details = model.pop("fitted"), model.pop("details")
        model["findings"] = _findings(fitted, details)
        model["silhouettes"] = details.get("silhouette")
        if pipeline := model["pipeline"]:
            seen, names = pipeline.pop("seen"), pipeline["preparation"]["names"]
            pipeline["stages"] = [] if seen is None else [{"stage": "classes", "seen": seen}]
            names.insert(0, names[0])
    return result | {"notes": structured_notes(result["notes"])}


def structured_notes(notes: Iterable[Any]) -> list[Any]:
    """Format 1 kept only their text."""
    return [remark("", note) if isinstance(note, str) else note for note in notes]


def _findings(facts: Saved, details: Saved) -> Saved:
    """Take from `facts` whatever has a type of its own."""

    def take(**keys: str) -> Saved:
        return {name: facts.pop(key, None) for name, key in keys.items()}

    found = take(importances="importances")
    found |= {"facts": facts, "out_of_bag": details.get("oob_curve")}
    if "coefficients" in facts or "pairs" in facts:
        found["coefficients"] = _coefficients(facts)
    if facts.pop("root", None):
        root = {"root": _node(details["tree"]), "criterion": details["criterion"]}
        found["tree"] = take(depth="depth", leaves="leaves") | root
    if facts.pop("n_clusters", None) is not None:
        found["clusters"] = take(sizes="sizes") | {
            "centers": np.array(facts.pop("centers")) if "centers" in facts else None,
            "scaled_centers": details.get("centers", details.get("means")),
            "nearest": details.get("nearest", False),
        }
    if "covariances" in facts:
        shapes = {"covariances": np.array(facts.pop("covariances"))}
        shapes |= take(shares="weights", log_likelihood="log_likelihood", bic="bic")
        found["gaussians"] = shapes | {"scaled_covariances": details["covariances"]}
    if "dendrogram" in details:
        found["dendrogram"] = take(heights="heights") | details["dendrogram"]
    if "eigenvalues" in facts:
        kept = take(kept="n_components", eigenvalues="eigenvalues", loadings="loadings")
        shares = take(shares="explained_variance_ratio", cumulative="cumulative_variance_ratio")
        found["components"] = kept | shares
    if "quadratic" in details:
        found["descent"] = details | details["quadratic"] | {"weights": details["path"]}
    return found


def _coefficients(facts: Saved) -> Saved:
    if pairs := facts.pop("pairs", None):
        units = [unit | {"against": first} for first in pairs for unit in pairs[first].values()]
        return {"features": list(units[0]["coefficients"]), "lines": list(map(_line, units))}
    features = list(facts["coefficients"])
    if not isinstance(facts["intercept"], dict):
        return {"features": features, "lines": [_line(facts)]}
    terms = [facts.pop("intercept"), *facts.pop("coefficients").values()]
    by_class = facts.pop("weights")
    lines = [
        {"values": [term[at] for term in terms], "scaled": by_class[at], "towards": at}
        for at in by_class
    ]
    return {"features": features, "lines": lines}


def _line(facts: Saved) -> Saved:
    line = {key: facts.pop(key, None) for key in ("towards", "against")}
    line["values"] = [facts.pop("intercept"), *facts.pop("coefficients").values()]
    if first := facts.pop("intercept_stats", None):
        rest = zip(*(facts.pop(f"{name}s").values() for name in first), strict=True)
        line["tests"] = [first, *(dict(zip(first, test, strict=True)) for test in rest)]
    return line | {"scaled": facts.pop("weights", [])}


def _node(node: Saved) -> Saved:
    children = [_node(node[side]) for side in ("left", "right") if side in node]
    return node | {"label": node.get("class"), "children": children}
