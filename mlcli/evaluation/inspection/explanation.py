"""Which source columns drive a model, and how, for any kind of model.

Permutation importance shuffles one column among held-out rows, and sees how far the score falls. A
column of noise costs nothing, however often a tree has cut on it. Correlated columns cover for one
another, so each may look less important than they are together.

Partial dependence sets one column to the same value in every row, and averages the predictions.

References: Breiman, Random Forests, Machine Learning 45 (2001); Friedman, Greedy function
approximation, Annals of Statistics 29 (2001).
"""

from typing import NamedTuple

import numpy as np

from mlcli.algorithms.catalogue import identify
from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import sample_rows
from mlcli.config.plan import Analyses, Candidate
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks, parallel_map
from mlcli.evaluation.jobs import Outcome, Trial
from mlcli.evaluation.search import Searcher
from mlcli.metrics.catalogue import METRICS
from mlcli.pipeline.pipeline import Pipeline
from mlcli.result.result import Dependence, Explanation
lazy from mlcli.algorithms.ensembles.members import beliefs

OF_TREES = ("tree", "forest", "bagging", "adaboost", "boosting")
MOST_ROWS = 4000
FEWEST_ROWS = 200
CELLS_AT_ONCE = 1_000_000
LEADING_COLUMNS = 4
DEPENDENCE_ROWS, DEPENDENCE_POINTS, DEPENDENCE_LEVELS = 500, 20, 12


class Effort(NamedTuple):
    shuffles: int
    predictions: int  # at most, unless that leaves under FEWEST_ROWS


QUICK, THOROUGH = Effort(2, 60_000), Effort(5, 1_000_000)


def is_explained(analyses: Analyses, candidate: Candidate) -> bool:
    """Trees are explained unasked, since their own importances flatter noise."""
    return analyses.explains or identify(candidate.recipe.model)[1] in OF_TREES


def explain(
    searcher: Searcher,
    candidate: Candidate,
    final: Trial,
    folds: list[Trial],
    metric: str,
    seed: int,
) -> Explanation | None:
    analyses, problem = searcher.analyses, searcher.problem
    sources, effort = (
        problem.sources(candidate.features),
        THOROUGH if analyses.explanation else QUICK,
    )
    fits = [(at.pipeline, at.held) for at in (final, *folds) if at.pipeline and at.held]
    affordable = effort.predictions // (effort.shuffles * len(sources))
    if not analyses.explains and (not fits or affordable < FEWEST_ROWS // 2 or len(sources) < 2):
        return None
    assert final.pipeline and final.train
    fits = fits or [(final.pipeline, final.train)]
    share = min(max(affordable, FEWEST_ROWS), MOST_ROWS) / sum(len(held.rows) for _, held in fits)
    parts = [
        (pipeline, held.rows[sample_rows(len(held.rows), int(share * len(held.rows)) + 1)])
        for pipeline, held in fits
    ]
    falls = _falls(searcher, parts, sources, metric, effort.shuffles, seed)
    if not np.isfinite(falls).all():
        return None
    order = np.argsort(-falls.mean(axis=1), kind="stable").tolist()
    names = [problem.data.schema.features[sources[at]].name for at in order]
    means, spreads = (
        dict(zip(names, at[order].tolist(), strict=True))
        for at in (falls.mean(axis=1), falls.std(axis=1, ddof=1))
    )
    found = Explanation(
        metric, fits[0][1].part, sum(len(rows) for _, rows in parts), means, spreads
    )
    if analyses.dependence or analyses.explanation:
        ranked = (sources[at] for at in order)
        leading = [at for at in ranked if at not in problem.data.schema.text_columns][
            :LEADING_COLUMNS
        ]
        found.dependence = [_dependence(searcher, final.pipeline, column) for column in leading]
    return found


def _falls(
    searcher: Searcher,
    parts: list[tuple[Pipeline, Ints]],
    sources: tuple[int, ...],
    metric: str,
    shuffles: int,
    seed: int,
) -> Floats:
    """(columns, shuffles). Each row is predicted by the pipeline that it was held out of."""
    rows = np.concatenate([own for _, own in parts])
    X, random = searcher.problem.data.X[rows], np.random.default_rng(seed)
    starts = np.cumsum([0, *(len(own) for _, own in parts)]).tolist()

    def merits(batch: slice) -> list[float]:
        def predict(part: int) -> list[Prediction]:
            own = slice(starts[part], starts[part + 1])
            return _predict_changed(parts[part][0], X[own], columns[batch], values[batch, own])

        by_part = parallel_map(predict, range(len(parts)))
        outcomes = (
            Outcome(rows, Prediction.join(each), "cv") for each in zip(*by_part, strict=True)
        )
        return [METRICS[metric].sign * searcher.score(each, metric) for each in outcomes]

    columns = np.array([0, *np.repeat(sources, shuffles)])  # the first is left as it is
    values = np.array([X[:, 0], *(random.permutation(X[:, column]) for column in columns[1:])])
    batches = map_blocks(merits, len(columns), max(CELLS_AT_ONCE // X.size, 1))
    whole, *shuffled = (*batch for batch in batches)
    return np.array([whole - merit for merit in shuffled]).reshape(len(sources), shuffles)


def _predict_changed(
    pipeline: Pipeline, X: Floats, columns: Ints, values: Floats
) -> list[Prediction]:
    """X, with each of the columns in turn given its row of `values`.

    It takes one call, since each has a cost of its own, and repeats no row that stays the same.
    """
    turn, row = np.nonzero(values != X[:, columns].T)
    asked = X[np.concatenate([np.arange(len(X)), row])]
    changed = np.arange(len(X), len(asked))
    asked[changed, columns[turn]] = values[turn, row]
    places = np.tile(np.arange(len(X)), (len(columns), 1))
    places[turn, row] = changed
    return list(map(pipeline.predict(asked).take, places))


def _dependence(searcher: Searcher, pipeline: Pipeline, column: int) -> Dependence:
    problem, schema = searcher.problem, searcher.problem.data.schema
    feature, known = schema.features[column], problem.data.X[problem.train, column]
    values, counts = np.unique(known[~np.isnan(known)], return_counts=True)
    if feature.levels:
        values = np.sort(values[np.argsort(-counts, kind="stable")[:DEPENDENCE_LEVELS]])
    elif len(values) > DEPENDENCE_POINTS:
        low, high = np.nanquantile(known, [0.05, 0.95])
        low, high = (low, high) if low < high else (values[0], values[-1])
        values = np.linspace(low, high, DEPENDENCE_POINTS)
        if feature.date and high - low > 7 * DEPENDENCE_POINTS:  # or weekdays would make a saw
            values = low + (values - low) // 7 * 7
    X = problem.data.X[problem.train[sample_rows(len(problem.train), DEPENDENCE_ROWS)]]
    settings = np.repeat(values[:, None], len(X), axis=1)
    predictions = _predict_changed(pipeline, X, np.full(len(values), column), settings)

    of = f"predicted {schema.target}"
    if not problem.classifying:
        curves = {str(schema.target): [float(each.values.mean()) for each in predictions]}
    else:
        of = (
            "share called"
            if any(each.probabilities is None for each in predictions)
            else "probability"
        )
        means = [beliefs(each, len(schema.classes)).mean(axis=0) for each in predictions]
        wanted = range(len(schema.classes)) if problem.positive is None else [problem.positive]
        curves = {schema.classes[at]: [float(mean[at]) for mean in means] for at in wanted}
    labels = [feature.levels[int(value)] for value in values] if feature.levels else []
    return Dependence(feature.name, values.tolist(), labels, of, curves)
