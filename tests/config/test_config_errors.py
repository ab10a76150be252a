import random
from contextlib import suppress

import pytest

from mlcli.core.errors import UserError
from tests.running import experiment, plan

HEAD = "task: classify\ndata: iris\n"
FULL = """\
task: classify
seed: 3
data:
  source: iris
  features: [petal_length, petal_width]
split: {test_size: 0.3, stratify: false}
preprocess: {scale: standard, degree: 2}
cv: {folds: 3, shuffle: no}
models:
  - name: tree
    label: small
    params: {max_depth: 3, class_weight: {setosa: 2}}
    require: [test.errors = 0..2]
  - name: svm
    grid: [{C: [1e-1, 1], gamma: [scale, 0.1]}, {kernel: linear}]
  - {name: voting, members: [small, svm], sweep: {svm.C: 1..2}}
  - {name: bagging, base: {name: knn, params: {k: 3}}}
predict: [{petal_length: 4.9, petal_width: 1.6}]
require: ['fitted.importances["a b"] = 0.5 +- 0.1']
variants: {one: {seed: 4}}
"""


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("modles: [svm]", "line 3: unknown key 'modles'. Did you mean 'models'"),
        ("seed: 1\nseed: 2", "line 4: 'seed' is given twice"),
        ("split:\n  test_size: 0.2\n  test-size: 0.3", "line 5: 'test-size' is given twice"),
        ("target: species", "line 3: 'target' belongs under 'data'"),
        ("seed: -1", "line 3: seed must be a whole number from 0"),
        ("seed:", "line 3: seed must be .* not empty"),
        ("seed: 2024-13-45", "line 3: seed must be"),
        ("seed: [1]", "line 3: seed must be .* not a list"),
        ("split:\n  test_size: 30", "line 4: test_size must be a number above 0 and below 1"),
        ("split: {test_size: 0.3, test: a.csv}", "line 3: give only one of a test file"),
        ('split: {test: "C:\\temp\\new.csv"}', "line 3: .*single quotes"),
        ("split: {test: ~no-such-user/a.csv}", "line 3: .*home folder"),
        ("cv: 1", "line 3: cross-validation needs 2 folds"),
        ("preprocess: {scale: standart}", "line 3: .*Did you mean 'standard'"),
        ("metric: acuracy", "line 3: .*Did you mean 'accuracy'"),
        ("models:\n- knn\n- forrest", "line 5: .*Did you mean 'forest'"),
        ("models: [ridge]", "line 3: .*mlcli regress"),
        ("models:\n- name: svm\n  params: {gama: 1}", "line 5: .*Did you mean 'gamma'"),
        ("models:\n- name: svm\n  params: {C: inf}", "line 5: C must be a number above 0"),
        ("models:\n- name: svm\n  params: {scale: none}", "line 5: .*under 'preprocess'"),
        ("models:\n- name: svm\n  grid:\n    C:\n    - 1\n    - 0", "line 8: C must be"),
        ("models:\n- name: svm\n  grid: {C: []}", "line 5: C has no values"),
        ("models:\n- name: knn\n  grid: {k: [1, 9..3]}", "line 5: the range 9..3 is empty"),
        ("models:\n- name: knn\n  params: {k: 1, n_neighbors: 2}", "line 5: .*twice, also as 'k'"),
        ("models:\n- name: knn\n  sweep: {k: [1, 2]}\n  grid: {k: [3, 4]}", "line 6: .*twice"),
        ("models:\n- {name: svm, base: tree}", "line 4: svm takes no 'base'"),
        ("models:\n- {name: bagging, base: {name: tree, repeats: 2}}", "line 4: a nested model"),
        ("models:\n- {name: svm, label: a}\n- {name: knn, label: a}", "both labelled 'a'"),
        ("seed: &a 1\nrepeats: *a", "line 4: aliases"),
        ("cv:\n\tfolds: 3", "line 4: .*indent with spaces"),
        ("seed:\xa01\ncv: 3", "line 3 has a non-breaking"),
        ("require: [history[-1] < 1]", "line 3: .*in quotes"),
        ("description: a: b", "line 3: .*in quotes"),
        ('description: "\\ud800"', "no character"),
        ("description: \x00", "line 3: .*control character"),
        ("---\nseed: 1", "line 4: a second document"),
    ],
)
def test_a_mistake_is_named_with_its_line(lines, message):
    with pytest.raises(UserError, match=message):
        plan(HEAD + lines)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *(
            (f"-m svm {flag} gama=1", "Did you mean 'gamma'")
            for flag in ("-p", "--grid", "--sweep")
        ),
        ("-m svm -p C=-1", "--param: C must be a number above 0, not '-1'"),
        ("-m svm --grid C=1,x", "--grid: C must be a number above 0, not 'x'"),
        ("-m svm --sweep C=", "--sweep: C has no values"),
        ("-m svm -m knn -p svm.k=3", "--param: unknown option 'k'"),
        ("-p degree=2", "--param: 'degree' belongs under 'preprocess'"),
        ("--set cv.fold=3", "--set: unknown key 'fold'. Did you mean 'folds'"),
        ("--set seed=1.5", "--set: seed must be a whole number"),
        ("--set seed.x=1", "--set: seed must be .* not a map"),
        ("--set task=cluster", "cannot change the task"),
        ("-m svm --set models.svn.label=a", "--set: unknown model 'svn'. Did you mean 'svm'"),
        ("-m svm --set models.0.params.gama=1", "--set: .*Did you mean 'gamma'"),
        ("--grid C=1,2 --cv 0", "a grid needs cross-validation"),
    ],
)
def test_a_mistake_is_named_with_its_flag(flags, message):
    with pytest.raises(UserError, match=message):
        plan(HEAD, flags)


