"""The coordinates that a fit works in, and the floor under its variances.

Both follow the data, so a fit is the same whatever their units and origin.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats
from lib._base.blocks import row_blocks
from lib._numeric.groups import distinct_rows

ROWS_READ = 4096
GOLDEN_RATIO = (1 + 5**0.5) / 2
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
    origin, units, steps, levels = np.zeros((4, X.shape[1]))
    for j, column in enumerate(np.sort(read.T.copy())):
        if len(values := _distinct(column)) < 2:
            values = _distinct(np.sort(X[:, j]))
        origin[j], levels[j] = values[len(values) // 2], len(values)
        if len(values) > 1:
            units[j], steps[j] = spread(values), (values[1:] - values[:-1]).min()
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


def spread(values: Floats) -> float:
    """The range that sorted distinct values would cover if all were as close as the closer ones.

    It is near 2.5 standard deviations for a Gaussian. Unlike a standard deviation, it does not
    grow when clusters move apart or an outlier moves away.
    """
    window = ceil(len(values) ** 0.5 / 2)
    widths = np.sort(values[window:] - values[:-window])
    return float(widths[len(widths) // 4] * (len(values) - 1) / window)


def rounding_floor(steps: Floats, levels: Floats) -> Floats:
    """The least variance (d,) for columns with so many distinct values, at least `steps` apart.

    A narrower Gaussian would gain likelihood just by sitting on a value. By Hoeffding's lemma, no
    mixture explains two neighbouring values better than one Gaussian of variance step^2 / 4. The
    flags of a one-hot category change two at a time, which doubles that. In a table of nothing but
    flags they are what there is to find, so the floor is only the variance of a rounding error.
    """
    return steps**2 / (12 if levels.max() <= 2 else np.where(levels == 2, 2, 4))


def _distinct(column: Floats) -> Floats:
    """The distinct values of a sorted column, without NaN."""
    return np.concatenate([column[:1], column[1:][column[1:] > column[:-1]]])


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])
