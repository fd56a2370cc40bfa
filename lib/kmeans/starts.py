"""Ways to choose the centres that Lloyd's algorithm starts from."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints, check_distinct
from lib.distance import squared_distances
from lib.kmeans.steps import TOO_FEW, update

GROUP = 4096  # rows in each group of a draw


def draw(odds: Floats, rng: np.random.Generator, size: int = 1) -> Ints:
    """Draw `size` row numbers, with replacement, each in proportion to its odds (n,).

    This is `rng.choice`, but drawing a group of rows first spares a running sum over them all.
    """
    totals = np.add.reduceat(odds, np.arange(0, len(odds), GROUP)).astype(float)
    ends = totals.cumsum()
    if ends[-1] == 0:
        raise ValueError(TOO_FEW)
    marks = rng.random(size) * ends[-1]
    groups = ends.searchsorted(marks, side="right")
    rows, shares = GROUP * groups, 1 - (ends[groups] - marks) / totals[groups]
    for group in set(groups.tolist()):
        here, running = groups == group, odds[GROUP * group :][:GROUP].cumsum(dtype=float)
        rows[here] += running.searchsorted(np.maximum(shares[here], 0) * running[-1], side="right")
    return rows


def random_points(
    X: Floats, k: int, rng: np.random.Generator, weights: Floats | None = None
) -> Floats:
    """Start from k different points of X (n, d), chosen at random. Returns (k, d)."""
    odds = np.ones(len(X)) if weights is None else weights
    centers = np.empty((k, X.shape[1]))
    for j in range(k):
        centers[j] = X[draw(odds, rng)]
        odds = odds * (centers[j] != X).any(axis=1)  # never the same place twice
    return centers


def random_partition(
    X: Floats, k: int, rng: np.random.Generator, weights: Floats | None = None
) -> Floats:
    """Deal the points of X (n, d) into k random clusters and take their means. Returns (k, d)."""
    if weights is not None:
        X, weights = X[weights > 0], weights[weights > 0]
    check_distinct(X, k, "k")
    labels = rng.permutation(len(X)) % k  # like cards, so that no cluster is empty
    return update(X, labels, k, weights)


class Seeding(NamedTuple):
    """Where k-means++ stands after choosing a centre.

    Attributes:
        centers: The centres chosen so far.
        odds: Each point's weight times its squared distance to the nearest of them, (n,).
    """

    centers: Floats
    odds: Floats

    @property
    def chances(self) -> Floats:
        """Each point's probability of being drawn next, (n,). All zero if none is left."""
        return self.odds / (self.odds.sum() or 1)


def best_candidate(
    X: Floats, candidates: Ints, errors: Floats, weights: Floats
) -> tuple[int, Floats]:
    """Which of these rows of X would lower J most as a new centre, and the errors (n,) after it."""
    outcomes = np.minimum(errors, squared_distances(X[candidates], X))  # (candidates, n)
    best = (outcomes @ weights).argmin()
    return candidates[best], outcomes[best]


def plus_plus_states(
    X: Floats,
    k: int,
    rng: np.random.Generator,
    weights: Floats | None = None,
    tries: int = 1,
    best_candidate: Callable[..., tuple[int, Floats]] = best_candidate,
) -> Iterator[Seeding]:
    """Choose k points of X (n, d) one by one, favouring those far from the ones already chosen.

    With several `tries`, draw that many candidates each time and keep the one that lowers J most.
    """
    weights = np.ones(len(X)) if weights is None else weights
    rows: list[int] = []
    errors, odds = np.broadcast_to(np.inf, len(X)), weights
    for _ in range(k):
        candidates = draw(odds, rng, tries if rows else 1)
        row, errors = best_candidate(X, candidates, errors, weights)
        rows.append(row)
        odds = weights * errors
        yield Seeding(X[rows], odds)


def kmeans_plus_plus(
    X: Floats, k: int, rng: np.random.Generator, weights: Floats | None = None, tries: int = 1
) -> Floats:
    """Start from the k points of X (n, d) that k-means++ chooses. Returns (k, d)."""
    for state in plus_plus_states(X, k, rng, weights, tries):
        centers = state.centers
    return centers
