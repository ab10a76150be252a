import numpy as np
import pytest
from sklearn import preprocessing as reference
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from mlcli.core.errors import UserError
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.steps.step import Column, Step, Training
from mlcli.pipeline.width import check_width

TRAIN = np.arange(30)
COLOURS = ("blue", "green", "red", "white")


def columns_of(levels):
    return [
        Column(name, "category" if own else "number", at, own or ())
        for at, (name, own) in enumerate(levels.items())
    ]


def prepared(X, levels=None, *, takes=(), **options):
    """Every row, prepared by what the first 30 teach, and the context."""
    width, before = X.shape[1], X.copy()
    columns = columns_of(dict(zip("xzw", levels or (None,) * width, strict=False)))
    settings = Preprocess(**{"scale": "none"} | options)
    preparation, training, context = prepare(
        X, TRAIN, columns, Training(settings, **dict.fromkeys(takes, True))
    )
    result = preparation.apply(X)
    np.testing.assert_allclose(training, result[TRAIN], rtol=1e-12)
    np.testing.assert_array_equal(X, before)
    return result, context


@pytest.fixture
def X():
    X = np.random.default_rng(0).normal([0, 5, -20], [1, 10, 0.1], (40, 3))
    X[30:] += 100  # so that a leak would show
    return X


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, []),
        ({"scale": "standard"}, [reference.StandardScaler()]),
        ({"scale": "minmax"}, [reference.MinMaxScaler()]),
        (
            {"degree": 3, "interactions": True},
            [reference.PolynomialFeatures(3, include_bias=False)],
        ),
    ],
)
@pytest.mark.parametrize("impute", ["mean", "median"])
def test_steps_match_scikit_learn(X, impute, options, steps):
    X[[1, 5, 33], 0] = X[35, 1] = np.nan
    expected = make_pipeline(SimpleImputer(strategy=impute), *steps).fit(X[TRAIN]).transform(X)
    np.testing.assert_allclose(
        prepared(X, impute=impute, gaps="fill", **options)[0], expected, atol=1e-10
    )


def test_gaps_in_the_training_rows_are_marked(X):
    X[[1, 5, 33], 0] = X[35, 1] = np.nan
    result, context = prepared(X)
    np.testing.assert_allclose(result, SimpleImputer(add_indicator=True).fit(X[TRAIN]).transform(X))
    assert context.features == ("x", "z", "w", "x missing")


def test_a_gap_in_text_is_a_category():
    X = np.array([0, 2, np.nan] * 11)[:, None]
    result, context = prepared(X, (COLOURS,))
    np.testing.assert_array_equal(result, np.tile(np.eye(3), (11, 1)))
    assert context.features == ("x=blue", "x=red", "x=(missing)")


def test_only_skewed_columns_with_no_negative_values_are_logged(X):
    X[:, 0], X[:, 2] = np.exp(2 * X[:, 0] % 9), np.arange(40) // 28 * np.arange(40) ** 2
    logged = np.column_stack([np.log(X[:, 0]), X[:, 1], np.log1p(X[:, 2])])
    result, context = prepared(X, scale="log")
    np.testing.assert_allclose(
        result, reference.StandardScaler().fit(logged[TRAIN]).transform(logged)
    )
    assert context.features == ("log(x)", "z", "log(1 + w)")


def test_sample_scaling_and_the_way_back_to_the_users_units(X):
    result, context = prepared(X, scale="sample")
    np.testing.assert_allclose(result, (X - X[TRAIN].mean(0)) / X[TRAIN].std(0, ddof=1))
    np.testing.assert_allclose(context.in_user_units(result), X)


def test_a_constant_column_is_only_shifted_and_a_faint_one_is_scaled(X):
    X[:, 1], X[:, 2] = 0.1, 1e9 + X[:, 0] / 1000
    result = prepared(X, scale="standard")[0][TRAIN]
    assert (result[:, 1] == 0).all() and result[:, 2].std() == pytest.approx(1)


def test_principal_components(X):
    expected = make_pipeline(reference.StandardScaler(), PCA(2)).fit(X[TRAIN]).transform(X)
    result, context = prepared(X, scale="standard", reduce=2)
    np.testing.assert_allclose(result * np.sign(result[0] * expected[0]), expected, atol=1e-8)
    assert context.features == ("pc1", "pc2")


