"""Squared distances by one matrix product, recomputed exactly wherever rounding could matter.

The identity `|x - y|^2 = |x|^2 - 2 x.y + |y|^2` hands the work to the machine's fastest routine.
But it subtracts large numbers to get a small one when x and y are near each other and far from
the origin. So the origin is moved into the data, and what still cancels is done the plain way.
"""

from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from lib._base.arrays import Floats, Ints
from lib._base.blocks import extremes, map_blocks, row_blocks

Real = TypeVar("Real", np.float32, np.float64)
Reals = NDArray[Any]  # float32 or float64

ACCURACY = 1e-10  # the largest relative error of a float64 distance returned here
ROUGH_ACCURACY = 0.05  # and of a float32 one, though a typical error is a thousandth of this
NARROW = 12  # shorter rows are stored by column, since NumPy is slow on short loops
ALL = slice(None)


def middle(X: Reals) -> Floats:
    """A place amid the points of X (n, d) that outliers cannot drag away: a sample's median."""
    sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
    return sample[len(sample) // 2].astype(float)


def squared_norms(X: NDArray[Real]) -> NDArray[Real]:
    """The squared length of each row of X (n, d), as (n,)."""
    return np.einsum("ij,ij->i", X, X)


def rounding(d: int, dtype: type = np.float64) -> float:
    """In d dimensions the product is wrong by at most this multiple of `|x|^2 + |y|^2`."""
    return (1.5 * d + 8) * float(np.finfo(dtype).eps)


def select(X: Reals, at: slice | Ints) -> Reals:
    """`X[at]`, but several times quicker for short rows."""
    if isinstance(at, slice):
        return X[at]
    return X.take(at, axis=0) if X.flags.c_contiguous else X.T.take(at, axis=1).T


class DistancesTo:
    """Squared distances to the rows of Y (m, d), prepared once and asked for block by block.

    `DistancesTo(Y)(X)` equals `squared_distances(X, Y)` to within the relative error `ACCURACY`,
    wherever the points lie. So it is never negative, and is zero exactly for identical points.
    It may separate distances that are exactly tied.

    Args:
        Y: The points. They are not copied, so they must not change.
        dtype: float32 takes half the time and memory. To stay within its range, lengths are then
            multiplied by `scale`, and squared distances come out multiplied by `scale**2`.
        queries: For float32, any points that will be asked about and may lie far outside Y.
    """

    def __init__(self, Y: Reals, dtype: type = np.float64, queries: Reals | None = None) -> None:
        m, d = Y.shape
        self.Y, self.origin, self.error = Y, middle(Y), rounding(d, dtype)
        self.scale, self.accuracy, self.underflow = 1.0, ACCURACY, 1e8 * np.finfo(dtype).tiny
        if dtype is np.float32:
            ends = [end for A in (Y, queries) if A is not None for end in extremes(A)]
            self.scale = 2.0**32 / max(max(ends) - min(ends), 1e-120)
            self.accuracy = ROUGH_ACCURACY
        self.order: Literal["F", "C"] = "F" if d < NARROW else "C"
        self.rows: Reals = np.empty((m, d + 2), dtype, order=self.order)  # each is (y, 1, |y|^2)
        map_blocks(self._prepare, row_blocks(m, d + 2, 2**17))

    def _prepare(self, block: slice) -> None:
        rows, centered = self.rows[block], np.subtract(self.Y[block], self.origin, order=self.order)
        centered *= self.scale
        rows[:, :-2], rows[:, -2], rows[:, -1] = centered, 1, squared_norms(centered)

    def __call__(self, X: Reals, at: slice = ALL) -> Reals:
        """Squared distance from each row of X (n, d) to each row of `Y[at]`, as (n, m)."""
        factors, Y = self.factors(X), self.Y[at]
        distances = factors @ self.rows[at].T
        # Only a y about as far out as x can cancel, so 3 |x|^2 stands in for |x|^2 + |y|^2.
        trusted = 3 * self.error / self.accuracy * factors[:, -2:-1] + self.underflow
        doubtful = (distances < trusted).ravel().nonzero()[0]
        for block in row_blocks(len(doubtful), X.shape[1]):
            i, j = np.divmod(doubtful[block], len(Y))
            gaps = np.subtract(X.take(i, axis=0), Y.take(j, axis=0), dtype=float)
            exact = squared_norms(gaps)
            distances[i, j] = np.maximum(exact * self.scale**2, self.underflow * (exact > 0))
        return distances

    def factors(self, X: Reals) -> Reals:
        """The points X (n, d) as (-2 x, |x|^2, 1). Times `rows`, these give rough distances."""
        doubled = X - self.origin
        doubled *= -2 * self.scale
        factors = np.empty((len(X), X.shape[1] + 2), self.rows.dtype)
        factors[:, :-2], factors[:, -2] = doubled, np.vecdot(doubled, doubled) / 4
        factors[:, -1] = 1
        return factors

    def slack(self, rough: Reals, rows: Reals) -> Reals:
        """The most by which rough distances (..., m) to these m rows can be wrong."""
        return 4 * self.error * (np.abs(rough) + rows[:, -1]) + self.underflow
