"""The features that a model sees, as a space in which any point stands for a row that it can take.

Numbers are standardised, and 0/1 columns stay as they are, so a point between rows has fractions in
them. A model that takes categories or gaps itself gets no fractions: here each level and each gap
has a 0/1 column, and a point takes its likeliest.
"""

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.steps.impute import GAP_LEVEL
from mlcli.plots.maps.columns import commonest, sample_of
from mlcli.result.result import Result
lazy from mlcli.algorithms.reduction.pca import Pca, PcaOptions

MOST_LEVELS = 20  # of one category, that can shape a plane
MOST_TERMS, LONGEST_LABEL = 3, 80  # of an axis's label; in letters


class Space:
    """`points` are the sample's rows, centred on the training rows."""

    def __init__(self, result: Result, pipeline: Pipeline) -> None:
        assert result.schema is not None
        preparation, context = pipeline.preparation, pipeline.model.context
        self.training = training = ~sample_of(result).is_test
        self.rows = rows = preparation.apply(sample_of(result).X)
        gaps, names = np.isnan(rows), preparation.names[-1]
        self.levels = {
            column: commonest(rows[training & ~gaps[:, column], column])[:MOST_LEVELS]
            for column in np.flatnonzero(context.levels).tolist()
        }
        self.numbers = [column for column in range(len(names)) if column not in self.levels]
        self.gapped = np.flatnonzero(gaps.any(axis=0))

        # Of two columns that add up to 1, one says it all.
        twins = {names[group[0]] for group in context.one_hot if len(group) == 2}
        spelled = {feature.name: feature.levels or () for feature in result.schema.features}
        self.names = [names[column] for column in self.numbers]
        for column, values in self.levels.items():
            words = dict(enumerate([*spelled.get(names[column], ()), GAP_LEVEL]))
            self.names += [f"{names[column]}={words.get(int(at), int(at))}" for at in values]
            twins |= {self.names[-2]} if len(values) == 2 else set()
        self.names += [f"gap in {names[column]}" for column in self.gapped]

        known = np.maximum((~gaps[training]).sum(axis=0), 1)
        filled = np.where(gaps, np.nansum(rows[training], axis=0) / known, rows)
        marks = [rows[:, [column]] == values for column, values in self.levels.items()]
        table = np.hstack([filled[:, self.numbers], *marks, gaps[:, self.gapped]])
        self.mean, self.scale = table[training].mean(axis=0), table[training].std(axis=0)
        self.scale[(np.ptp(table[training], axis=0) == 0) | np.isin(table, (0, 1)).all(axis=0)] = 1
        self.reduced = any(step.outcome == "reduced" for step in preparation.steps)
        if self.reduced:
            self.scale[:] = 1  # components would otherwise all have the same spread
        if context.words:  # standardised, the rare ones would decide the plane
            self.scale[len(self.numbers) - context.words : len(self.numbers)] = 1
        self.points: Floats = (table - self.mean) / self.scale

        self.free: Bools = np.array([name not in twins for name in self.names])

    def rows_at(self, points: Floats) -> Floats:
        table: Floats = points * self.scale + self.mean
        start = len(self.numbers)
        if not self.levels and not len(self.gapped):
            return table
        rows = np.full((len(table), self.rows.shape[1]), np.nan)
        rows[:, self.numbers] = table[:, :start]
        for column, values in self.levels.items():
            if len(values):
                rows[:, column] = values[table[:, start : start + len(values)].argmax(axis=1)]
            start += len(values)
        rows[:, self.gapped] = np.where(table[:, start:] > 0.5, np.nan, rows[:, self.gapped])
        return rows

    def standard(self, weights: Floats) -> Floats:
        """The weights that give the same sum with every column standardised."""
        standard: Floats = weights * self.points[self.training].std(axis=0)
        return standard

    def formula(self, weights: Floats) -> str:
        """The leading terms of a weighted sum, as in '0.71 length − 0.52 depth + …'."""
        weights = self.standard(weights)
        order = [at for at in np.argsort(-np.abs(weights)) if abs(weights[at]) >= 0.005]
        terms: list[str] = []
        for at in order[:MOST_TERMS]:
            term = f"{'−' if weights[at] < 0 else '+'} {abs(weights[at]):.2f} {self.names[at]}"
            if terms and len(" ".join([*terms, term])) > LONGEST_LABEL:
                break
            terms.append(term if terms else term[0].strip("+") + term[2:])
        if len(order) > len(terms):
            terms[-1] += " + …"
        return " ".join(term.replace(" ", "\N{NO-BREAK SPACE}") for term in terms)


def principal_axes(points: Floats, count: int) -> tuple[Floats, list[float]]:
    """The directions in which centred points spread most, and their shares of the variance."""
    axes = Pca(PcaOptions(n_components=count)).fit(points).components_
    shares = np.square(points @ axes.T).sum(axis=0) / (np.square(points).sum() or 1.0)
    # An axis along which no row moves would magnify rounding errors.
    return axes * (shares > 1e-20)[:, None], shares.tolist()


def least_squares(A: Floats, targets: Floats) -> Floats:
    """By the smaller Gram matrix, with a trace of ridge for columns that depend on others."""
    tall = len(A) >= A.shape[1]
    gram = A.T @ A if tall else A @ A.T
    gram += 1e-10 * (gram.diagonal().max() or 1.0) * np.eye(len(gram))
    solved = np.linalg.solve(gram, A.T @ targets if tall else targets)
    return np.asarray(solved if tall else A.T @ solved, float)
