"""Neighbours in many dimensions: a rough matrix product shortlists, and exact distances decide."""

from functools import cached_property

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import row_blocks
from lib._numeric.products import DistancesTo, Reals, squared_norms

GATHER_COST = 30  # a pair measured by itself costs as much as this many in a matrix product


class Screen:
    """Points (n, d) prepared for finding those near some queries."""

    def __init__(self, points: Floats):
        self.points, self._whole = points, _are_whole(points)
        self._rough = DistancesTo(points, np.float32)

    @cached_property
    def _exact(self) -> DistancesTo:
        return DistancesTo(self.points)

    def candidates(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        """Distances (m, w) and rows (m, w) of points that include each query's k nearest.

        Any that tie with the last of those are there too. Spare places are infinitely far.
        """
        to = self._rough
        with np.errstate(over="ignore"):
            factors = to.factors(queries)
        lengths = factors[:, -2:-1].astype(float)
        if lengths.max() > 1e30:  # a query so far out would overflow single precision
            return _whole_table(self._exact(queries))
        rough = factors @ to.rows.T
        bound = _bound(rough, k)
        slack = to.slack(bound, lengths)
        near = rough <= (bound + 2 * slack).astype(np.float32)[:, None]  # both sides may be off

        # Flags and one-hot columns tie by the hundred, but their squares can simply be rounded.
        whole = self._whole and _are_whole(queries) and slack.max() < to.scale**2 / 4
        if np.count_nonzero(near) * GATHER_COST > near.size:
            return _whole_table(self._rounded(rough) if whole else self._exact(queries))
        pairs = np.flatnonzero(near)
        squares = self._rounded(rough.take(pairs)) if whole else self._measure(queries, pairs)
        return _padded(pairs, squares, near.shape)

    def _rounded(self, rough: Reals) -> Floats:
        return np.abs(np.rint(rough / self._rough.scale**2), dtype=float)

    def _measure(self, queries: Floats, pairs: Ints) -> Floats:
        """The squared distances at some flat positions of the (m, n) table."""
        asking, found = np.divmod(pairs, len(self.points))
        squares = np.empty(len(pairs))
        for block in row_blocks(len(pairs), queries.shape[1], 2**15):
            gaps = self.points.take(found[block], axis=0)
            gaps -= queries.take(asking[block], axis=0)
            squares[block] = squared_norms(gaps)
        return squares


def _are_whole(X: Floats) -> bool:
    return all((X[rows] == np.rint(X[rows])).all() for rows in row_blocks(*X.shape))


def _bound(table: Reals, k: int) -> Reals:
    """At least the k-th smallest of each row: the k-th smallest of some groups' minima."""
    m, n = table.shape
    groups = min(n, max(16 * k, 256))
    minima = table[:, : n - n % groups].reshape(m, -1, groups).min(axis=1)
    return np.partition(minima, k - 1, axis=1)[:, k - 1]


def _whole_table(squares: Floats) -> tuple[Floats, Ints]:
    rows = np.broadcast_to(np.arange(squares.shape[1]), squares.shape)
    return np.sqrt(squares, out=squares), rows


def _padded(pairs: Ints, squares: Floats, shape: tuple[int, ...]) -> tuple[Floats, Ints]:
    """Distances and rows (m, w), from the squares at some flat positions of an (m, n) table."""
    m, n = shape
    counts = np.diff(np.searchsorted(pairs, n * np.arange(m + 1)))
    filled = np.arange(counts.max()) < counts[:, None]
    distances, rows = np.full(filled.shape, np.inf), np.zeros(filled.shape, dtype=np.intp)
    distances[filled], rows[filled] = np.sqrt(squares), pairs % n
    return distances, rows
