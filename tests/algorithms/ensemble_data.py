"""Problems on which trees and their ensembles are tested."""

import numpy as np
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

from mlcli.algorithms.model import Context
from mlcli.data.sources.bundled import CirclesOptions, MoonsOptions, SpiralOptions
from mlcli.data.sources.generators import GENERATORS


def mixed_features(rows, seed=0):
    """Real, integer and 0/1 columns, all exact in scikit-learn's single precision."""
    random = np.random.default_rng(seed)
    real = (random.normal(size=(rows, 4)) * 1024).round() / 1024
    return np.column_stack([real, random.integers(-3, 4, rows), random.random(rows) < 0.2])


def noisy_values(rows):
    X = mixed_features(rows)
    signal = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 4] / 2 + 2 * X[:, 5]
    return X, signal + np.random.default_rng(1).normal(size=rows)


def noisy_classes(rows, classes=2):
    X, values = noisy_values(rows)
    return X, np.digitize(values, np.quantile(values, np.linspace(0, 0.9, classes + 1)[1:-1]))


def split(X, y, test_size, seed, standardise=True):
    X, X_test, y, y_test = train_test_split(X, y, test_size=test_size, random_state=seed)
    mean, sd = (X.mean(axis=0), X.std(axis=0)) if standardise else (0, 1)
    return np.ascontiguousarray((X - mean) / sd), y, (X_test - mean) / sd, y_test


def petals(standardise=True):
    X, y = load_iris(return_X_y=True)
    return split(X[:, 2:], y, 0.3, 0, standardise)


def two_wines():
    X, y = load_wine(return_X_y=True)
    return split(X[y > 0][:, [0, 10]], y[y > 0] - 1, 0.4, 1)


def two_irises():
    X, y = load_iris(return_X_y=True)
    return split(X[50:, 1:3], y[50:] - 1, 0.5, 1)


def generated(name, **options):
    spec = {"moons": MoonsOptions, "circles": CirclesOptions, "spiral": SpiralOptions}[name]
    return split(*GENERATORS[name](spec(**options)), 0.3, 1)


def scored(model, X, y, X_test, y_test, seed=0):
    """The test rows' errors and AUC, for a two-class recipe."""
    mean, sd = X.mean(axis=0), X.std(axis=0)
    model = model.build(Context(seed, ("x1", "x2"), ("0", "1"))).train((X - mean) / sd, y)
    said = model.predict((X_test - mean) / sd)
    values, scores = said.values, said.scores
    return (values != y_test).sum(), roc_auc_score(y_test, scores[:, 1])


def validated(model, X, y, seed=0):
    """The mean accuracy and AUC over ten unshuffled folds."""
    folds = []
    for train, test in StratifiedKFold(10).split(X, y):
        errors, auc = scored(model, X[train], y[train], X[test], y[test], seed)
        folds.append((1 - errors / len(test), auc))
    return np.mean(folds, axis=0)
