"""The distinct points of a table, each with a short list of its nearest neighbours."""

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._numeric.groups import distinct_rows
from lib.dissimilarity import Dissimilarities
from lib.neighbors.search import MAX_LINKS, MAX_PAIRS, Index, smallest

TILE = 256  # points measured together


class Neighborhoods:
    """The m distinct points, numbered in the order of their coordinates.

    Attributes:
        places: Which point each row of the table is, (n,).
        rows: One row of the table for each point, (m,).
        neighbors: Each point's nearest points (m, k), nearest first.
        distances: How far away those are, (m, k).
        core: Each point's core distance (m,), infinite if there are too few rows.
    """

    def __init__(self, table: Dissimilarities, min_samples: int, spare: int) -> None:
        _, self.places, copies = distinct_rows(table.keys)
        self.rows = np.empty(len(copies), np.intp)
        self.rows[self.places] = np.arange(len(table))
        self._table, self._has_boxes = table, table.metric in ("euclidean", "manhattan")
        self.distances, self.neighbors = self._nearest(min(min_samples + spare, len(self)))
        counts = copies.take(self.neighbors)
        enough = counts.cumsum(axis=1, out=counts) >= min_samples
        radii = self.distances[np.arange(len(self)), enough.argmax(axis=1)]
        self.core = np.where(enough[:, -1], radii, np.inf)
        self._columns = table.points[self.rows].T.copy() if self._has_boxes else np.empty((0, 0))

    def __len__(self) -> int:
        return len(self.rows)

    def _nearest(self, k: int) -> tuple[Floats, Ints]:
        if len(self) * k > MAX_LINKS:
            raise ValueError(
                f"{len(self):,} points with {k:,} neighbours each is past the limit of "
                f"{MAX_LINKS:,} links. Lower min_samples, or pass fewer rows."
            )
        if self._has_boxes:
            points = self._table.points[self.rows]
            return Index(points, manhattan=self._table.metric == "manhattan").nearest(points, k)
        if len(self) ** 2 > MAX_PAIRS:
            raise ValueError(
                f"{len(self):,} points is past the limit of {MAX_PAIRS:.0e} pairs for this metric. "
                "Pass a sample of the rows."
            )
        distances, neighbors = np.empty((len(self), k)), np.empty((len(self), k), np.intp)
        for block, values in self._table.blocks(self.rows, self.rows):
            distances[block], neighbors[block] = smallest(values, k)
        return distances, neighbors

    def between(self, some: Ints, others: Ints) -> Floats:
        """The dissimilarity from each of some points to each of the others."""
        return self._table.ruler(self.rows[others])(self._table.points[self.rows[some]])

    def tiles(self, points: Ints) -> list[Ints]:
        """The points in small groups, each within a small box if the metric allows."""
        if len(points) <= TILE:
            return [points]
        if self._has_boxes:
            columns = self._columns.take(points, axis=1)
            widest = columns[np.ptp(columns, axis=1).argmax()]
            points = points[widest.argpartition(len(points) // 2)]
        return self.tiles(points[: len(points) // 2]) + self.tiles(points[len(points) // 2 :])

    def box(self, points: Ints) -> Floats:
        """The lowest and highest coordinates of the points, as (2, d, 1)."""
        columns = self._columns.take(points, axis=1) if self._has_boxes else np.empty((0, 1))
        return np.array([columns.min(axis=1), columns.max(axis=1)])[..., None]

    def from_box(self, box: Floats, points: Ints) -> Floats:
        """A lower bound on the dissimilarity of each point from anything in the box."""
        if not self._has_boxes:
            return np.zeros(len(points))
        columns = self._columns.take(points, axis=1)
        return gap(box, (columns, columns))


def gap(box: Floats, others: Floats | tuple[Floats, Floats]) -> Floats:
    """The straight-line distance from a box to m others (2, d, m). Manhattan is never shorter."""
    sides = np.maximum(np.maximum(box[0] - others[1], others[0] - box[1]), 0)
    return np.sqrt(np.einsum("ij,ij->j", sides, sides))
