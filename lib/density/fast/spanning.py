"""Single linkage under mutual reachability, by way of its minimum spanning tree.

The lightest edge out of any group of points belongs to that tree. The short neighbour lists show
most such edges, and Prim's algorithm finds those between the groups that remain.
"""

from functools import partial

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks
from lib._base.progress import track
from lib.density.fast.components import components
from lib.density.fast.neighborhoods import Neighborhoods
from lib.hierarchy.tree import tree_from_joins

Edges = tuple[Ints, Ints, Floats]  # both ends and the height of each


def reachability_tree(points: Neighborhoods) -> Floats:
    """The single-linkage tree (n-1, 4) of the table's rows under mutual reachability."""
    listed = _listed_edges(points)
    found = _prim(points, components(len(points), listed[0], listed[1]))
    left, right = np.append(listed[0], found[0]), np.append(listed[1], found[1])
    twins = points.rows[points.places]
    copies = np.flatnonzero(twins != np.arange(len(twins)))  # each joins its twin once it is core
    ends = [np.append(points.rows[left], copies), np.append(points.rows[right], twins[copies])]
    heights = np.concatenate([listed[2], found[2], points.core[points.places[copies]]])
    return tree_from_joins(np.column_stack(ends), heights)


def _listed_edges(points: Neighborhoods) -> Edges:
    """The edges in the lists that no unlisted edge could beat, by Boruvka's rounds."""
    m, k = points.neighbors.shape
    left, right = np.arange(m).repeat(k), points.neighbors.ravel()
    heights = np.maximum(points.distances, points.core[:, None]).ravel()
    heights = np.maximum(heights, points.core[right])
    edges, taken, groups = np.arange(m * k), [], np.arange(m)
    while True:
        edges = edges[groups[left[edges]] != groups[right[edges]]]
        own = groups[left[edges]]
        # An edge that a point does not list is at least as long as the last one that it does.
        lightest, choice = np.full(m, np.inf), np.full(m, -1)
        np.minimum.at(lightest, groups, points.distances[:, -1])
        np.minimum.at(lightest, own, heights[edges])
        is_lightest = heights[edges] == lightest[own]
        choice[own[is_lightest]] = edges[is_lightest]
        choice = choice[choice >= 0]
        merged = components(m, groups[left[choice]], groups[right[choice]])
        taken.append(choice)
        if not len(choice):
            chosen = np.concatenate(taken)
            return _forest(m, (left[chosen], right[chosen], heights[chosen]))
        groups = merged[groups]


def _forest(m: int, edges: Edges) -> Edges:
    """Drop the spare edges where groups chose one another in a ring of ties."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = edges[2].argsort()
    ends = np.array(edges[:2], np.intc)[:, order]  # SciPy 1.15 takes only 32-bit indices here
    ranks = coo_array((1.0 + np.arange(len(order)), tuple(ends)), (m, m))
    kept = order[minimum_spanning_tree(ranks).data.astype(np.intp) - 1]
    return edges[0][kept], edges[1][kept], edges[2][kept]


def _prim(points: Neighborhoods, groups: Ints) -> Edges:
    """Grow the tree a group at a time, keeping each outside point's lightest edge into it."""
    outside, joined = np.arange(len(points)), [0]
    heights, sources = np.full(len(points), np.inf), np.zeros(len(points), np.intp)

    def offer(tile: Ints, candidates: Ints, block: slice) -> None:
        others = candidates[block]
        reach = points.between(tile, others)
        np.maximum(reach, points.core[tile, None], out=reach)
        lightest = np.maximum(reach.min(axis=0), points.core[others])
        better = lightest < heights[others]
        heights[others[better]] = lightest[better]
        sources[others[better]] = tile[reach[:, better].argmin(axis=0)]

    for _ in track(range(groups.max()), "Joining clusters"):
        is_new = groups[outside] == groups[joined[-1]]
        new, outside = outside[is_new], outside[~is_new]
        for tile in points.tiles(new):
            bounds = np.maximum(points.from_box(points.box(tile), outside), points.core[outside])
            others = outside[bounds < heights[outside]]
            blocks = row_blocks(len(others), len(tile), 2**18)
            map_blocks(partial(offer, tile, others), blocks)
        joined.append(outside[heights[outside].argmin()])
    ends = np.array(joined[1:], np.intp)
    return sources[ends], ends, heights[ends]
