"""Smaller stand-ins for a large table, on which refinement can try its swaps."""

from collections.abc import Callable

import numpy as np

from lib._base.arrays import Floats
from lib._base.blocks import add_blocks, extremes, map_blocks, row_blocks
from lib._numeric.groups import cluster_means
from lib._numeric.products import Reals, middle
from lib.kmeans.fast.lloyd import fast_errors
from lib.kmeans.fast.nearest import BLOCK, fast_assign
from lib.kmeans.steps import Fit, fill_empty

CUTS = 12  # random planes through each centre, which cut its cluster into wedges
SPARE_AXES = 24  # kept beyond two for each centre


def coreset(
    X: Reals, weights: Reals, centers: Floats, size: int, rng: np.random.Generator
) -> tuple[Reals, Floats, float]:
    """At most about `size` rows of X, weighted so that their J estimates that of X for any centres.

    Half of the draws go to the rows in proportion to their errors, and half equally to the clusters
    of these centres, so neither outliers nor small clusters are missed. Taking the draws at even
    steps through the clusters, wedge by wedge and from the inside out, removes much of their noise.
    Also returns J for the means of those clusters.
    """
    k, blocks = len(centers), row_blocks(*X.shape)
    labels = fill_empty(X, fast_assign(X, centers), centers, weights, fast_assign)
    shares = 1 / (k * np.bincount(labels, weights))
    labels = labels.astype(np.min_scalar_type(k))
    means, planes = cluster_means(X, labels, k, weights)[0], rng.standard_normal((CUTS, X.shape[1]))
    chances, keys = fast_errors(X, labels, means), np.empty(len(X))
    J, worst = float(np.einsum("i,i", weights, chances)), chances.max()
    for block in blocks:
        own, errors = labels[block], chances[block]
        sides = planes @ (X[block] - means.take(own, axis=0)).T > 0
        keys[block] = own * 2.0**CUTS + 2.0 ** np.arange(CUTS) @ sides + errors / (2 * worst or 1)
        odds = weights[block] * (errors / (J or 1) + shares.take(own))
        chances[block] = np.minimum(size / 2 * odds, 1)
    order = keys.argsort()
    marks = chances.take(order, out=keys, mode="clip").cumsum(out=keys)
    rows = order[marks.searchsorted(np.arange(rng.random(), marks[-1]), side="right")]
    return X.take(rows, axis=0), weights[rows] / chances[rows], J


def project(
    X: Reals, weights: Reals, centers: Floats, rng: np.random.Generator
) -> tuple[Reals, Floats]:
    """X (n, d) and the centres on 2k + SPARE_AXES axes: the centres' own, and the widest others.

    The axes pass through the middle of X. For centres that they span, J on the axes is the true J
    less a constant, but in units of X's range, so that float32 can hold the result. Two rounds of
    the power method find the widest directions well enough.
    """
    (k, d), origin, unit = centers.shape, middle(X), np.ptp(extremes(X))
    spokes, blocks, heaviest = centers - origin, row_blocks(len(X), d, BLOCK // 2), weights.max()
    Y = np.empty((len(X), 2 * k + SPARE_AXES), np.float32)

    def with_spokes(others: Floats) -> Floats:
        return np.linalg.qr(np.hstack([spokes.T, others]))[0]

    def stretched(block: slice) -> tuple[Floats]:
        x = X[block] - origin
        return (x.T @ (x @ axes[:, k:] * (weights[block, None] / heaviest)),)

    axes = with_spokes(rng.standard_normal((d, k + SPARE_AXES)))
    for _ in range(2):
        axes = with_spokes(add_blocks(stretched, blocks)[0])
    map_blocks(lambda block: np.divide((X[block] - origin) @ axes, unit, out=Y[block]), blocks)
    return Y, spokes @ axes / unit


def head_start(
    X: Reals, weights: Reals, centers: Floats, rng: np.random.Generator, solve: Callable[..., Fit]
) -> Floats | None:
    """Better centres for a wide table: those of the clusters that `solve` finds on a projection.

    What that leaves out is usually noise, and with it go many shallow optima. Returns None if
    rounding has blurred the clusters, as it does beside a far-off group.
    """
    Y, start = project(X, weights, centers, rng)
    if len(set(Y.sum(axis=1)[weights > 0].tolist())) < len(centers):
        return None
    fit = solve(Y, weights, start, rng)
    sharp = fit.distortion > 1e-9 * np.einsum("i,ij,ij", weights, Y, Y, dtype=float)
    return cluster_means(X, fit.labels, len(centers), weights)[0] if sharp else None
