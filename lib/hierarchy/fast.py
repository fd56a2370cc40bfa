"""The tree that `merges` makes, in quadratic time.

SciPy makes every tree but one. It needs all the distances at once, and for Euclidean single
linkage that would take six times as long as scikit-learn, and 40 GB at the limit.
"""

from typing import Any

import numpy as np

from lib._base.arrays import Floats, Ints, check_choice
from lib._base.blocks import row_blocks
from lib._base.progress import track
from lib._numeric.groups import sorted_rows
from lib.dissimilarity import Dissimilarities, Metric, dissimilarities
from lib.hierarchy.merging import LINKAGES
from lib.hierarchy.tree import tree_from_joins

MAX_POINTS = 20_000  # the distances, and SciPy's working copy of them, then take 3.2 GB
MAX_POINTS_SINGLE = 100_000


def linkage(X: Any, method: str = "ward", *, metric: Metric = "euclidean") -> Floats:
    """The tree of merges of the rows of X (n, d), as (n-1, 4) in SciPy's layout.

    Row t holds the two clusters merged, their distance and the size of the new cluster n+t.
    Ties are settled by the points' coordinates, never by row order or by rounding, so heights
    are kept to ten digits. The limit is 20,000 points, or 100,000 for Euclidean single
    linkage.

    Args:
        X: The points.
        method: "single", "complete", "average" or "ward".
        metric: Any that `dissimilarities` takes. Ward's linkage needs "euclidean". A precomputed
            table has no coordinates, so its row order settles ties.
    """
    return build_tree(dissimilarities(X, metric), method)


def build_tree(table: Dissimilarities, method: str) -> Floats:
    """`linkage`, for points and a metric that have been checked."""
    from scipy.cluster import hierarchy

    check_choice(method, "linkage", LINKAGES)
    if method == "ward" and table.metric != "euclidean":
        raise ValueError(
            f"Ward's linkage is defined by means, so it cannot use metric={table.metric!r}. "
            "Choose 'average', 'complete' or 'single' linkage."
        )
    by_prim = method == "single" and table.metric == "euclidean"
    n, limit = len(table), MAX_POINTS_SINGLE if by_prim else MAX_POINTS
    if n > limit:
        raise ValueError(
            f"{n:,} points is past the limit of {limit:,} for {method} linkage, which compares "
            "every pair. Use lib.KMeans or lib.SpectralClustering, or build the tree on a sample "
            "or on a few thousand K-means centres."
        )
    if n == 1:
        return np.empty((0, 4))
    order = sorted_rows(table.keys)
    unit = table.between(order[:1]).max() or 1.0
    if by_prim:
        tree = tree_from_joins(*_spanning_tree(table.points[order], unit))
    else:
        tree = hierarchy.linkage(_condensed(table, order, unit), method)
    original = np.concatenate([order, np.arange(n, 2 * n - 1)])
    tree[:, :2] = np.sort(original[tree[:, :2].astype(np.intp)], axis=1)
    tree[:, 2] *= unit
    return tree


def _rounded(distances: Floats, unit: float) -> Floats:
    """Divide by the unit and drop the last 18 bits, in place, so that ties hold in any units."""
    distances *= 1 / unit
    bits = distances.view(np.int64)
    bits += 1 << 17
    bits &= -1 << 18
    return distances


def _condensed(table: Dissimilarities, order: Ints, unit: float) -> Floats:
    """The upper triangle of the table, row after row, with the points in that order."""
    n = len(order)
    triangle, end = np.empty(n * (n - 1) // 2), 0
    for strip in track(row_blocks(n, 1, 256), "Measuring"):
        values = table.ruler(order[strip.start :])(table.points[order[strip]])
        for i, row in enumerate(values):
            start, end = end, end + len(row) - i - 1
            triangle[start:end] = _rounded(row[i + 1 :], unit)
    return triangle


def _spanning_tree(X: Floats, unit: float) -> tuple[Ints, Floats]:
    """Prim's algorithm: grow one cluster by its nearest outside point, which is single linkage.

    Returns the points in the order reached, paired (n-1, 2), and the heights (n-1,).
    """
    from scipy.spatial.distance import cdist

    n = len(X)
    outside, names, gaps = X.copy(), np.arange(n), np.full(n, np.inf)
    reached, heights, i = np.zeros(n, dtype=np.intp), np.empty(n - 1), 0
    for step in track(range(n - 1), "Merging"):
        newest, left = X[reached[step], None], n - 1 - step
        outside[i], names[i], gaps[i] = outside[left], names[left], gaps[left]
        gaps = gaps[:left]
        np.minimum(gaps, cdist(newest, outside[:left], "sqeuclidean")[0], out=gaps)
        heights[step] = least = gaps[gaps.argmin()]
        tied = gaps <= least * (1 + 1e-11)  # but for rounding
        i = int(tied.argmax())
        reached[step + 1] = names[i]
    return np.column_stack([reached[:-1], reached[1:]]), _rounded(np.sqrt(heights), unit)
