"""Rows that were recorded many times, exactly or nearly, as one node each.

Methods that measure each point against its own neighbourhood break down on a pile of copies: its
neighbourhood has no size. So the pile becomes one node, with a count.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib._base.arrays import Floats, Ints
from lib._numeric.groups import Distinct, cluster_means
from lib._numeric.products import squared_norms
from lib.neighbors.search import Index, Links

NEAR = 0.05  # near-copies lie within this share of the median neighbourhood's radius


class Nodes(NamedTuple):
    """The m nodes of a table, and their neighbours.

    Attributes:
        points: Where the nodes are, (m, d).
        places: Each row's node, (n,).
        copies: How many rows each node stands for, (m,).
        links: From each node to its nearest others.
        apart: Which nodes are a cluster by themselves, (m,): they hold a neighbourhood's worth of
            rows, and are further from most of their neighbours than those neighbourhoods are wide.
    """

    points: Floats
    places: Ints
    copies: Ints
    links: Links
    apart: NDArray[np.bool_]


def link_nodes(distinct: Distinct, k: int, smallest_pile: int, fewest_nodes: int) -> Nodes:
    """Merge piles of near-copies, unless too few nodes would be left, and link each node to k."""
    points, places, copies = distinct
    links = Index(points).links_within(k)
    piles = _piles(points, links, smallest_pile)
    _, kept, node = np.unique(piles, return_index=True, return_inverse=True)
    if fewest_nodes <= len(kept) < len(points):
        points, places = points[kept], node[places]
        copies, links = np.bincount(places), Index(points).links_within(k)
    apart = copies > k * np.median(copies)
    if apart.any():
        i, j, distances, shares = links
        apart &= np.bincount(i, shares * (distances > 2 * links.radii()[j])) > k / 2
    return Nodes(points, places, copies, links, apart)


def _piles(points: Floats, links: Links, smallest: int) -> Ints:
    """For each point, the first point of its pile of near-copies: itself, if it is in none."""
    n, reach = len(points), NEAR * np.median(links.radii())
    close = links.distances < reach
    i, j = links.queries[close], links.points[close]
    crowded = np.bincount(i, minlength=n) + 1 >= smallest
    if not crowded.any():
        return np.arange(n)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    joined = crowded[i] & crowded[j]
    graph = csr_array((np.ones(joined.sum()), (i[joined], j[joined])), shape=(n, n))
    count, groups = connected_components(graph, directed=False)
    # A chain of close points that runs on past the reach is a dense region, and no pile.
    means, sizes = cluster_means(points, groups, count, np.ones(n))
    strays = squared_norms(points - means[groups]) > reach**2
    is_pile = (np.bincount(groups, strays) == 0) & (sizes >= smallest)
    first = np.unique(groups, return_index=True)[1]
    return np.where(is_pile[groups], first[groups], np.arange(n))
