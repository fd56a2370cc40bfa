"""The coordinates that a fit works in, and the floor under its variances.

Both follow the data, so a fit is the same whatever their units and origin.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks
from lib._numeric.groups import distinct_rows

ROWS_READ = 4096
GOLDEN_RATIO = (1 + 5**0.5) / 2
VALLEY = 4.001  # times the closer spacing; a whole number would tie on rounded values
CLUSTERS_COUNTED = 3
LEAST_FLOOR = 1e-10  # for columns that show no rounding


class Frame(NamedTuple):
    """An origin (d,) and a unit (d,) for the columns, and the least variance (d,) in that unit."""

    origin: Floats
    units: Floats
    floor: Floats

    def columns(self, X: Floats) -> Floats:
        """X (n, d) in this frame, one point per column, under a row of ones: (1 + d, n)."""
        columns = np.empty((1 + X.shape[1], len(X)))
        columns[0] = 1
        for rows in row_blocks(*X.shape):
            block = columns[1:, rows]
            np.subtract(X[rows].T, self.origin[:, None], out=block)
            block /= self.units[:, None]
        return columns


def find_frame(X: Floats, k: int, spherical: bool, reg_covar: float | None) -> Frame:
    """A frame centred in the data, with each column's spread as its unit, or one unit for all."""
    read = X
    if len(X) > ROWS_READ:  # scattered, as an even stride could fall in step with the data
        read = X[(np.arange(ROWS_READ) * GOLDEN_RATIO % 1 * len(X)).astype(int)]
    measures = _measure(read, np.arange(X.shape[1]))
    if (constant := np.flatnonzero(measures[3] == 1)).size:  # or so it seems, in the rows read
        measures[:, constant] = _measure(X, constant)
    origin, units, steps, levels = measures
    varying = levels > 1
    if not varying.any():
        return Frame(origin, units + 1, units + (LEAST_FLOOR if reg_covar is None else reg_covar))
    units[levels == 2] *= 4  # one flag then counts for little in a start, but many that agree do
    # A constant column is taken to be like the others.
    units[~varying | spherical], steps[~varying] = _middle(units[varying]), _middle(steps[varying])
    if reg_covar is not None:
        return Frame(origin, units, np.full(len(units), reg_covar))
    if levels.max() <= k and len(distinct_rows(X).rows) <= k:
        steps[:] = 0  # each component is one of the rows, exactly
    floor = np.maximum(rounding_floor(steps / units, levels), LEAST_FLOOR)
    return Frame(origin, units, np.full(len(units), floor.min()) if spherical else floor)


def _measure(X: Floats, columns: Ints) -> Floats:
    """Of the distinct values in each of m columns: middle, spread, least step and count, (4, m)."""

    def measure(block: slice) -> Floats:
        ordered = np.sort(X.T[columns[block]])
        new = np.ones(ordered.shape, bool)
        new[:, 1:] = ordered[:, 1:] > ordered[:, :-1]  # which NaN never is
        measures = np.zeros((4, len(new)))
        measures[3] = counts = np.count_nonzero(new, axis=1)
        for count in set(counts.tolist()):
            alike = counts == count
            values = ordered[new & alike[:, None]].reshape(-1, count)
            measures[0, alike] = values[:, count // 2]
            if count > 1:
                measures[1:3, alike] = spread(values), np.diff(values).min(axis=1)
        return measures

    return np.hstack(map_blocks(measure, row_blocks(len(columns), len(X))))


def spread(values: Floats) -> Floats:
    """The range that each row of sorted distinct values would cover at their closer spacing.

    It is near 2.5 standard deviations for a Gaussian. Unlike a standard deviation, it does not
    grow when clusters move apart or an outlier moves away. Of many clusters in a row only a few
    count, or each would look so thin that a start would cut along the other columns.
    """
    window = ceil((n := values.shape[1]) ** 0.5 / 2)
    widths = values[:, window:] - values[:, :-window]
    close = np.partition(widths, quartile := (n - window) // 4)[:, quartile]
    valleys = widths[:, :: ceil(window / 2)] > VALLEY * close[:, None]
    places = np.arange(valleys.shape[1])
    # On average, a place is half a cluster past the last valley.
    cluster = (2 * (places - np.maximum.accumulate(places * valleys, axis=1)) + 1).mean(axis=1)
    return close * (n - 1) / window * np.minimum(1, CLUSTERS_COUNTED * cluster / len(places))


def rounding_floor(steps: Floats, levels: Floats) -> Floats:
    """The least variance (d,) for columns with so many distinct values, at least `steps` apart.

    A narrower Gaussian would gain likelihood just by sitting on a value. By Hoeffding's lemma, no
    mixture explains two neighbouring values better than one Gaussian of variance step^2 / 4. The
    flags of a one-hot category change two at a time, which doubles that. In a table of nothing but
    flags they are what there is to find, so the floor is only the variance of a rounding error.
    """
    return steps**2 / (12 if levels.max() <= 2 else np.where(levels == 2, 2, 4))


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])
