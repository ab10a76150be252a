"""How figures name the metrics."""

SPELLED = {"r2": "R²", "f1": "F1"} | {
    name: name.upper() for name in ("rmse", "mae", "auc", "sse", "ari", "bic")
}
SHARES = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc")


def metric_name(metric: str) -> str:
    return SPELLED.get(metric, metric.replace("_", " "))
