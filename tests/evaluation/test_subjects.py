from pathlib import Path

import numpy as np
import pytest

from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from tests.running import run_on, write_table


def visits(file, column, subjects=range(40)):
    """Five near copies of each subject, whose class has nothing to do with the features."""
    random = np.random.default_rng(0)
    subject = np.repeat(subjects, 5)
    X = random.normal(size=(100, 3))[subject] + random.normal(0, 0.01, (len(subject), 3))
    return write_table(file, X, subject % 2, **{column: subject.tolist()})


def accuracy(result):
    return result.models[0].metrics["cv"]["accuracy"]


@pytest.mark.parametrize("column", ["patient_id", "Customer ID", "id", "subject"])
@pytest.mark.parametrize("flags", ["", "--ignore 4", "--features x1,x2,x3"])
def test_subjects_are_kept_together_unasked(column, flags):
    result = run_on("classify", visits("d.csv", column), f"-m knn {flags}")
    assert accuracy(result) == accuracy(run_on("classify", "d.csv", "-m knn --group 4")) < 0.7
    assert result.data.ignored == {column: "group"}
    assert result.schema.identifiers == (column,)


@pytest.mark.parametrize(
    ("column", "subjects", "flags"),
    [
        ("customer", 40, "--categorical customer"),
        ("customer", 40, "--features x1,customer"),
        ("customer", 6, ""),
        ("store_id", 40, ""),
    ],
)
def test_kinds_stay_features(column, subjects, flags):
    result = run_on("classify", visits("d.csv", column, range(subjects)), flags)
    assert column in result.data.features


def test_a_test_file_may_not_share_the_subjects_of_a_group():
    visits("d.csv", "ward")
    visits("new.csv", "ward", range(40, 50))
    visits("shared.csv", "ward", range(38, 50))
    assert run_on("classify", "d.csv", "--group ward --test new.csv").data.test_rows == 50
    with pytest.raises(UserError, match=r"shares 2 subjects in 'ward'.*'38', '39'"):
        run_on("classify", "d.csv", "--group ward --test shared.csv")


def test_shared_subjects_that_were_guessed_or_cannot_be_checked_are_noted():
    visits("d.csv", "client")
    for column, note in (("client", "shares 2 subjects"), ("other", "has no 'client'")):
        visits("t.csv", column, range(38, 50))
        assert note in " ".join(texts(run_on("classify", "d.csv", "--test t.csv").notes))


def test_prepare_splits_by_subject_too():
    result = run_on("prepare", visits("d.csv", "patient"), "--test-size 0.33")
    assert result.data.test_rows == 14 * 5


def test_copied_rows_cannot_make_noise_predictable():
    X = np.random.default_rng(0).normal(size=(60, 2)).round(3)
    write_table("d.csv", np.tile(X, (3, 1)), np.arange(180) % 2)
    result = run_on("classify", "d.csv", "-m tree")
    assert accuracy(result) < 0.7 and "120 rows are exact copies" in " ".join(texts(result.notes))


def messages(*repeated):
    """Random words, with classes that have nothing to do with them."""
    words = np.random.default_rng(0).integers(0, 900, (80, 8))
    originals = [" ".join(f"w{word}" for word in row) for row in words]
    lines = [f"{text},{at % 2}" for at, text in enumerate(originals)]
    lines += [line for each in repeated for line in (lines if each is None else [each])]
    Path("d.csv").write_text("\n".join(["message,spam", *lines]), encoding="utf-8")
    return run_on("classify", "d.csv", "--text message")


def test_copied_messages_cannot_make_noise_predictable():
    result = messages(None, None)
    assert accuracy(result) < 0.7 and "160 rows are exact copies" in " ".join(texts(result.notes))


def test_short_and_blank_messages_repeat_by_chance():
    assert "copies" not in " ".join(texts(messages(*["ok thanks,0", ",1"] * 20).notes))


@pytest.mark.parametrize("related", [False, True])
def test_rows_that_repeat_by_chance_are_not_copies(related):
    random = np.random.default_rng(0)
    x = random.integers(0, 30, 2000)
    X = np.column_stack([x, x**2 if related else random.integers(0, 30, 2000)])
    write_table("d.csv", X, random.integers(0, 2, 2000) if related else x > 15)
    assert "copies" not in " ".join(texts(run_on("classify", "d.csv").notes))
