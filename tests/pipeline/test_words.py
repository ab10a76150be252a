"""Columns that are read as words, against scikit-learn."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import StandardScaler

import mlcli as library
from mlcli.algorithms.catalogue import MODELS
from mlcli.core.arrays import dense
from mlcli.core.documents import Documents, split_words, text_keys
from mlcli.evaluation.executor import Threads
from mlcli.evaluation.runner import run_experiment
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.steps import words
from mlcli.pipeline.steps.step import Column, Training
from tests.cli_support import mlcli
from tests.running import experiment, run_on

FIT = 200  # rows; the rest are held out
HOLD_OUT = {"test_rows": f"{FIT + 1}.."}


def messages(rows=300, classes=2):
    """Each class has a few words of its own among many shared ones."""
    random = np.random.default_rng(0)
    kinds, sizes = random.integers(classes, size=rows), random.normal(size=rows).round(3)
    texts = [
        " ".join(
            [f"Word{at % 900}," for at in random.zipf(1.2, 9)]
            + [f"sign{kind}{letter}" for letter in random.choice(list("abc"), 2)]
        )
        for kind in kinds
    ]
    price = (3 * kinds + sizes + random.normal(0, 0.3, rows)).round(3)
    return pd.DataFrame({"note": texts, "size": sizes, "price": price, "kind": kinds.astype(str)})


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = messages()
    frame.to_csv("all.csv", index=False)
    frame[["kind", "note"]].to_csv("notes.csv", index=False)
    return frame


def prepared(texts, fit, **training):
    X = text_keys(texts)[:, None]
    settings = Training(Preprocess(scale="standard"), documents=Documents(texts), **training)
    preparation, _, context = prepare(X, np.arange(fit), [Column("t", "text", 0)], settings)
    return preparation.apply(X), context.features


def reference_rows(frame, *numbers):
    vectoriser = TfidfVectorizer().fit(frame.note[:FIT])
    parts = [StandardScaler().fit(frame[[at]][:FIT]).transform(frame[[at]]) for at in numbers]
    return sparse.hstack([*parts, vectoriser.transform(frame.note)], format="csr")


def fitted(task, frame, model, **more):
    data = {"target": frame.columns[-1], "text": ["note"]}
    config = {"task": task, "data": data, "models": [model], "split": HOLD_OUT}
    return library.run(config | more, data=frame)


def test_weights_are_tfidf_of_the_training_rows_alone(table):
    texts = ["Café CAFÉ, don't a_b 42 x", "", "Привет, мир!", *table.note, "unseen words only"]
    X, names = prepared(texts, FIT)
    reference = TfidfVectorizer().fit(texts[:FIT])
    assert names == tuple(f"t: {word}" for word in reference.get_feature_names_out())
    np.testing.assert_allclose(dense(X), reference.transform(texts).toarray(), atol=1e-14)


def test_a_dense_table_is_bounded_and_keeps_the_telling_words(table, monkeypatch):
    monkeypatch.setattr(words, "MOST_DENSE_CELLS", 60 * FIT)
    X, names = prepared([*table.note, "?"], FIT, dense_words=1000, y=table.price[:FIT].to_numpy())
    assert X.shape == (301, 1 + 60)
    assert {f"t: sign{kind}{letter}" for kind in "01" for letter in "abc"} <= set(names)
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("免费领 VIP卡", ["vip", "免", "费", "领", "免费", "费领", "卡"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("무료 쿠폰", ["무료", "쿠폰"]),
    ],
)
def test_other_scripts(text, expected):
    assert list(split_words([text])) == [expected]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("model", "reference", "numbers"),
    [
        (
            {"name": "logistic", "params": {"tol": 1e-12, "C": 1}},
            LogisticRegression(tol=1e-10),
            ["size"],
        ),
        ({"name": "naive-bayes", "params": {"alpha": 0.5}}, MultinomialNB(alpha=0.5), []),
    ],
)
def test_classifiers_match(model, reference, numbers, classes):
    frame = messages(classes=classes)[["note", *numbers, "kind"]]
    X = reference_rows(frame, *numbers)
    expected = reference.fit(X[:FIT], frame.kind[:FIT]).predict_proba(X[FIT:])
    found = fitted("classify", frame, model).predict(frame[FIT:].drop(columns="kind"))
    np.testing.assert_allclose(found.iloc[:, -classes:], expected, atol=1e-4)


@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_matches(table, intercept):
    X, params = reference_rows(table, "size").toarray(), {"alpha": 0.5, "fit_intercept": intercept}
    expected = Ridge(**params).fit(X[:FIT], table.price[:FIT]).predict(X[FIT:])
    run = fitted("regress", table[["note", "size", "price"]], {"name": "ridge", "params": params})
    np.testing.assert_allclose(run.predict(table[FIT:])["predicted"], expected, atol=1e-5)


def test_the_bare_command_reads_words_and_saves_them(table):
    ended = mlcli("classify notes.csv --out run")
    assert "note: sign" in ended.out and "C=30" in ended.out + ended.err
    assert Path("run/words.png").exists()
    run = library.load("run")
    assert run.metrics["data"]["target"] == "kind"
    assert run.metrics["models"][0]["metrics"]["cv"]["f1"] > 0.98
    new = pd.DataFrame({"note": ["novel SIGN1A", "sign0b!", None]})
    assert run.predict(new)["predicted"].astype(str).tolist()[:2] == ["1", "0"]
    mlcli("plot run --plot words,histograms")
    assert "reads words" in mlcli("plot run --plot regions", code=None).err


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", [30]),
        ("-m naive-bayes -p penalty=l1", [30]),
        ("-p C=1", [1]),
        ("--sweep C=1,2", [1, 2]),
        ("--set models.0.features=size", [1]),
    ],
)
def test_words_lighten_a_penalty_that_was_left_open(flags, expected):
    result = run_on("classify", "all.csv", f"--ignore price --text note -m logistic {flags}")
    assert {at.params["C"] for at in result.models if at.name == "logistic"} == {*expected}


def test_naive_bayes_finds_a_rare_class_of_texts():
    frame = messages(2000)[["note", "kind"]]
    frame = frame[(frame.kind == "0") | (frame.index % 6 == 0)]
    X, rare = reference_rows(frame), (frame.kind[FIT:] == "1").to_numpy()
    light, laplace = (
        MultinomialNB(alpha=alpha).fit(X[:FIT], frame.kind[:FIT]).predict(X[FIT:])[rare] == "1"
        for alpha in (0.1, 1)
    )
    recall = fitted("classify", frame, "naive-bayes").metrics["models"][0]["metrics"]["test"][
        "recall"
    ]
    assert recall == pytest.approx(light.mean()) and recall > 2 * laplace.mean()


@pytest.mark.parametrize("name", ["", "Unnamed: 2"])
def test_cells_that_spilled_are_neither_target_nor_feature(table, name):
    spilled = table[["kind", "note"]].copy()
    spilled[name] = [f"more {at % 3}" * (at % 40 == 5) for at in table.index]
    spilled.to_csv("spilled.csv", index=False)
    found, clean = (run_on("classify", file) for file in ("spilled.csv", "notes.csv"))
    assert found.data.features == ["note"] and found.leader.metrics == clean.leader.metrics


def test_chinese_is_read_unasked():
    random = np.random.default_rng(0)
    shared = list("我们今天明天你他的是在有这个人大中上来去")
    rows = [
        ("".join(random.choice(shared, 10)) + ending, kind)
        for ending, kind in [("免费", "spam"), ("吃饭", "ham")] * 40
    ]
    pd.DataFrame(rows, columns=["note", "kind"]).to_csv("zh.csv", index=False)
    assert run_on("classify", "zh.csv").models[0].metrics["cv"]["accuracy"] > 0.95


def test_text_beside_other_features_waits_to_be_named():
    plain = run_on("regress", "all.csv", "-t price --ignore kind")
    assert plain.data.features == ["size"]
    assert any("--text" in note.text for note in plain.notes)
    for flags in ("--ignore kind --text note", "--features size,note", "--features 2 --text 1"):
        (model,) = run_on("regress", "all.csv", f"-t price {flags}").models
        assert model.name == "ridge" and model.metrics["cv"]["r2"] > 0.9


def test_a_test_file_and_written_rows_bring_their_own_texts(table):
    frame = table[["note", "kind"]]
    frame[:FIT].to_csv("fit.csv", index=False)
    frame[FIT:].to_csv("held.csv", index=False)
    config = {"task": "classify", "data": "fit.csv", "predict": [{"note": "a sign1c"}]}
    (model,) = run_experiment(experiment(config, "--test held.csv")).result.models
    assert model.metrics["test"]["accuracy"] > 0.98 and model.predict == ["1"]
    assert "also training rows" in mlcli("classify fit.csv --test fit.csv", code=2).err


def test_explain_shuffles_whole_texts():
    config = {"task": "classify", "data": "all.csv", "explain": True}
    found = run_experiment(experiment(config, "--ignore price --text note")).result.models[0]
    assert found.explanation.importance["note"] > 0.4 > found.explanation.importance["size"]
    assert [each.column for each in found.explanation.dependence] == ["size"]


def test_jobs_give_the_same_scores_after_pickling():
    class Pickling(Threads):
        def run(self, problem, jobs, progress):
            trials = super().run(*pickle.loads(pickle.dumps((problem, jobs))), progress)
            return pickle.loads(pickle.dumps(trials))

    asked = experiment({"task": "regress", "data": "all.csv"}, "-t price --text note")
    direct, sent = (run_experiment(asked, executor=at).result for at in (Threads(), Pickling()))
    assert direct.models[0].metrics == sent.models[0].metrics


def test_clusters_are_named_by_their_words():
    (model,) = run_on("cluster", "notes.csv", "-t kind -p n_clusters=2").models
    assert all(trait.used and trait.column.startswith("note has ") for trait in model.profile)
    assert {trait.cluster for trait in model.profile} == {0, 1}


@pytest.mark.parametrize(
    ("task", "name"),
    [
        (task, name)
        for task in ("classify", "regress", "cluster", "reduce")
        for name in MODELS[task]
    ],
)
def test_every_model_takes_words(table, task, name):
    target = "price" if task == "regress" else "kind"
    short = table.note.str.replace(r"Word\d\d+,", "", regex=True)  # few words, to be quick
    table.assign(note=short)[:60].to_csv("few.csv", index=False)
    split = "--test-size 0.2" * (task in ("classify", "regress"))
    flags = f"-t {target} --features size --text note -m {name} {split}"
    (model,) = run_on(task, "few.csv", flags).models
    assert "note: sign1a" in model.pipeline.preparation.names[-1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-t note --text note", "is the target"),
        ("--text note --ignore note", "no other role"),
        ("-t price --text kind", "no word of two"),
    ],
)
def test_refusals(flags, cause):
    task = "regress" if "price" in flags else "classify"
    assert cause in " ".join(mlcli(f"{task} all.csv {flags}", code=2).err.split())
