"""DBSCAN's clusters, in memory that does not depend on the radius.

The short neighbour lists already join most core points. What remains is to measure the pairs that
are near each other and not yet joined, a tile at a time.
"""

import numpy as np

from lib._base.arrays import NOISE, Ints
from lib._base.blocks import row_blocks
from lib._base.progress import track
from lib.density.fast.neighborhoods import TILE, Neighborhoods, gap
from lib.neighbors.voting import TIE


def components(n: int, left: Ints, right: Ints) -> Ints:
    """The connected component of each of n nodes, given the ends of the edges."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left)), (left, right)), shape=(n, n))
    return connected_components(graph, directed=False)[1]


def dbscan(points: Neighborhoods, eps: float) -> Ints:
    """As `steps.dbscan`, for the distinct points."""
    is_core = points.core <= eps
    to_core = (points.distances <= eps) & is_core.take(points.neighbors)
    groups = _listed_components(points.neighbors, to_core & is_core[:, None])
    cut_short = np.flatnonzero(is_core & (points.distances[:, -1] <= eps))
    if len(cut_short):  # only these have neighbours that their lists miss
        groups = _join_rest(points, eps, cut_short, groups)
    others = np.flatnonzero(~is_core)
    groups[others] = np.append(groups, NOISE)[_nearest_core(points, others, to_core[others])]
    return groups


def _listed_components(neighbors: Ints, joined: np.ndarray) -> Ints:
    """`components` for edges that are already in rows (n, k), which saves sorting them."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    ends, starts = neighbors[joined], np.append(0, np.count_nonzero(joined, axis=1).cumsum())
    graph = csr_array((np.ones(len(ends)), ends, starts), shape=(len(joined), len(joined)))
    return connected_components(graph, directed=False)[1]


def _join_rest(points: Neighborhoods, eps: float, cores: Ints, groups: Ints) -> Ints:
    tiles, merged = points.tiles(cores), np.arange(groups.max() + 1)
    boxes = np.concatenate([points.box(tile) for tile in tiles], axis=2)
    for t, tile in enumerate(track(tiles, "Joining clusters")):
        box = boxes[..., t : t + 1]
        touching = t + np.flatnonzero(gap(box, boxes[..., t:]) <= eps)
        near = np.concatenate([tiles[other] for other in touching])
        usual = np.bincount(merged[groups[tile]]).argmax()
        is_usual = merged[groups[tile]] == usual
        unusual = near[merged[groups[near]] != usual]
        for some, others in [(tile[is_usual], unusual), (tile[~is_usual], near)]:
            others = others[points.from_box(box, others) <= eps] if len(some) else others[:0]
            for block in row_blocks(len(others), 1, 8 * TILE):
                ours, theirs = merged[groups[some]], merged[groups[others[block]]]
                if not (apart := ours[:, None] != theirs).any():
                    continue
                i, j = (apart & (points.between(some, others[block]) <= eps)).nonzero()
                if len(i):
                    merged = components(len(merged), ours[i], theirs[j])[merged]
    return merged[groups]


def _nearest_core(points: Neighborhoods, others: Ints, to_core: np.ndarray) -> Ints:
    """The core point that each of the others joins, or `len(points)` if it is noise.

    A border point's list holds all its neighbours. Ties go to the lowest coordinates.
    """
    distances = points.distances[others]
    nearest = distances.min(axis=1, where=to_core, initial=np.inf, keepdims=True)
    tied = to_core & (distances <= nearest * (1 + TIE))
    return points.neighbors[others].min(axis=1, where=tied, initial=len(points))
