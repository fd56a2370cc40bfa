"""Each point's nearest centre: rough products settle the clear cases, and exact sums the rest."""

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks
from lib._base.progress import track
from lib._numeric.products import DistancesTo, Reals, middle, rounding, select

BLOCK = 2**18  # numbers in a block: a megabyte of float32


def last_true(marks: Reals) -> Reals:
    """The last marked row in each column of marks (..., k, m). Much quicker than `argmax`."""
    numbers = np.arange(k := marks.shape[-2], dtype=np.min_scalar_type(k))
    return np.maximum.reduce(marks.view(np.uint8) * numbers[:, None], axis=-2)


def two_lowest(table: Reals) -> tuple[Ints, Reals, Reals]:
    """For each column of a (k, m) table: the row of its lowest entry, that entry, and the next.

    The lowest entries are overwritten.
    """
    m, first = table.shape[1], np.minimum.reduce(table)
    labels = last_true(table == first).astype(np.intp)
    table.ravel()[labels * m + np.arange(m)] = np.finfo(table.dtype).max / 16
    return labels, first, np.minimum.reduce(table)


def nearest(
    to: DistancesTo, centers: Floats, factors: Reals, at: slice | Ints
) -> tuple[Ints, Reals]:
    """The labels that `assign` gives to the points `to.Y[at]`, and their margins.

    A margin is a lower bound on how much farther the second-nearest centre is than the nearest.
    Rough distances settle every point that has one, and exact distances settle the rest.
    """
    rows = select(to.rows, at)
    table = factors @ rows.T  # (k, m)
    labels, near, far = two_lowest(table)
    slack = to.slack(far, rows)
    near += slack
    margins = np.sqrt(np.maximum(far - slack, near)) - np.sqrt(near)
    if np.count_nonzero(margins > 0) < len(margins):
        close = (margins == 0).nonzero()[0]
        rivals = table[:, close] - slack[close] <= near[close]
        rivals[labels[close], np.arange(len(close))] = True
        points = to.Y.take(close + at.start if isinstance(at, slice) else at[close], axis=0)
        labels[close] = nearest_rival(points, centers, rivals)
    return labels, margins


def nearest_rival(X: Reals, centers: Floats, rivals: Reals) -> Ints:
    """`assign` to the last bit, among the centres that `rivals` (k, m) marks for each point."""
    distances, (j, i) = np.full(rivals.shape, np.inf), rivals.nonzero()
    for pairs in row_blocks(len(i), X.shape[1]):
        squares = (X.take(i[pairs], axis=0) - centers.take(j[pairs], axis=0)) ** 2
        distances[j[pairs], i[pairs]] = squares.cumsum(axis=1)[:, -1]  # added in the plain order
    return distances.argmin(axis=0)


def fast_assign(X: Reals, centers: Floats) -> Ints:
    """The labels that `assign` gives, for points (n, d) that are labelled only once.

    Preparing them for `nearest` would cost more than the product itself. But |x|^2 is the same for
    every centre, and the rest of a squared distance is linear in x. That settles the clear cases.
    """
    (k, d), origin, labels = centers.shape, middle(centers), np.empty(len(X), np.intp)
    spokes, ends = centers - origin, [float(centers.min()), float(centers.max())]
    unit = float(np.abs(spokes).sum(axis=1).max()) or 1.0
    slopes = (spokes / -unit).astype(dtype := np.result_type(X, np.float32))
    intercepts = np.vecdot(spokes / unit, spokes / 2 + origin)[:, None]

    def label(block: slice) -> None:
        x = X[block]
        low, *_, high = sorted([*ends, float(x.min()), float(x.max())])
        size, spread = max(-low, high, 1e-30), d * (high - low) ** 2 / unit
        # Rounding in the product, in the intercepts, and in `assign` itself.
        slack = (d + 8) * float(np.finfo(dtype).eps) * size + rounding(d) * (2 * size + spread)
        unclear = np.arange(len(x))
        if size + slack < 1e30:  # within float32's range
            scores = slopes @ x.T
            scores += intercepts.astype(dtype)
            rivals = scores <= np.minimum.reduce(scores) + slack
            labels[block] = last_true(rivals)
            unclear = unclear[np.add.reduce(rivals, dtype=np.min_scalar_type(k)) > 1]
        if len(unclear) > 0:
            to = DistancesTo(x[unclear], np.float32, centers)
            labels[block][unclear] = nearest(to, centers, to.factors(centers), slice(0, None))[0]

    blocks = table_blocks(len(X), X, k)
    for stage in track(row_blocks(len(blocks), 1, 256), "Nearest centres"):
        map_blocks(label, blocks[stage])
    return labels


def table_blocks(n: int, X: Reals, k: int) -> list[slice]:
    """Blocks of n of the points. Larger ones suit threads better, but must stay small beside X."""
    d = X.shape[1]
    blocks = row_blocks(n, k + d + 8, max(min(X.nbytes // 16, 4 * BLOCK), 2 * BLOCK, 2 * k * d))
    return [slice(0, n)] if len(blocks) == 2 else blocks  # too little work to repay a second thread