def test_powers_are_named_in_rising_order(X):
    assert prepared(X[:, :2], degree=3)[1].features == ("x", "z", "x^2", "z^2", "x^3", "z^3")


@pytest.mark.parametrize(
    ("encode", "encoder"),
    [
        ("one-hot", reference.OneHotEncoder(handle_unknown="ignore", sparse_output=False)),
        ("ordinal", reference.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)),
    ],
)
def test_categories_are_those_of_the_training_rows_and_others_are_average(encode, encoder):
    X = np.array([0, 2, 2, 3, np.nan] * 6 + [1, -1, np.nan, 3])[:, None]
    steps = make_pipeline(SimpleImputer(strategy="most_frequent"), encoder).fit(X[TRAIN])
    expected = steps.transform(X)
    expected[[30, 31]] = expected[TRAIN].mean(0)
    np.testing.assert_allclose(prepared(X, (COLOURS,), encode=encode, gaps="fill")[0], expected)


def test_with_no_target_the_rare_among_many_values_are_pooled():
    X = np.r_[np.zeros(100), np.ones(50), np.arange(2, 152)][:, None]
    columns = columns_of({"x": tuple(map(str, range(152)))})
    _, seen, context = prepare(X, np.arange(300), columns, Training(Preprocess()))
    assert context.features == ("x=0", "x=1", "x=(other)")
    assert seen.sum(0).tolist() == [100, 50, 150]


@pytest.mark.parametrize("y", [np.empty(0), np.arange(300.0)])
def test_a_hundred_values_still_get_a_column_each(y):
    X = np.arange(300.0)[:, None] % 100
    columns = columns_of({"x": tuple(map(str, range(100)))})
    _, seen, _ = prepare(X, np.arange(300), columns, Training(Preprocess(), y))
    np.testing.assert_array_equal(seen, reference.OneHotEncoder().fit_transform(X).toarray())


def test_indicators_are_neither_scaled_nor_raised_to_powers(X):
    X[:, 0] = np.arange(40) % 2
    result, context = prepared(X[:, :2], (COLOURS, None), scale="standard", degree=2)
    assert context.features == ("z", "x=blue", "x=green", "z^2")
    np.testing.assert_array_equal(result[:, 2], X[:, 0])


def test_powers_that_would_overflow_are_refused(X):
    with pytest.raises(UserError, match="too large"):
        prepared(X * 1e9, degree=20)


@pytest.mark.parametrize(
    ("rows", "features", "options", "message"),
    [
        (9, dict.fromkeys(map(str, range(30))), {"degree": 5, "interactions": True}, "324,631 col"),
        (9, {"a": COLOURS, "b": ("",) * 30_000}, {}, "30,004 columns.*Leave out 'b'"),
        (10**10, {"b": ("",) * 9000}, {}, "GiB.*encode=target"),
    ],
)
def test_blow_ups_are_refused_with_their_size(rows, features, options, message):
    with pytest.raises(UserError, match=message):
        check_width(rows, columns_of(features), Preprocess(encode="one-hot", **options))


def test_more_components_than_columns_are_refused(X):
    with pytest.raises(UserError, match="number of columns, 3"):
        prepared(X, reduce=4)


def test_a_model_that_takes_gaps_and_categories_gets_them_as_they_are(X):
    X[:, 1], X[3, 0] = np.arange(40) % 4, np.nan
    result, context = prepared(X, (None, COLOURS, None), takes=("keep_gaps", "keep_categories"))
    np.testing.assert_array_equal(result, X)
    assert context.levels == (0, 4, 0)


def test_a_step_may_see_the_target_and_treat_its_training_rows_apart(X, monkeypatch):
    class OthersMean(Step):
        total: float

        @classmethod
        def learn(cls, X, columns, training):
            return cls(training.y.sum()), columns[:1]

        def apply(self, X, *, overwrite):
            return np.full((len(X), 1), self.total / 30)

        def apply_to_training(self, X, training, *, overwrite):
            return (self.total - training.y[:, None]) / 29

    monkeypatch.setattr("mlcli.pipeline.preparation.STEPS", [OthersMean])
    training = Training(Preprocess(), np.arange(30.0))
    preparation, seen, _ = prepare(X, TRAIN, columns_of({"x": None}), training)
    assert (seen[0], seen[-1], preparation.apply(X)[0]) == (15, 14, 14.5)
