"""Finding neighbours without an n-by-n matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks
from lib._base.progress import track
from lib.neighbors.screen import Screen
from lib.neighbors.voting import TIE

TREE_DIMENSIONS = 8  # beyond this, a k-d tree visits most of its leaves
MAX_PAIRS = 10**11  # minutes of work, where no tree helps
MAX_LINKS = 3 * 10**7  # about 2 GB


class Links(NamedTuple):
    """Neighbours, as four flat arrays with one entry per link. A query's are together.

    Attributes:
        queries: The query's row.
        points: The neighbour's row.
        distances: How far apart they are.
        shares: 1, or a fraction where points tie for the last places.
    """

    queries: Ints
    points: Ints
    distances: Floats
    shares: Floats

    def radii(self) -> Floats:
        """The distance from each query to its last neighbour."""
        starts = np.flatnonzero(np.r_[True, self.queries[1:] != self.queries[:-1]])
        radii = np.empty(len(starts))
        radii[self.queries[starts]] = np.maximum.reduceat(self.distances, starts)
        return radii


class Index:
    """Points (n, d) prepared for exact search by Euclidean or Manhattan distance.

    Each point may stand for several `copies` (n,) of itself.
    """

    def __init__(self, points: Floats, copies: Ints | None = None, manhattan: bool = False):
        self.points, self.manhattan = points, manhattan
        self.copies = np.ones(len(points), dtype=np.intp) if copies is None else copies
        self._tree = self._screen = None
        if points.shape[1] <= TREE_DIMENSIONS:
            from scipy.spatial import KDTree

            self._tree = KDTree(points, leafsize=16, balanced_tree=False)
        elif not manhattan:
            self._screen = Screen(points)

    def nearest(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        """Distances (m, k) and rows (m, k) of each query's k nearest points, nearest first."""
        found = [
            self._closest(*self._candidates(queries[b], k), k) for b in self.blocks(queries, k)
        ]
        return _stacked(found)

    def links(self, queries: Floats, k: int) -> Links:
        """Link each query to its k nearest points, and to any that tie with the last of them."""
        _check_links(len(queries) * min(k, len(self.points)))
        parts: list[Links] = []
        for block in self.blocks(queries, k):
            parts += self._links(queries, np.arange(block.start, block.stop), k, reach=k + 1)
            _check_links(sum(len(part.points) for part in parts))
        return Links(*map(np.concatenate, zip(*parts, strict=True)))

    def links_within(self, k: int) -> Links:
        """Link each of the points to the k nearest other rows, its own copies among them."""
        links = self.links(self.points, k + 1)
        keep = (links.queries != links.points) | (self.copies > 1).take(links.points)
        return Links(*(column[keep] for column in links))

    def blocks(self, queries: Floats, k: int) -> Iterator[slice]:
        """Slices of the queries, each small in memory. Refuses a search of many minutes."""
        m, (n, d) = len(queries), self.points.shape
        if self._tree is not None:
            return track(row_blocks(m, max(k, 16), 2**19), "Finding neighbours")
        if m * n > MAX_PAIRS:
            raise ValueError(
                f"{m:,} queries among {n:,} points in {d} dimensions is past the limit of "
                f"{MAX_PAIRS:,} pairs. Reduce the points to {TREE_DIMENSIONS} dimensions with "
                "lib.PCA, take a sample, or use an approximate index such as faiss."
            )
        return track(row_blocks(m, n, min(128 * n, 2**23)), "Finding neighbours")

    def _candidates(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        """Distances and rows (m, w) of at least the k nearest. Only a tree leaves out ties."""
        if self._screen is not None:
            return self._screen.candidates(queries, k)
        if (tree := self._tree) is not None:
            # Not SciPy's own `workers`: after Ctrl+C they write on into arrays that were freed.
            places, p = range(1, k + 1), 1 if self.manhattan else 2
            blocks = row_blocks(len(queries), 1, 512)
            return _stacked(map_blocks(lambda b: tree.query(queries[b], places, p=p), blocks))
        from scipy.spatial.distance import cdist

        blocks = row_blocks(len(self.points), len(queries))
        table = np.hstack(map_blocks(lambda b: cdist(queries, self.points[b], "cityblock"), blocks))
        return table, np.broadcast_to(np.arange(len(self.points)), table.shape)

    def _links(self, queries: Floats, rows: Ints, k: int, reach: int) -> list[Links]:
        """Look at the `reach` nearest points, and further wherever a tie may run past them."""
        n = len(self.points)
        distances, points = self._candidates(queries[rows], min(reach, n))
        closest, which = self._closest(distances, points, min(k, n))
        last = (self.copies[which].cumsum(axis=1) >= k).argmax(axis=1)
        radius = closest[np.arange(len(rows)), last]
        near = distances <= radius[:, None] * (1 + TIE)
        cut_short = near[:, -1] & (self._tree is not None and reach < n)
        near[cut_short] = False

        # `share_places`, for links instead of a table. All that are inside are among the closest.
        inner = radius[:, None] * (1 - TIE)
        taken = (self.copies[which] * (closest < inner)).sum(axis=1)
        counts = np.count_nonzero(near, axis=1)
        i, points, distances = np.arange(len(rows)).repeat(counts), points[near], distances[near]
        tied = np.bincount(i, self.copies.take(points), len(rows)) - taken
        shares = ((k - taken) / np.maximum(tied, 1)).repeat(counts)
        shares[distances < inner.repeat(counts)] = 1
        parts = [Links(rows.repeat(counts), points, distances, shares)]
        for block in row_blocks(cut_short.sum(), 2 * reach, 2**19):
            parts += self._links(queries, rows[cut_short][block], k, 2 * reach)
        return parts

    def _closest(self, distances: Floats, rows: Ints, k: int) -> tuple[Floats, Ints]:
        """The nearest k of some candidates (m, w), in order."""
        if self._tree is not None:
            return distances[:, :k], rows[:, :k]
        closest, places = smallest(distances, k)
        return closest, np.take_along_axis(rows, places, axis=1)


def smallest(table: Floats, k: int) -> tuple[Floats, Ints]:
    """The k smallest entries (m, k) in each row of a table, in order, and their columns."""
    each, best = np.arange(len(table))[:, None], table.argpartition(k - 1, axis=1)[:, :k]
    best = best[each, table[each, best].argsort(axis=1)]
    return table[each, best], best


def _stacked(found: list[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    return np.vstack([part[0] for part in found]), np.vstack([part[1] for part in found])


def _check_links(count: int) -> None:
    if count > MAX_LINKS:
        raise ValueError(
            f"With ties, these points have {count:,} neighbours or more in all, past the limit of "
            f"{MAX_LINKS:,} links. Lower n_neighbors, or pass fewer rows."
        )
