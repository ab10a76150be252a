"""The peer script's figures: the same kinds as mlcli draws, made the usual way."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

SAMPLE = 2000


def save(name):
    plt.title(name)
    plt.savefig(f"{name}.png", dpi=120, bbox_inches="tight")
    plt.close()


def sample(table):
    return table.sample(min(SAMPLE, len(table)), random_state=0)


def classifier(model, X, y, rows):
    from sklearn.decomposition import PCA
    from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    shown = sample(X)
    plane = make_pipeline(StandardScaler(), PCA(2))
    points = plane.fit_transform(shown)
    across, up = np.meshgrid(*(np.linspace(axis.min(), axis.max(), 200) for axis in points.T))
    grid = plane.inverse_transform(np.column_stack([across.ravel(), up.ravel()]))
    regions = model.classes_.searchsorted(model.predict(pd.DataFrame(grid, columns=X.columns)))
    plt.contourf(across, up, regions.reshape(across.shape), alpha=0.3)
    for label in model.classes_:
        plt.scatter(*points[y[shown.index] == label].T, label=label)
    plt.legend()
    save("regions")

    ConfusionMatrixDisplay.from_predictions(rows["actual"], rows["predicted"])
    save("confusion")

    for label in model.classes_:
        is_label, chance = rows["actual"] == label, rows[f"p_{label}"]
        RocCurveDisplay.from_predictions(is_label, chance, name=str(label), ax=plt.gca())
    save("roc")


def regressor(model, X, y, rows):
    from sklearn.metrics import PredictionErrorDisplay

    for name, kind in (("fit", "actual_vs_predicted"), ("residuals", "residual_vs_predicted")):
        PredictionErrorDisplay.from_predictions(rows["actual"], rows["predicted"], kind=kind)
        save(name)


def clusters(X, labels, models):
    from sklearn.decomposition import PCA

    plt.scatter(*PCA(2).fit_transform(X).T, c=labels)
    save("clusters")
    plt.plot([model.n_clusters for model in models], [model.inertia_ for model in models], "o-")
    save("elbow")


def embedding(points, classes, model):
    for label in classes.unique():
        plt.scatter(*points[classes == label].T, label=label)
    plt.legend()
    save("embedding")
    plt.bar(range(model.n_components_), model.explained_variance_ratio_)
    save("variance")


def overview(table, target):
    numbers = table.drop(columns=target)
    colours = table[target].astype("category").cat.codes
    pd.plotting.scatter_matrix(numbers, c=colours)
    save("pairs")
    numbers.hist()
    save("histograms")
    plt.colorbar(plt.imshow(numbers.corr()))
    save("correlations")
