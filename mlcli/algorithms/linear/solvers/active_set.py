"""The features that a model has in use, with their covariance matrix C kept ready to solve.

It holds a square root of the inverse, a matrix W with W'W = C⁻¹. A feature that joins or leaves
changes W in O(k²) for k features, where solving afresh would take O(k³).
"""

import numpy as np

from mlcli.algorithms.linear.solvers.moments import Moments
from mlcli.core.arrays import Floats

DETERMINED = 1e-11  # a feature with no more than this share of its variance its own cannot join


class ActiveSet:
    def __init__(self, moments: Moments, ridge: float = 0.0) -> None:
        """`ridge` is added to the diagonal of C."""
        d = len(moments.x_mean)
        self.capacity = d if ridge else min(d, len(moments.joint))
        self.features: list[int] = []
        self.signs = np.zeros(0)  # of their weights
        self.free = np.ones(d, dtype=bool)  # the features that could join
        self._moments, self._ridge = moments, ridge
        self._root = np.zeros((self.capacity, self.capacity))
        self._covariances = np.empty((self.capacity, d))  # of each feature in use with all

    def line(self) -> Floats:
        """The two rows C⁻¹·(covariances with the target) and C⁻¹·signs."""
        root = self._root[: len(self.features), : len(self.features)]
        sides = self._moments.cross[0, self.features], self.signs
        return np.array([(root @ side) @ root for side in sides])

    def covariances_with(self, weights: Floats) -> list[Floats]:
        """For each row of weights, the covariance of their weighted sum with every feature."""
        return [row @ self._covariances[: len(self.features)] for row in weights]

    def newly_explained(self) -> Floats:
        """How much of each feature's variance the last to join explains, and no earlier one did."""
        k = len(self.features)
        return self.covariances_with(self._root[k - 1 : k, :k])[0] ** 2

    def own_variances(self) -> Floats:
        """Of each feature in use, the variance that the others leave unexplained: 1 / C⁻¹ⱼⱼ."""
        root = self._root[: len(self.features), : len(self.features)]
        variances: Floats = 1 / (root**2).sum(axis=0)
        return variances

    def add(self, feature: int, sign: float = 0.0) -> None:
        """One step of Gram-Schmidt. A feature that those in use determine is set aside."""
        k = len(self.features)
        self.free[feature] = False
        covariances = self._moments.covariances(feature).copy()
        covariances[feature] += self._ridge
        projections = self._root[:k, :k] @ covariances[self.features]
        own = covariances[feature] - projections @ projections
        if k < self.capacity and own > DETERMINED * covariances[feature]:
            self._root[:k, k] = 0.0
            self._root[k, : k + 1] = np.append(-projections @ self._root[:k, :k], 1) / np.sqrt(own)
            self._covariances[k] = covariances
            self.features.append(feature)
            self.signs = np.append(self.signs, sign)

    def remove(self, position: int) -> None:
        """Reflect W so that only its last row involves this feature, and drop that row."""
        last = len(self.features) - 1
        root = self._root[: last + 1, : last + 1]
        mirror = root[:, position].copy()
        mirror[last] += np.copysign(np.linalg.norm(mirror), mirror[last])
        root -= np.outer(mirror, 2 * (mirror @ root) / (mirror @ mirror))

        # The last feature takes the empty place.
        root[:, position] = root[:, last]
        self._covariances[position] = self._covariances[last]
        self.features[position], self.signs[position] = self.features[last], self.signs[last]
        self.features, self.signs = self.features[:last], self.signs[:last]
        self.free[:] = True
        self.free[self.features] = False
