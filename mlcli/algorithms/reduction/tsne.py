"""t-SNE: a map on which each row lies beside the rows that it is nearest to.

Let row i pick a neighbour j at random, by a Gaussian just wide enough that it has `perplexity` rows
to choose from in effect. Let the rows' places y on the map pick pairs too, by a Student's t curve,
whose heavy tail lets unlike rows move far apart. Then move the places until the two agree:

    affinity    p(j|i) ∝ exp(-β_i |x_i - x_j|²),       p_ij = (p(j|i) + p(i|j)) / 2n
    on the map  w_ij = 1 / (1 + |y_i - y_j|²),         q_ij = w_ij / Z,   Z = Σ w_ij
    minimise    KL(P‖Q) = Σ p_ij log(p_ij / q_ij)
    gradient    4 Σ_j p_ij w_ij (y_i - y_j)  -  4 Σ_j w_ij² (y_i - y_j) / Z

So neighbours attract, and all rows repel. For the first 250 steps the attraction is exaggerated,
which lets clusters gather while they can still pass through each other. A new row is placed by the
same forces, on a map that stays as it is.

Only 3 × perplexity neighbours attract a row, and the repulsion is summed on a grid, so n rows take
O(n log n) time. Beyond 40,000 rows the neighbours are approximate. With three components there is
no grid, and the time is O(n²). The saved model holds the training rows.

Only nearness on the map means anything: not its axes, a cluster's size or the gaps between
clusters. A low perplexity finds clumps even in noise. A new row that is unlike any other still
lands beside some. The map is for looking at, so `preprocess.reduce` does not offer it to models.

Unlike scikit-learn, it can place new rows, lowers an unset `perplexity` to suit a small table, and
keeps the same t curve in three dimensions. Its automatic `learning_rate` has no floor and rises
once the exaggeration ends, so `max_iter` is 750, not 1,000.

Reference: van der Maaten and Hinton, Visualizing data using t-SNE, Journal of Machine Learning
Research 9, 2008.
"""

from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction, Unsupervised
from mlcli.algorithms.neighbours.approximate import nearest_others
from mlcli.algorithms.neighbours.nearest import nearest
from mlcli.algorithms.reduction.forces import Pairs, field_of, forces, student
from mlcli.algorithms.reduction.pca import Pca, PcaOptions
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.notes import warning
from mlcli.core.options import Count, Options, about
from mlcli.core.parallel import map_blocks

EXAGGERATED_STEPS = 250
MOMENTUM = 0.8
LONGEST_STEP = 5.0  # a row that is flung far off feels too little force to come back
PLACING_PERPLEXITY, PLACING_STEPS, PLACING_RATE = 5.0, 100, 0.2


class TsneOptions(Options, frozen=True):
    n_components: Annotated[int, Meta(ge=1, le=3), about("Dimensions of the map")] = 2
    perplexity: Annotated[
        Annotated[float, Meta(ge=1)] | None,
        about("Neighbours that a row has in effect (unset: 30, or at most a third of the rows)"),
    ] = None
    early_exaggeration: Annotated[
        float, Meta(ge=1, le=1e6), about("Factor on the attraction in the first 250 steps")
    ] = 12.0
    learning_rate: Annotated[
        Annotated[float, Meta(gt=0, le=1e9)] | Literal["auto"],
        about("Size of a step; auto is rows / (4 × exaggeration)"),
    ] = "auto"
    max_iter: Annotated[Count, about("Steps, of which at most a third are exaggerated")] = 750
    init: Annotated[
        Literal["pca", "random"], about("Start from the principal components, or at random")
    ] = "pca"


