"""Every metric: what it means, and which way is better."""

from typing import NamedTuple


class Metric(NamedTuple):
    summary: str
    sign: int = 1  # 1 if larger is better, -1 if smaller is
    pooled: bool = True  # `cv` scores all out-of-fold predictions at once, or else averages folds


METRICS = {
    "r2": Metric("Share of the target's variance that is explained"),
    "rmse": Metric("Root of the mean squared error, in the target's units", -1),
    "mae": Metric("Mean absolute error, in the target's units", -1),
    "accuracy": Metric("Share of rows classified rightly", pooled=False),
    "errors": Metric("Number of rows classified wrongly", -1),
    "balanced_accuracy": Metric("Mean of the classes' recalls"),
    "precision": Metric("Of the rows called positive, the share that are; or the classes' mean"),
    "recall": Metric("Of the positive rows, the share found; or the classes' mean"),
    "f1": Metric("Harmonic mean of precision and recall; or the classes' mean"),
    "auc": Metric(
        "Area under the ROC curve; or the mean of each class's against the rest", 1, False
    ),
    "silhouette": Metric("How much nearer rows are to their own cluster than to the next, -1 to 1"),
    "sse": Metric("Summed squared distance to the centres, in the units the model saw", -1),
    "ari": Metric("Adjusted Rand index: agreement of the clusters with the target's classes"),
    "bic": Metric("Bayesian information criterion, for models that have a likelihood", -1),
    "explained_variance": Metric("Share of the variance that the kept components hold"),
    "trustworthiness": Metric("How far a row's 5 nearest on a t-SNE map are truly near it, 0 to 1"),
    "kl_divergence": Metric("The cost that t-SNE minimises; compare only at one perplexity", -1),
    "reconstruction_rmse": Metric(
        "Root of the mean squared error of the rows that are mapped back, in the data's units", -1
    ),
    "threshold_accuracy": Metric(
        "Accuracy of the best cut on the first component, for two classes"
    ),
}
