"""Agglomerative clustering with scikit-learn's interface."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from lib._base.arrays import check_count, check_distinct, check_number
from lib._base.estimator import Clusterer, canonical_labels
from lib.dissimilarity import Metric, dissimilarities
from lib.hierarchy.fast import build_tree
from lib.hierarchy.tree import cut


@dataclass(eq=False, repr=False)
class AgglomerativeClustering(Clusterer):
    """Merge the two closest clusters again and again, and cut the tree that results.

    The limit is 20,000 points, or 100,000 for Euclidean single linkage.

    Args:
        n_clusters: How many clusters to keep, or None to cut at `distance_threshold`.
        linkage: The distance between clusters: "single", "complete", "average" or "ward".
        metric: The dissimilarity of two points: any that `dissimilarities` takes, such as
            "cosine", "gower" or "precomputed". Ward's linkage needs "euclidean".
        distance_threshold: Make only the merges below this height.

    Attributes:
        labels_: Each row's cluster (n,).
        n_clusters_: The number of clusters.
        tree_: All the merges (n-1, 4), as `linkage` returns them.
        children_: The two clusters in each merge (n-1, 2).
        distances_: The height of each merge (n-1,).
        n_leaves_: The number of rows.
    """

    n_clusters: int | None = 2
    linkage: str = "ward"
    _: KW_ONLY
    metric: Metric = "euclidean"
    distance_threshold: float | None = None

    def fit(self, X: Any, y: object = None) -> Self:
        """Build the tree over the rows of X (n, d), and cut it."""
        table = dissimilarities(X, self.metric)
        self._start_fit(X, table.points.shape[1])
        if self.distance_threshold is None:
            k = check_count(self.n_clusters, "n_clusters")
            check_distinct(table.keys, k)
            tree = build_tree(table, self.linkage)
        elif self.n_clusters is None:
            height = check_number(self.distance_threshold, "distance_threshold")
            tree = build_tree(table, self.linkage)
            # A height that equals the threshold may have been rounded to just under it.
            k = 1 + int(np.count_nonzero(tree[:, 2] > height * (1 - 1e-9)))
        else:
            raise ValueError("To cut at distance_threshold, also pass n_clusters=None.")
        self.labels_ = canonical_labels(table.keys, cut(tree, k))
        self.tree_, self.n_clusters_, self.n_leaves_ = tree, k, len(table)
        self.children_, self.distances_ = tree[:, :2].astype(np.intp), tree[:, 2]
        return self