class Tsne(Unsupervised):
    """t-distributed stochastic neighbour embedding."""

    options: TsneOptions
    history_label = "KL divergence"

    def fit(self, X: Floats) -> Self:
        self.rows_, self.perplexity_ = X, self._perplexity(len(X))
        neighbours, distances = nearest_others(X, min(int(3 * self.perplexity_ + 1), len(X) - 1))
        pairs = joint_affinities(neighbours, affinities(distances, self.perplexity_))
        Y = self._start(X)  # (components, rows), in single precision
        early = min(EXAGGERATED_STEPS, self.options.max_iter // 3)
        costs = self._descend(Y, pairs, early, self.options.early_exaggeration)
        costs += self._descend(Y, pairs, self.options.max_iter - early, 1.0)
        self.history_ = [*costs[1:], cost_and_gradient(Y, pairs)[0]]
        self.embedding_ = np.ascontiguousarray(Y.T, np.float64)
        self._judge_ending()
        return self

    def _descend(self, Y: Array, pairs: Pairs, steps: int, exaggeration: float) -> list[float]:
        """Move Y by gradient descent with momentum. Gives the cost before each step."""
        rate = self.options.learning_rate
        if rate == "auto":
            rate = Y.shape[1] / (4 * exaggeration)
        costs, step, gains = [], np.zeros_like(Y), np.ones_like(Y)
        for _ in range(steps):
            cost, gradient = cost_and_gradient(Y, pairs, exaggeration)
            # A coordinate speeds up while it keeps going downhill, and slows when it overshoots.
            gains = np.where(step * gradient < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
            step = (MOMENTUM * step - rate * gains * gradient).clip(-LONGEST_STEP, LONGEST_STEP)
            Y += step
            Y -= Y.mean(axis=1, keepdims=True)
            costs.append(cost)
        return costs

    def predict(self, X: Floats) -> Prediction:
        """Each row minimises its own KL(p(·|i) ‖ q(·|i)), so new rows do not affect each other."""
        perplexity = min(PLACING_PERPLEXITY, self.perplexity_)
        neighbours, distances = nearest(self.rows_, X, min(int(3 * perplexity), len(self.rows_)), 2)
        p, Y = affinities(distances, perplexity), self.embedding_.T
        field = field_of(Y)

        def place(rows: slice) -> Floats:
            anchors = Y[:, neighbours[rows]]  # (components, new rows, neighbours)
            places, step = anchors[:, :, 0], np.zeros(1)
            for _ in range(PLACING_STEPS):
                gaps = places[:, :, None] - anchors
                attraction = (p[rows] * student(gaps) * gaps).sum(axis=2)
                z, repulsion = field(places)
                step = MOMENTUM * step - PLACING_RATE * 2 * (attraction - repulsion / z)
                places = places + step
            known = distances[rows, :1] == 0  # a training row already has its place
            return np.where(known, anchors[:, :, 0].T, places.T)

        return Prediction(np.concatenate(map_blocks(place, len(X))))

    def predict_training(self, X: Floats) -> Prediction:
        return Prediction(self.embedding_)

    def findings(self) -> Findings:
        return Findings({"perplexity": self.perplexity_}, divergence=self.history_[-1])

    def _perplexity(self, rows: int) -> float:
        perplexity = self.options.perplexity or min(30.0, max((rows - 1) / 3, 1.0))
        if perplexity > rows - 1:
            raise UserError(
                f"perplexity is {perplexity:g}, but each row has only {count(rows - 1, 'other')} "
                "for neighbours. Lower it, or add rows."
            )
        work = f"t-SNE of {count(rows, 'row')} at perplexity {perplexity:g}"
        need = int(100 * rows * min(3 * perplexity, rows))
        require_memory(need, work, "Lower it, or fit a sample and predict the other rows.")
        return perplexity

    def _start(self, X: Floats) -> Array:
        """So small that every row still feels every other."""
        Y = np.zeros((self.options.n_components, len(X)))
        if self.options.init == "random":
            Y = np.random.default_rng(self.context.seed).normal(size=Y.shape)
        else:
            found = min(len(Y), *X.shape)
            Y[:found] = Pca(PcaOptions(found)).fit(X).predict(X).values.T
        return (Y * (1e-4 / (Y[0].std() or 1.0))).astype(np.float32)

    def _judge_ending(self) -> None:
        """The map never quite stops spreading, so ask only that the cost has levelled off."""
        last = self.history_[-50:]
        settled = len(last) == 50 and np.ptp(last) < 0.05 * max(last[-1], 1.0)
        advice = "The map was still changing. Raise max_iter, or use learning_rate=auto."
        self.status_ = "converged" if settled else "stopped"
        self.notes_ = [] if settled else [warning("unconverged", advice)]


def affinities(distances: Floats, perplexity: float) -> Floats:
    """p(j|i) for each row's neighbours, nearest first, with an entropy of log(perplexity)."""

    def of_block(rows: slice) -> Floats:
        squares = distances[rows] ** 2 - distances[rows, :1] ** 2  # the nearest cannot underflow
        # Entropy falls as β grows, so bisect log β. The units are those of a typical neighbour.
        typical = squares[:, min(int(perplexity), squares.shape[1] - 1), None]
        typical = np.where(typical > 0, typical, squares[:, -1:])
        squares /= np.where(typical > 0, typical, 1.0)
        log_beta = np.zeros((len(squares), 1))
        for stride in 16 * 0.5 ** np.arange(24):
            energies = np.exp(log_beta) * squares
            p: Floats = np.exp(-energies)
            total = p.sum(axis=1, keepdims=True)
            entropy = np.log(total) + np.vecdot(p, energies)[:, None] / total
            log_beta += np.where(entropy > np.log(perplexity), stride, -stride)
        p /= total
        return p

    return np.concatenate(map_blocks(of_block, len(distances), 512))


def joint_affinities(neighbours: Ints, conditional: Floats) -> Pairs:
    """p_ij, for each pair in which either row is a neighbour of the other."""
    n = len(neighbours)
    rows = np.arange(n)[:, None]
    cells = np.stack([rows * n + neighbours, neighbours * n + rows])  # of an n by n matrix
    cells, which = np.unique(cells.ravel(), return_inverse=True)
    p = np.bincount(which, np.tile(conditional.ravel(), 2)) / (2 * n)
    return Pairs(cells // n, cells % n, p)


def cost_and_gradient(Y: Array, pairs: Pairs, exaggeration: float = 1.0) -> tuple[float, Array]:
    """KL(P‖Q) = Σ p log p - Σ p log w + log Z. Only the gradient is exaggerated."""
    p_log_w, attraction, Z, repulsion = forces(Y, pairs)
    cost = max(pairs.p_log_p - p_log_w + float(np.log(Z)), 0.0)
    return cost, 4 * (exaggeration * attraction - repulsion / Z)
