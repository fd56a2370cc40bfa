"""The steps of k-means++ and of refinement, with many centres in each matrix product.

These only choose where Lloyd's algorithm starts, so they equal the plain steps only up to
rounding, and may break ties another way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import add_blocks, map_blocks, row_blocks
from lib._base.progress import track
from lib._numeric.products import DistancesTo, Reals
from lib.kmeans.fast.nearest import BLOCK, last_true, two_lowest
from lib.kmeans.starts import plus_plus_states


class Products:
    """Weighted sums over the points `to.Y`, in the precision and the units of `to`."""

    def __init__(self, to: DistancesTo, weights: Reals) -> None:
        self.to, self.weights, self.heaviest = to, weights, float(weights.max())
        self.unit = self.heaviest / to.scale**2  # of J

    def add_up(self, count: int, work: Callable[[slice, Reals], tuple[Reals, ...]]) -> list[Any]:
        """The totals of `work(block, weights)`, over blocks that suit so many centres."""

        def part(block: slice) -> tuple[Reals, ...]:
            return work(block, (self.weights[block] / self.heaviest).astype(self.to.rows.dtype))

        n, d = self.to.Y.shape
        totals = add_blocks(part, row_blocks(n, count + d // 8, max(BLOCK, count * d)))
        return [total.astype(float, copy=False) for total in totals]


def greedy_plus_plus(X: Reals, k: int, rng: np.random.Generator, weights: Reals) -> Floats:
    """`kmeans_plus_plus` with scikit-learn's 2 + log k tries for each centre."""
    seeder = Seeder(DistancesTo(X, np.float32), weights)
    states = plus_plus_states(X, k, rng, weights, 2 + int(np.log(k)), seeder.best_candidate)
    for state in track(states, "k-means++"):
        centers = state.centers
    return centers.astype(float)


class Seeder(Products):
    """`best_candidate`, which keeps the errors to itself and so can change them in place."""

    def __init__(self, to: DistancesTo, weights: Reals) -> None:
        super().__init__(to, weights)
        self.errors = np.full(len(weights), np.inf, to.rows.dtype)

    def best_candidate(self, X: Reals, candidates: Ints, *_: Reals) -> tuple[int, Reals]:
        def outcomes(block: slice, weights: Reals) -> tuple[Reals]:
            table = self.to(X[candidates], block)
            return (np.minimum(table, self.errors[block], out=table) @ weights,)

        def record(block: slice) -> None:
            np.minimum(self.errors[block], self.to(X[[best]], block)[0], out=self.errors[block])

        best = candidates[0]
        if len(candidates) > 1:
            best = candidates[self.add_up(len(candidates), outcomes)[0].argmin()]
        map_blocks(record, row_blocks(len(X), 4 + X.shape[1] // 8, BLOCK))
        return best, self.errors


class Swaps(Products):
    """The twins of the functions in `refine.py`, for points whose distortion is about J."""

    def __init__(self, to: DistancesTo, weights: Reals, J: float) -> None:
        # Beside a spread so much larger, float32 could not see changes in J.
        self.rough = np.einsum("i,i", weights, to.rows[:, -1], dtype=float) / to.scale**2 < 1e5 * J
        super().__init__(to if self.rough else DistancesTo(to.Y), weights)

    def distances(self, centers: Floats, block: slice) -> Reals:
        to = self.to
        return to.factors(centers) @ to.rows[block].T if self.rough else to(centers, block)

    def removal_costs(self, X: Reals, centers: Floats, weights: Reals) -> Floats:
        def costs(block: slice, weights: Reals) -> tuple[Reals]:
            labels, first, second = two_lowest(self.distances(centers, block))
            return (np.bincount(labels, weights * (second - first), len(centers)),)

        return self.add_up(len(centers), costs)[0] * self.unit

    def iterate_each(
        self, X: Reals, trials: Floats, weights: Reals, errors: Floats | None = None
    ) -> tuple[Floats, Floats]:
        (t, k, d), to = trials.shape, self.to
        centers = trials.reshape(t * k, d)

        def clusters(block: slice, weights: Reals) -> tuple[Reals, Reals]:
            table = self.distances(centers, block)
            tables = table.reshape(t, k, -1)
            lowest = np.minimum.reduce(tables, axis=1)
            if errors is not None:
                np.minimum(lowest, (errors[block] * to.scale**2).astype(table.dtype), out=lowest)
            members = tables == lowest[:, None]
            if np.count_nonzero(members) > lowest.size:  # a tied point must count only once
                members = last_true(members)[:, None] == np.arange(k)[:, None]
            tables[:] = members
            return lowest @ weights, table @ (to.rows[block] * weights[:, None])

        J, sums = self.add_up(t * k, clusters)
        moves, sizes, spokes = sums[:, :d], sums[:, d : d + 1], centers - to.origin
        moves /= np.maximum(sizes * to.scale, 1e-300)
        moves -= spokes
        spokes *= to.error  # a move as small as this is mere rounding
        moves *= (np.abs(moves) > np.abs(spokes, out=spokes)) & (sizes > 0)
        saved = np.vecdot(sizes.reshape(t, k), np.vecdot(moves, moves).reshape(t, k))
        return J * self.unit - saved * self.heaviest, trials + moves.reshape(t, k, d)
