"""Spectral clustering with scikit-learn's interface."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import Seed, as_generator, check_count, check_distinct
from lib._base.estimator import Clusterer, canonical_labels
from lib._numeric.groups import Distinct, distinct_rows
from lib.kmeans import KMeans
from lib.neighbors.copies import link_nodes
from lib.spectral.graph import edge_weights
from lib.spectral.pieces import join_pieces
from lib.spectral.sparse import embed_sparse

MAX_POINTS = 300_000
MAX_CLUSTERS = 200


@dataclass(eq=False, repr=False)
class SpectralClustering(Clusterer):
    """Run K-means on the first eigenvectors of a neighbour graph's Laplacian.

    The result does not depend on the origin, the common unit of the columns or the row order.
    Copies of a row, exact or near, are one node, whose edges count once per copy. If the graph
    falls into more pieces than `n_clusters`, the nearest pieces are joined. The limits are
    300,000 distinct points and 200 clusters.

    Args:
        n_clusters: How many clusters to find.
        n_neighbors: How many neighbours each point is joined to. Fewer are used if a cluster
            of average size would not hold that many.
        random_state: The seed for K-means.

    Attributes:
        labels_: Each row's cluster (n,).
        eigenvalues_: The smallest eigenvalues of the normalised Laplacian (K,).
        embedding_: Each row's coordinates in their eigenvectors (n, K).
        n_connected_components_: How many pieces the graph has.
    """

    n_clusters: int = 8
    _: KW_ONLY
    n_neighbors: int = 20
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X (n, d)."""
        from scipy.sparse.csgraph import connected_components

        points, rng = self._fit_points(X), as_generator(self.random_state)
        k = check_count(self.n_clusters, "n_clusters")
        n_neighbors = check_count(self.n_neighbors, "n_neighbors")
        check_distinct(points, k)
        distinct = distinct_rows(points)
        n = len(distinct.rows)
        if n > MAX_POINTS or k > MAX_CLUSTERS:
            raise ValueError(
                f"Spectral clustering is limited to {MAX_POINTS:,} distinct points and "
                f"{MAX_CLUSTERS} clusters, and this is {n:,} and {k}. Use lib.KMeans, or cluster "
                "a sample and label the rest with lib.KNeighborsClassifier."
            )

        (nodes, places, copies), A = _graph(distinct, k, n_neighbors)
        n_pieces, pieces = connected_components(A, directed=False)
        values, embedding = embed_sparse(A, k)
        if n_pieces == k:
            labels = pieces
        elif n_pieces > k:
            labels = join_pieces(nodes, pieces, k)
        else:
            labels = KMeans(k, random_state=rng).fit(embedding, sample_weight=copies).labels_
        self.labels_ = canonical_labels(points, labels[places])
        self.eigenvalues_, self.embedding_ = values, embedding[places]
        self.n_connected_components_ = n_pieces
        return self


def _graph(distinct: Distinct, k: int, n_neighbors: int) -> tuple[Distinct, Any]:
    """The nodes, and the sparse weights of the edges between them."""
    from scipy.sparse import diags_array, eye_array

    n = len(distinct.rows)
    if n == k:
        return distinct, eye_array(n, format="csr")  # each node is a cluster
    n_neighbors = max(1, min(n_neighbors, n // k - 1))
    nodes = link_nodes(distinct, n_neighbors, smallest_pile=2, fewest_nodes=k * (n_neighbors + 1))
    counts = diags_array(np.where(nodes.apart, 0.0, nodes.copies))
    A = (counts @ edge_weights(nodes.links) @ counts).tocsr()
    A += diags_array((A.sum(axis=1) == 0) * 1.0)  # a node with no edges is joined to itself
    A.eliminate_zeros()
    return Distinct(nodes.points, nodes.places, nodes.copies), A
