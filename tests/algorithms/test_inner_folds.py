"""A model that validates within its training rows keeps a subject's rows together."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LassoCV
from sklearn.model_selection import TimeSeriesSplit, cross_val_predict
from sklearn.svm import SVC

from mlcli.algorithms.model import Context
from mlcli.algorithms.splitter import Splitter
from mlcli.algorithms.svm.platt import fit_sigmoid
from tests.cli_support import mlcli
from tests.support import recipe

# Each subject's rows are nearly alike, and the features say little about another subject.
random = np.random.default_rng(0)
SUBJECTS = np.arange(40).repeat(6)
X = random.normal(size=(40, 30))[SUBJECTS] + random.normal(0, 0.01, (240, 30))
y = X[:, 0] + random.normal(size=40)[SUBJECTS]
CONTEXT = Context(splitter=Splitter(SUBJECTS))


def test_lasso_chooses_alpha_on_the_subjects_folds():
    reference = LassoCV(
        eps=1e-4, alphas=81, cv=CONTEXT.inner_folds(len(X)), tol=1e-7, max_iter=10**6
    ).fit(X, y)
    model = recipe("regress", "lasso").build(CONTEXT).fit(X, y)
    assert model.alpha_ == pytest.approx(reference.alpha_)


def test_lasso_chooses_alpha_on_folds_that_go_forward():
    context = Context(splitter=Splitter(times=np.arange(240.0), gap=7))
    reference = LassoCV(eps=1e-4, alphas=81, cv=TimeSeriesSplit(5, gap=7), tol=1e-7, max_iter=10**6)
    model = recipe("regress", "lasso").build(context).fit(X[:, :5], y)
    assert model.alpha_ == pytest.approx(reference.fit(X[:, :5], y).alpha_)


def test_platt_calibrates_each_pair_on_the_subjects_folds():
    classes = np.digitize(y, [-0.6, 0.6])
    options = {"gamma": 0.02, "tol": 1e-8}
    model = recipe("classify", "svm", probability=True, **options).build(CONTEXT).fit(X, classes)
    pair = classes != 1
    folds = Splitter(SUBJECTS[pair]).inner_folds(pair.sum(), 0, classes[pair] // 2)
    decisions = cross_val_predict(
        SVC(**options), X[pair], classes[pair], cv=folds, method="decision_function"
    )
    assert_allclose(model.sigmoids_[1], fit_sigmoid(decisions, classes[pair] == 2), atol=1e-3)


def test_a_bagged_member_is_given_the_folds_of_its_own_rows():
    base = recipe("classify", "svm", probability=True)
    bag = recipe("classify", "bagging", [base], n_estimators=2, max_samples=100).build(CONTEXT)
    for member in bag.fit(X, (y > 0).astype(np.int64)).models_:
        subjects = np.abs(member.vectors_[:, None] - X[::6]).sum(axis=2).argmin(axis=1)
        assert (member.context.splitter.groups[member.support_] == subjects).all()


@pytest.mark.parametrize("name", ["ridge", "lasso"])
def test_the_group_flag_reaches_the_choice_of_alpha_and_is_not_saved(name, tmp_path):
    header = ",".join(["site", *(f"x{column}" for column in range(30)), "y"])
    table = np.column_stack([SUBJECTS, X, y])
    np.savetxt(tmp_path / "visits.csv", table, "%.9g", ",", header=header, comments="")

    def alpha(flags):
        command = f"regress visits.csv -m {name} {flags} --no-plots --format json -o run"
        return mlcli(command, cwd=tmp_path).json["models"][0]["fitted"]["alpha"]

    assert 5 * alpha("--ignore site") < alpha("--group site")
    with np.load(tmp_path / "run" / "arrays.npz") as arrays:
        assert not any(
            array.shape == y.shape and set(array) == set(SUBJECTS) for array in arrays.values()
        )
    assert len(mlcli("predict run visits.csv", cwd=tmp_path).out.splitlines()) == 1 + len(y)
