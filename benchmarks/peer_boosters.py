"""The script that a user of a boosting library would write.

    python peer_boosters.py LIBRARY TASK TARGET SETTINGS FILE [TEST_FILE]

SETTINGS is `default`, or `equal` for 100 trees of 31 leaves at a rate of 0.1. With no test file a
quarter is held out. Text goes in as categories. It writes the predictions, and prints their R² or
accuracy at equal settings, and otherwise their error.
"""

import sys

import numpy as np
import pandas as pd

LIBRARY, TASK, TARGET, SETTINGS, *FILES = sys.argv[1:]
KIND = "Classifier" if TASK == "classify" else "Regressor"
EQUAL = {
    "LightGBM": {},
    "XGBoost": {"max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide", "learning_rate": 0.1},
    "scikit-learn": {"early_stopping": False},
}


def build(text):
    options = EQUAL[LIBRARY] if SETTINGS == "equal" else {}
    if LIBRARY == "LightGBM":
        import lightgbm

        return getattr(lightgbm, f"LGBM{KIND}")(verbose=-1, **options)
    if LIBRARY == "XGBoost":
        import xgboost

        return getattr(xgboost, f"XGB{KIND}")(enable_categorical=True, **options)
    if LIBRARY == "CatBoost":
        import catboost

        quiet = {"verbose": False, "allow_writing_files": False}
        return getattr(catboost, f"CatBoost{KIND}")(cat_features=text, **quiet)
    from sklearn import ensemble

    return getattr(ensemble, f"HistGradientBoosting{KIND}")(random_state=0, **options)


def main():
    parts = [pd.read_csv(file) for file in FILES]
    X = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
    if len(parts) > 1:
        fit, test = np.split(np.arange(len(X)), [len(parts[0])])
    else:  # the rows that mlcli and train_test_split hold out
        test, fit = np.split(np.random.RandomState(0).permutation(len(X)), [-(-len(X) // 4)])
    y = X.pop(TARGET)
    y = pd.factorize(y, sort=True)[0] if TASK == "classify" else y.to_numpy()
    text = list(X.select_dtypes(exclude=["number", "bool"]))
    for name in text:
        X[name] = X[name].fillna("") if LIBRARY == "CatBoost" else X[name].astype("category")

    model = build(text).fit(X.iloc[fit], y[fit])
    answers = (model.predict_proba if TASK == "classify" else model.predict)(X.iloc[test])
    pd.DataFrame(answers).to_csv("predictions.csv", float_format="%.7g")
    print(score(y[test], answers))


def score(y, answers):
    if TASK == "regress":
        squared = np.mean((y - answers) ** 2)
        return 1 - squared / y.var() if SETTINGS == "equal" else squared**0.5
    accuracy = np.mean(answers.argmax(axis=1) == y)
    if SETTINGS == "equal":
        return accuracy
    from sklearn.metrics import roc_auc_score

    return 1 - (accuracy if answers.shape[1] > 2 else roc_auc_score(y, answers[:, 1]))


if __name__ == "__main__":
    main()
