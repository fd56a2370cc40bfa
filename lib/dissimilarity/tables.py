"""From a table and a metric to dissimilarities, a block of rows at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from lib._base.arrays import Floats, Ints, as_new_points, as_points, check_choice
from lib._base.blocks import row_blocks
from lib._base.frames import column_names
from lib._base.progress import track
from lib._numeric.products import DistancesTo
from lib.dissimilarity import measures
from lib.dissimilarity.measures import Measure, directions, shapes
from lib.dissimilarity.mixed import MixedColumns, gower

Metric = str | Measure
Selection = slice | Ints | list[int]
Ruler = Callable[[Floats], Floats]  # from some rows (n, d) to their dissimilarities (n, m)

ALL = slice(None)
MAX_PAIRWISE = 2000  # four million calls of a Python function
NAMES = (
    *("euclidean", "squared_euclidean", "manhattan", "cosine", "correlation", "jaccard"),
    *("gower", "precomputed"),
)
SYNONYMS = {"sqeuclidean": "squared_euclidean", "cityblock": "manhattan"}  # SciPy's names


class Dissimilarities:
    """The (n, n) table of dissimilarities between the rows of X, measured only when asked for.

    Euclidean, cosine and correlation values are right to about ten digits, and are exactly zero
    for identical rows.

    Attributes:
        metric: The metric's name, or the caller's own function.
        points: The rows (n, d) as the metric takes them: of length 1 for the cosine, coded for
            Gower, and the table itself if it was precomputed.
    """

    def __init__(self, X: Any, metric: Metric) -> None:
        self.metric, self._names = _as_metric(metric), column_names(X)
        self._mixed = MixedColumns(X) if self.metric == "gower" else None
        self.points = self._mixed(X) if self._mixed else self._prepare(as_points(X))
        if self.metric == "precomputed":
            _check_square(self.points)
        elif callable(self.metric) and len(self) > MAX_PAIRWISE:
            raise ValueError(
                f"X has {len(self):,} rows, past the limit of {MAX_PAIRWISE:,} for a function "
                "that is called on each pair. Take a sample, or name a metric."
            )

    def __len__(self) -> int:
        return len(self.points)

    def between(self, rows: Selection = ALL, columns: Selection = ALL) -> Floats:
        """Part of the table, or by default all of it, as a new array."""
        table = np.empty((len(np.arange(len(self))[rows]), len(np.arange(len(self))[columns])))
        for block, values in self.blocks(rows, columns):
            table[block] = values
        return table

    def blocks(
        self, rows: Selection = ALL, columns: Selection = ALL
    ) -> Iterator[tuple[slice, Floats]]:
        """Yield `between(rows, columns)` in strips: which of the rows, and their values."""
        measure, chosen = self.ruler(columns), np.arange(len(self))[rows]
        # Many numbers a row make a matrix product, which is quick only on a tall enough strip.
        height = 1 if self.metric in ("gower", "precomputed") else min(self.points.shape[1], 256)
        strips = row_blocks(len(chosen), len(self), max(2**17, height * len(self)))
        for block in track(strips, "Measuring"):
            yield block, measure(self.points[chosen[block]])

    def from_new(self, X: Any, columns: Selection = ALL, model: str = "the model") -> Floats:
        """From new rows to some of these. If precomputed, X is the table from them to all."""
        if self._mixed:
            return self.ruler(columns)(self._mixed(X))
        points = as_new_points(X, self.points.shape[1], self._names, model=model)
        return self.ruler(columns)(self._prepare(points))

    def ruler(self, columns: Selection = ALL) -> Ruler:
        """A function from any rows of `points` to their dissimilarities from the chosen ones."""
        if self.metric == "precomputed":
            return lambda rows: rows[:, columns].copy()
        Y = self.points[columns]
        if self._mixed:
            return partial(gower, Y=Y, categorical=self._mixed.categorical)
        if callable(self.metric):
            return partial(_each_pair, self.metric, Y.copy())
        if self.metric == "jaccard":
            return partial(_jaccard, Y, Y.sum(axis=1))
        if self.metric == "manhattan":
            from scipy.spatial.distance import cdist

            return partial(cdist, XB=Y, metric="cityblock")
        squared = DistancesTo(Y)
        if self.metric == "euclidean":
            return lambda rows: np.sqrt(values := squared(rows), out=values)
        # Between vectors of length 1, one minus the cosine is half the squared distance.
        return squared if self.metric == "squared_euclidean" else lambda rows: squared(rows) / 2

    @property
    def keys(self) -> Floats:
        """Numbers (n, d) by which to sort rows and tell them apart. If precomputed, positions."""
        if self.metric == "precomputed":
            return np.arange(len(self), dtype=float)[:, None]
        return np.nan_to_num(self.points, nan=-1) if self._mixed else self.points

    def _prepare(self, points: Floats) -> Floats:
        if self.metric == "jaccard":
            bad = (points != 0) & (points != 1)
            _refuse(bad, points, "Jaccard needs 0 or 1. Pass X > 0, or one-hot columns.")
        if self.metric == "precomputed":
            _refuse(points < 0, points, "Precomputed dissimilarities cannot be negative.")
        if self.metric == "cosine":
            return directions(points)
        return shapes(points) if self.metric == "correlation" else points


def dissimilarities(X: Any, metric: Metric = "euclidean") -> Dissimilarities:
    """Check X and the metric, and return the dissimilarities between the rows of X.

    Args:
        X: One row per point. For Gower it may hold text, categoricals, dates and gaps.
        metric: "euclidean", "squared_euclidean", "manhattan", "cosine", "correlation", "jaccard"
            or "gower"; "precomputed" if X is itself the (n, n) table; or, for up to 2,000 rows,
            a function of two points.
    """
    return Dissimilarities(X, metric)


def pairwise(measure: Metric, X: Any) -> Floats:
    """The (n, n) table of a measure, or of a metric by name, over the rows of X (n, d)."""
    return dissimilarities(X, measure).between()


def _as_metric(metric: Metric) -> Metric:
    if callable(metric):
        return next((name for name in NAMES if getattr(measures, name, None) is metric), metric)
    return check_choice(SYNONYMS.get(str(metric), metric), "metric", NAMES)


def _each_pair(measure: Measure, Y: Floats, X: Floats) -> Floats:
    table = [[measure(x, y) for y in Y] for x in X.copy()]  # the measure may write to its points
    return np.array(table, dtype=float).reshape(len(X), len(Y))


def _jaccard(Y: Floats, sizes: Floats, X: Floats) -> Floats:
    both = X @ Y.T
    either = X.sum(axis=1)[:, None] + sizes - both
    return (either - both) / np.maximum(either, 1)


def _refuse(bad: Any, X: Floats, why: str) -> None:
    if bad.any():
        i, j = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(f"X holds {X[i, j]:g} in row {i}, column {j}. {why}")


def _check_square(table: Floats) -> None:
    if table.shape[0] != table.shape[1]:
        raise ValueError(
            f"With metric='precomputed', X must be square, but its shape is {table.shape}. "
            "Pass the dissimilarity of every row to every row, or name a metric."
        )
    rounding = 1e-6 * table.max()  # room for a table that was made in float32
    if table.diagonal().max() > rounding:
        why = "A point's dissimilarity to itself must be 0. Are these similarities?"
        _refuse(np.diag(table.diagonal() > rounding), table, why)
    for rows in row_blocks(len(table), len(table), 2**20):
        if np.abs(table[rows] - table[:, rows].T).max() > rounding:
            why = "Its mirror image differs. Make the table symmetric, as with (X + X.T) / 2."
            _refuse(np.abs(table - table.T) > rounding, table, why)
