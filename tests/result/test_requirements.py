import random
from contextlib import suppress

import pytest

from mlcli.core.errors import UserError
from mlcli.result.requirements import NotComputed, parse_requirement
from tests.running import plan, run, run_on

RESULTS = {
    "cv": {"accuracy": 0.1 + 0.2, "errors": 3, "auc": None},
    "fitted": {"weights": {"island=Dream": -1.5, "x^2": 2.0}, "centers": [[1, 2], [3, 4]]},
    "history": [9.0, 4.0, 1e-5],
    "predict": ["01", "a, b", "null", "+"],
    "models": [{"label": "svm C=0.1", "tied": True}],
}


def holds(text):
    requirement = parse_requirement(text)
    return requirement.is_met_by(requirement.actual([RESULTS]))


@pytest.mark.parametrize(
    ("path", "met", "unmet"),
    [
        ("cv.accuracy", "= 0.3", "= 0.3001"),
        ("cv.accuracy", "<= .3", "> 0.3"),
        ("cv.errors", ">=3", "<3"),
        ("cv.errors", "== 3.0", "= null"),
        ("cv.errors", "= 1..3", "= 3.1 .. 9"),
        ("cv.errors", "= 4 +- 1", "= 4 +/- 0.9"),
        ("cv.auc", "= null", ">= 0"),
        ('fitted.weights["island=Dream"]', "= -2..-1", "= 1.5 ± 0.1"),
        ("fitted.weights.x^2", "> 1", "> 2"),
        ("fitted.weights", "= [-1.4, 2] +- 0.1", "= [-1.5]"),
        ("fitted.centers[1][0]", "= 3", "= 1"),
        ("history[-1]", "< 1e-4", "= 0"),
        ("history[:2]", "= [9, 3..5]", "= [4, 9]"),
        ("predict[0]", "= 01", "= 1"),
        ("predict[1:]", '= ["a, b", null, +]', "= [a, b, null]"),
        ("models['svm C=0.1'].tied", "= true", "= false"),
    ],
)
def test_each_form_can_pass_and_can_fail(path, met, unmet):
    assert holds(f"{path} {met}") and not holds(f"{path} {unmet}")


@pytest.mark.parametrize(
    "text",
    ["", "cv.errors", "cv.errors != 1", "cv.errors => 1", "0 < cv.errors < 9", "cv.errors < 1e999",
     "cv.errors = 5..1", "cv.errors = 0..1e999", "cv.errors = 1 +- -1", "cv.errors = 1 +- 1e999",
     "cv.errors > 1 or 1", "cv.errors < 90%", "__import__('os') = 1"],
)  # fmt: skip
def test_malformed_requirements_are_refused(text):
    with pytest.raises(UserError, match="cannot read"):
        parse_requirement(text)


@pytest.mark.parametrize(
    "text",
    ["cv.r2 = null", "history[3] > 0", "history > 0", "history[7:] = []", "cv.errors[0] = 3",
     "cv.errors = [3]", "cv.errors = three", "predict[0] > 0",
     "predict[0] = 01 +- 1", "cv.auc.x = null"],
)  # fmt: skip
def test_what_is_not_there_is_an_error(text):
    with pytest.raises(NotComputed):
        holds(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test.accuracy > 0", "no test rows"),
        ("cv.acuracy > 0", "Did you mean 'accuracy'"),
        ("cv.r2 > 0", "unknown metric"),
        ("accuracy > 0", "say which"),
        ("fited.depth > 0", "Did you mean 'fitted'"),
    ],
)
def test_wrong_names_are_refused_before_any_fit(text, message):
    with pytest.raises(UserError, match=message):
        plan({"task": "classify", "data": "iris", "require": [text]})


def test_what_this_run_did_not_compute_never_passes():
    texts = ["history = []", "predict = []", "elbow = null", "fitted.eigenvalues = null",
             "train.accuracy_sd = null", "search.best.accuracy > 0", "values = null"]  # fmt: skip
    result = run({"task": "classify", "data": "iris", "models": ["tree"], "require": texts})
    assert [(each.met, bool(each.error)) for each in result.requirements] == [(False, True)] * 7


def test_a_models_own_requirements_and_the_best_models():
    models = [{"name": "tree", "sweep": {"max_depth": [1, 3]}, "require": "cv.accuracy > 0.9"}]
    result = run({"task": "classify", "data": "iris", "models": models}, "--require rank=1")
    verdicts = [(each.model[-1], each.met) for each in result.requirements]
    assert verdicts == [("1", False), ("3", True), ("3", True)]


def test_a_diverged_model_fails_its_requirements_and_is_no_typo():
    texts = ("cv.r2 > -1e9", "cv.r2 = null", "fitted.intercept > 0", "status = diverged")
    flags = "-m gradient-descent -p learning_rate=50" + "".join(
        f" --require '{text}'" for text in texts
    )
    verdicts = run_on("regress", "housing", flags).requirements
    assert [(each.met, each.error) for each in verdicts] == [(False, None)] * 3 + [(True, None)]


def test_an_infinite_value_meets_no_number():
    function = {"name": "majority-error", "at": [1e200]}
    result = run({"task": "plot", "function": function, "require": ['values[0]["n=3"] = 1']})
    assert not result.requirements[0].met


def test_mangled_requirements_raise_only_known_errors():
    draw, judged = random.Random(0), 0
    scraps = [*"[].:\"'=<>+-, e019\n٣", "+-", "..", "null", "cv", "history", "[0]", "1e999"]
    texts = ["cv.errors = 1..3", "history[:2] = [9, 4] +- 1", 'fitted.weights["x^2"] >= 2']
    for _ in range(3000):
        text = draw.choice(texts)
        at = draw.randrange(len(text))
        with suppress(UserError, NotComputed):
            judged += holds(text[:at] + draw.choice(scraps) + text[at + draw.randint(0, 3) :]) in (
                True,
                False,
            )
    assert judged > 50