def doubling_votes(levels):
    votes = (f"- {{name: voting, label: v{n + 1}, members: [v{n}, v{n}]}}" for n in range(levels))
    return "\n".join(["models:", "- {name: knn, label: v0}", *votes])


TOO_MUCH = {
    "one grid": ("models: [{name: svm, grid: {C: 1..2000, gamma: 1..2000}}]", "4,000,000 comb"),
    "many grids": ("models: [{name: svm, grid: [" + "{C: 1..9000}," * 500 + "]}]", "4,500,000"),
    "many models": ("models: [" + "{name: svm, grid: {C: 1..9000}}," * 200 + "]", "18,000"),
    "a swept grid": ("models: [{name: svm, grid: {C: 1..400}, sweep: {gamma: 1..400}}]", "160,000"),
    "a long sweep": ("models: [{name: svm, sweep: {C: 1..501}}]", "501 models"),
    "an endless grid": (
        "models: [{grid: {" + "".join(f"k{n}: 1..{10**14}," for n in range(400)) + "}}]",
        r"about 10\^5600",
    ),
    "brackets": ("seed: " + "[" * 900, "levels deep"),
    "bases": ("models: [" + "{name: bagging, base: " * 20 + "tree" + "}" * 20 + "]", "3 deep"),
    "references": (doubling_votes(60), "more than 100 models"),
    "variants": ("variants: {" + "".join(f"v{n}: {{}}," for n in range(101)) + "}", "100 variants"),
    "bytes": ("#" * 1_000_001, "over 1 MB"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_refused_before_it_is_made(case):
    lines, message = TOO_MUCH[case]
    with pytest.raises(UserError, match=message):
        plan(HEAD + lines)


def test_scalars_are_read_by_the_type_of_their_key():
    read = experiment(
        HEAD
        + "seed: 010\npositive: no\nname: 1.10\ndescription:\n"
        + "split: {test_size: 1e-1, stratify: off}"
    )
    assert (read.seed, read.positive, read.name, read.description) == (10, "no", "1.10", None)
    assert (read.split.test_size, read.split.stratify) == (0.1, False)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_configs_raise_only_user_errors(seed):
    assert len(plan(FULL).entries) == 5
    draw = random.Random(seed)
    scraps = [*"[]{}:,-'\"#&*!|>?%\\ \n\t.0é\x00", "null", "..", "1e999", "all", "base", "{}", "[]"]
    scraps += FULL.replace(",", " ").split()
    for _ in range(60):
        text = FULL
        for _ in range(draw.randint(1, 2)):
            at = draw.randrange(len(text))
            text = text[:at] + draw.choice(scraps) + text[at + draw.choice([0, 1, 5]) :]
        with suppress(UserError):
            plan(text)
