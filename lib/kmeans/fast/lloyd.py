"""The steps of Lloyd's algorithm, made quick by remembering the iteration before.

Each takes the arguments of its plain twin, but belongs to the points that it was made for.
"""

from math import sqrt

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks
from lib._numeric.groups import cluster_means, cluster_sums
from lib._numeric.products import DistancesTo, Reals
from lib.kmeans.fast.nearest import BLOCK, nearest, table_blocks
from lib.kmeans.steps import Steps, fill_empty

CANCELLED = 1e-4  # a running total that falls to this share of itself has lost too many digits
JOIN_AND_LEAVE = np.array([[1.0], [-1.0]])


def fast_steps(bounds: "Bounds") -> Steps:
    """Steps for any number of runs on the points that these bounds watch."""
    means = RunningMeans(bounds)
    return Steps(bounds.assign, means.fill_empty, means.update, fast_distortion)


class Bounds:
    """An `assign` that looks only at the points whose label could have changed (Hamerly, 2010).

    By the triangle inequality, a move of the centres narrows a point's margin by at most the two
    largest shifts. `drift` adds these up, and each point notes the drift until which it is safe.
    """

    def __init__(self, X: Reals, start: Floats) -> None:
        self.to, self.centers, self.drift = DistancesTo(X, np.float32, start), start, 0.0
        self.labels = np.zeros(len(X), np.min_scalar_type(len(start)))
        self.safe_until = np.zeros(len(X), np.float32)

    def assign(self, X: Reals, centers: Floats) -> Ints:
        moves, self.centers = centers - self.centers, centers
        largest = sum(map(sqrt, sorted(np.vecdot(moves, moves).tolist())[-2:]))
        self.drift = (self.drift + largest * self.to.scale) * (1 + 1e-6)  # round up, never down
        unsure, factors = self.safe_until <= self.drift, self.to.factors(centers)
        labels = self.labels = self.labels.copy()
        most = 2 * np.count_nonzero(unsure) > len(X)  # then picking them out gains nothing
        rows, self.drift = (range(len(X)), 0.0) if most else (unsure.nonzero()[0], self.drift)

        def check(block: slice) -> None:
            at = block if isinstance(rows, range) else rows[block]
            labels[at], margins = nearest(self.to, centers, factors, at)
            self.safe_until[at] = margins + self.drift

        map_blocks(check, table_blocks(len(rows), X, len(centers)))
        return labels


class RunningMeans:
    """An `update` that corrects the means for the points that changed cluster."""

    def __init__(self, bounds: Bounds) -> None:
        self.assign, self.labels = bounds.assign, np.empty(0, np.intp)

    def fill_empty(self, X: Reals, labels: Ints, centers: Floats, weights: Reals) -> Ints:
        self.update(X, labels, len(centers), weights)
        return labels if self.filled else fill_empty(X, labels, centers, weights, self.assign)

    def update(self, X: Reals, labels: Ints, k: int, weights: Reals) -> Floats:
        if labels is not self.labels and not self._correct(X, labels, weights):
            self.means, self.sizes = cluster_means(X, labels, k, weights)
            self.largest, self.filled = self.sizes, self.sizes.all()
        self.labels = labels
        return self.means

    def _correct(self, X: Reals, labels: Ints, weights: Reals) -> bool:
        """Move the points that changed cluster. False if starting afresh is quicker or safer."""
        if len(self.labels) == 0 or not self.filled:
            return False
        changed, (k, d) = labels != self.labels, self.means.shape
        if 4 * np.count_nonzero(changed) > len(labels):
            return False
        moved, pull = changed.nonzero()[0], np.zeros((k, d))
        for block in row_blocks(len(moved), 2 * (d + min(k, 4 * d)), BLOCK):
            rows = moved[block]  # each joins one cluster, and with a negative weight its old one
            clusters = np.array([labels.take(rows), self.labels.take(rows)], np.intp)
            offsets = X.take(rows, axis=0) - self.means.take(clusters, axis=0)
            signed = (JOIN_AND_LEAVE * weights[rows]).ravel()
            sums, gained = cluster_sums(offsets.reshape(-1, d), clusters.ravel(), k, signed)
            pull, self.sizes = pull + sums, self.sizes + gained
        self.largest = np.maximum(self.largest, self.sizes)
        if np.count_nonzero(self.sizes <= CANCELLED * self.largest):
            return False
        before, self.means = self.means, self.means + pull / self.sizes[:, None]
        shrunk = np.vecdot(self.means, self.means) < CANCELLED**2 * np.vecdot(before, before)
        return not np.count_nonzero(shrunk)


def fast_errors(X: Reals, labels: Ints, centers: Floats) -> Floats:
    """`squared_errors`, without a temporary copy of X."""
    errors, ones = np.empty(len(X)), np.ones(X.shape[1])
    for block in row_blocks(*X.shape):
        offsets = centers.take(labels[block], axis=0)
        offsets -= X[block]
        errors[block] = np.square(offsets, out=offsets) @ ones
    return errors


def fast_distortion(X: Reals, labels: Ints, centers: Floats, weights: Reals) -> float:
    """`distortion`, without even a number for each point."""

    def part(block: slice) -> float:
        return float((weights[block] * fast_errors(X[block], labels[block], centers)).sum())

    return sum(map_blocks(part, row_blocks(*X.shape)))
