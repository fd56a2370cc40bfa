"""Smaller stand-ins for a large table, on which refinement can try its swaps."""

import numpy as np

from lib._base.arrays import Floats
from lib._base.blocks import add_blocks, map_blocks, row_blocks
from lib._numeric.groups import cluster_means, distinct_rows
from lib._numeric.products import Reals, middle
from lib.kmeans.fast.lloyd import fast_errors
from lib.kmeans.fast.nearest import BLOCK, fast_assign
from lib.kmeans.steps import fill_empty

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
    """X (n, d) and the centres (k, d), on axes that span the centres and the widest directions.

    While centres stay in that span, J there differs from the true J by a constant. Means differ
    mostly along the widest directions, so what is left out is mostly noise, and with it go many
    shallow optima. Two rounds of the power method find those directions well enough.
    """
    (k, d), origin, heaviest = centers.shape, middle(X), weights.max()
    spokes, blocks = centers - origin, row_blocks(len(X), d, BLOCK)

    def with_spokes(others: Floats) -> Floats:
        return np.linalg.qr(np.hstack([spokes.T, others]))[0]

    def stretched(block: slice) -> tuple[Floats]:
        x = X[block] - origin
        return (x.T @ (x @ axes[:, k:] * (weights[block, None] / heaviest)),)

    axes = with_spokes(rng.standard_normal((d, k + SPARE_AXES)))
    for _ in range(2):
        axes = with_spokes(add_blocks(stretched, blocks)[0])
    Y = np.vstack(map_blocks(lambda block: (X[block] - origin) @ axes, blocks))
    blurred = len(distinct_rows(Y[weights > 0]).rows) < k  # rounding has merged too many points
    return (X, centers) if blurred else (Y, spokes @ axes)
