"""DBSCAN and HDBSCAN with scikit-learn's interface."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from lib._base.arrays import NOISE, Floats, Ints, check_count, check_number
from lib._base.estimator import Clusterer, canonical_labels
from lib.density.condensing import condense, label_points, select
from lib.density.fast.components import dbscan
from lib.density.fast.neighborhoods import Neighborhoods
from lib.density.fast.spanning import reachability_tree
from lib.dissimilarity import Metric, dissimilarities
from lib.neighbors.voting import TIE

MAX_POINTS = 200_000  # at worst HDBSCAN measures every pair
SPARE_NEIGHBORS = 8  # longer lists than min_samples needs leave less to search for afterwards


@dataclass(eq=False, repr=False)
class DBSCAN(Clusterer):
    """Join the points that have enough neighbours within a radius, and call the rest noise.

    A border point goes to its nearest core point, so the order of the rows does not matter.

    Args:
        eps: The radius, in the data's own units.
        min_samples: How many points, itself included, a core point has within that radius.
        metric: A name that `lib.dissimilarity.dissimilarities` knows, or "precomputed".

    Attributes:
        labels_: Each row's cluster (n,), or -1 for noise.
        core_sample_indices_: The positions of the core points.
        core_distances_: The least radius at which each row would be a core point, (n,).
    """

    eps: float = 0.5
    min_samples: int = 5
    _: KW_ONLY
    metric: Metric = "euclidean"

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the dense regions among the rows of X (n, d)."""
        table = dissimilarities(X, self.metric)
        self._start_fit(X, table.points.shape[1])
        eps = check_number(self.eps, "eps") * (1 + TIE)  # 0.4 - 0.1 is within 0.3
        points = Neighborhoods(table, check_count(self.min_samples, "min_samples"), 2)
        self.labels_ = _renumber(table.keys, dbscan(points, eps)[points.places])
        self.core_distances_ = points.core[points.places]
        self.core_sample_indices_ = np.flatnonzero(self.core_distances_ <= eps)
        return self


@dataclass(eq=False, repr=False)
class HDBSCAN(Clusterer):
    """Run DBSCAN at every radius, and keep the clusters that last longest.

    Merges of equal height are undone together, so the order of the rows does not matter. The limit
    is 200,000 rows.

    Args:
        min_cluster_size: The fewest points that count as a cluster.
        min_samples: As in DBSCAN. By default it equals `min_cluster_size`.
        metric: A name that `lib.dissimilarity.dissimilarities` knows, or "precomputed".

    Attributes:
        labels_: Each row's cluster (n,), or -1 for noise.
        probabilities_: How far into its cluster's life each row lasts (n,), from 0 to 1.
        tree_: The single-linkage tree under mutual reachability, (n-1, 4).
    """

    min_cluster_size: int = 5
    min_samples: int | None = None
    _: KW_ONLY
    metric: Metric = "euclidean"

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the dense regions among the rows of X (n, d)."""
        table = dissimilarities(X, self.metric)
        self._start_fit(X, table.points.shape[1])
        n, size = len(table), check_count(self.min_cluster_size, "min_cluster_size", 2)
        samples = size if self.min_samples is None else check_count(self.min_samples, "min_samples")
        if n < max(samples, 2):
            raise ValueError(
                f"X has too few rows (n_samples={n}) for min_samples={samples}. "
                "Pass more rows, or lower min_samples."
            )
        if n > MAX_POINTS:
            raise ValueError(
                f"X has {n:,} rows, past the limit of {MAX_POINTS:,} for HDBSCAN. "
                "Pass a sample, or use DBSCAN."
            )
        self.tree_ = reachability_tree(Neighborhoods(table, samples, SPARE_NEIGHBORS))
        labels, self.probabilities_ = label_points(select(condense(self.tree_, size)), n)
        self.labels_ = _renumber(table.keys, labels)
        return self


def _renumber(keys: Floats, labels: Ints) -> Ints:
    """Number the clusters from 0 in the order of their means, and leave noise as it is."""
    numbered, member = np.full(len(labels), NOISE), labels != NOISE
    if member.any():
        compact = np.unique(labels[member], return_inverse=True)[1]
        numbered[member] = canonical_labels(keys[member], compact)
    return numbered
