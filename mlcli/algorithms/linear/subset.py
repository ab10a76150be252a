"""Subset selection: least squares on only the few features that together explain the most.

    minimise  Σ (y - b - w·x)²   with at most n_features of the weights not zero

`forward` starts with none and keeps adding the feature that lowers the error most. `backward`
starts with all and keeps dropping the one that is missed least. Both are greedy, and can miss a
pair that is only useful together. `best` tries every subset. None refits to compare: a feature is
worth its squared covariance with the residuals, over the part of its variance that is its own.

After O(n·d²) time for n rows and d features, the greedy searches take O(d³) for all sizes together.
`best` takes O(2ᵈ), so it is limited to 22 features. `backward` needs more rows than features.

More features always fit the training rows better, so an unset n_features is chosen by 5-fold
cross-validation inside the training rows, with the whole search repeated in each fold. A small
change in the rows can change the choice, and the weights of the winners are biased away from zero.
That is why no p values are given. Each level of a text column counts as one feature.

`criteria` scores the subset of each size k, with s² from the fit to all the features:

    Cp = RSS / s² - n + 2(k + 1)        BIC = n ln(RSS / n) + (k + 1) ln n

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 3.3.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, Self

import numpy as np

from mlcli.algorithms.findings import Criteria, Findings
from mlcli.algorithms.linear.restrained import Restrained
from mlcli.algorithms.linear.solvers.active_set import DETERMINED, ActiveSet
from mlcli.algorithms.linear.solvers.moments import Moments, measure
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError
from mlcli.core.options import Count, Options, about, tune

MOST_FOR_BEST = 22  # features
TIED = 1e-9  # gains this close differ only by rounding, and the first feature wins


class SubsetOptions(Options, frozen=True):
    method: Annotated[
        Literal["forward", "backward", "best"],
        about("Add features one by one, drop them one by one, or try every subset"),
        tune("forward", "backward"),
    ] = "forward"
    n_features: Annotated[
        Count | None, about("Number of features to keep (unset: chosen by cross-validation)")
    ] = None
    criteria: Annotated[bool, about("Give Mallows' Cp and the BIC of each size")] = False


class SubsetSelection(Restrained):
    """Least squares on the few features that together explain the most."""

    options: SubsetOptions
    path_options = ("n_features",)

    n_features_: int
    _training: tuple[Floats, Floats] | None = None

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Floats) -> None:
        super().fit_path(models, X, y)
        for model in models:
            model._training = (X, y) if model.options.criteria else None

    def solve(self, moments: Moments, sizes: Ints) -> Floats:
        self.require_features(moments, most := int(sizes.max()))
        search = {"forward": forward, "backward": backward, "best": best}[self.options.method]
        slopes, reached = np.zeros((most + 1, len(moments.x_mean))), 0
        for active in search(moments, most):
            slopes[len(active.features), active.features] = active.line()[0]
            reached = max(reached, len(active.features))
        return slopes[np.minimum(sizes, reached)]  # collinear features add nothing

    def candidates(self, moments: Moments) -> Ints:
        return np.arange(1, min(len(moments.x_mean), int(moments.total)) + 1)

    def findings(self) -> Findings:
        names = self.context.feature_names(self.weights_.shape[1] - 1)
        selected = [names[feature] for feature in np.flatnonzero(self.weights_[0, 1:])]
        facts = {"n_features": len(selected), "selected": selected}
        criteria = self._criteria(*self._training) if self._training else None
        return super().findings().plus(facts, criteria=criteria)

    def _criteria(self, X: Floats, y: Floats) -> Criteria:
        moments, n = measure(X, y[:, None]), len(y)
        slopes = self.solve(moments, np.append(0, self.candidates(moments)))
        sizes, firsts = np.unique(np.count_nonzero(slopes, axis=1), return_index=True)
        rss = n * moments.squared_error(moments.with_bias(slopes[firsts]))
        freedom = n - sizes[-1] - 1
        if freedom < 1 or rss[-1] <= DETERMINED * rss[0]:
            raise UserError(
                "the features fit the rows exactly, so Cp and BIC are undefined. Leave criteria "
                "unset."
            )
        cp = rss / (rss[-1] / freedom) - n + 2 * (sizes + 1)
        bic = n * np.log(rss / n) + (sizes + 1) * np.log(n)
        return Criteria(sizes.tolist(), cp.tolist(), bic.tolist())


def forward(moments: Moments, most: int) -> Iterator[ActiveSet]:
    active, own = ActiveSet(moments), moments.x_variance.copy()
    while (size := len(active.features)) < min(most, active.capacity):
        may_join = active.free & (own > DETERMINED * moments.x_variance)
        left = moments.cross[0] - active.covariances_with(active.line()[:1])[0]
        gains = np.divide(left**2, own, out=np.zeros_like(own), where=may_join)
        if gains.max() <= np.finfo(float).eps * moments.y_variance[0]:
            return
        active.add(int((gains >= (1 - TIED) * gains.max()).argmax()))
        if len(active.features) > size:
            own -= active.newly_explained()
            yield active


def backward(moments: Moments, most: int) -> Iterator[ActiveSet]:
    if moments.wide:
        raise UserError("method backward needs more rows than features. Use method=forward.")
    active = _using(moments, range(len(moments.x_mean)))
    while active.features:
        if len(active.features) <= most:
            yield active
        active.remove(int((active.line()[0] ** 2 * active.own_variances()).argmin()))


def best(moments: Moments, most: int) -> Iterator[ActiveSet]:
    d = len(moments.x_mean)
    if d > MOST_FOR_BEST:
        raise UserError(
            f"method best tries every subset, and {d:,} features have too many (the most is "
            f"{MOST_FOR_BEST}). Use method=forward, or choose fewer --features."
        )
    errors = errors_of_all_subsets(moments)
    sizes = np.bitwise_count(np.arange(len(errors)))
    for size in range(1, most + 1):
        subsets = np.flatnonzero(sizes == size)
        if np.isfinite(least := errors[subsets].min()):
            winner = subsets[(errors[subsets] <= least + TIED * abs(least)).argmax()]
            yield _using(moments, (feature for feature in range(d) if winner >> feature & 1))


def errors_of_all_subsets(moments: Moments) -> Floats:
    """Bit j of a subset's number says whether it has feature j. A collinear one errs infinitely.

    Each subset of the features so far keeps the covariances that it leaves among the later features
    and the target. The next feature doubles the subsets: it is passed over, or regressed out.
    """
    left = (moments.joint.T @ moments.joint if moments.wide else moments.joint)[None]
    for variance in moments.x_variance:
        own, shared, without = left[:, 0, 0], left[:, 0, 1:], left[:, 1:, 1:]
        independent = own > DETERMINED * variance
        slopes = shared / np.where(independent, own, np.inf)[:, None]
        including = without - shared[:, :, None] * slopes[:, None, :]
        including[~independent, -1, -1] = np.inf
        left = np.concatenate([without, including])
    return left[:, 0, 0]


def _using(moments: Moments, features: Iterable[int]) -> ActiveSet:
    active = ActiveSet(moments)
    for feature in features:
        active.add(feature)
    return active
