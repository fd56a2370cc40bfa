"""K-medoids with scikit-learn's interface."""

from collections import deque
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from lib._base.arrays import Floats, Ints, Seed, as_generator, check_count, check_distinct
from lib._base.estimator import Clusterer
from lib._base.progress import track
from lib._numeric.groups import sorted_rows
from lib.dissimilarity import Metric, dissimilarities
from lib.medoids import fast
from lib.medoids.steps import State, assign, pam

MAX_POINTS = 20_000  # the table of dissimilarities then takes 3.2 GB
BATCH_ROWS = 64


@dataclass(eq=False, repr=False)
class KMedoids(Clusterer):
    """Choose the k rows from which the others are least dissimilar in total, by PAM's swaps.

    The limit is 20,000 rows.

    Args:
        n_clusters: How many medoids to choose.
        metric: A name that `lib.dissimilarity.dissimilarities` knows, such as "gower" for a
            DataFrame with categories, or "precomputed" if X is the table itself.
        n_init: How many starts to try. "auto" is 20,000 / n, kept between 3 and 50.
        random_state: A seed or a generator, for the starts.

    Attributes:
        medoid_indices_: The position of each medoid among the rows of X, (k,).
        labels_: Each row's cluster (n,).
        inertia_: The total dissimilarity of the rows from their medoids.
    """

    n_clusters: int = 8
    metric: Metric = "euclidean"
    _: KW_ONLY
    n_init: int | str = "auto"
    random_state: Seed = None

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the medoids among the rows of X (n, d)."""
        table = dissimilarities(X, self.metric)
        self._start_fit(X, table.points.shape[1])
        n, k = len(table), check_count(self.n_clusters, "n_clusters")
        n_init = min(max(20_000 // n, 3), 50) if self.n_init == "auto" else self.n_init
        starts, rng = range(check_count(n_init, "n_init")), as_generator(self.random_state)
        if n > MAX_POINTS:
            raise ValueError(
                f"X has {n:,} rows, past the limit of {MAX_POINTS:,} for K-medoids, which compares "
                "every pair. Fit on a sample, and then predict for all the rows."
            )
        check_distinct(table.keys, k)
        order = sorted_rows(table.keys)  # so that the order of the rows settles nothing
        D = table.between(order, order)
        np.fill_diagonal(D, 0)
        ends = [_search(D, k, rng) for _ in track(starts, "K-medoids")]
        best = min(ends, key=lambda state: state.loss)
        medoids = np.sort(best.medoids)
        self.medoid_indices_, self.inertia_ = order[medoids], best.loss
        self.labels_ = assign(D, medoids)[order.argsort()]
        self._medoids = copy(table)  # it keeps only their rows, to measure new ones against
        self._medoids.points = table.points[self.medoid_indices_]
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's nearest medoid. If precomputed, X goes from new rows to the fitted ones."""
        return self._to_medoids(X).argmin(axis=1)

    def score(self, X: Any, y: object = None) -> float:
        """Minus the total dissimilarity of these rows from their nearest medoids."""
        return -float(self._to_medoids(X).min(axis=1).sum())

    def _to_medoids(self, X: Any) -> Floats:
        self._check_fitted()
        precomputed = self._medoids.metric == "precomputed"
        columns = self.medoid_indices_ if precomputed else slice(None)
        return self._medoids.from_new(X, columns, model="KMedoids")


def _search(D: Floats, k: int, rng: np.random.Generator) -> State:
    batches = np.array_split(rng.permutation(len(D)), 1 + len(D) // max(BATCH_ROWS, 2 * k))
    return deque(pam(D, _spread_out(D, k, rng), fast.eager_swaps(batches)), maxlen=1)[0]


def _spread_out(D: Floats, k: int, rng: np.random.Generator) -> Ints:
    """As in k-means++, draw each medoid in proportion to the points' shares of the loss so far."""
    medoids = [int(rng.integers(len(D)))]
    nearest = D[medoids[0]]
    while len(medoids) < k:
        if not nearest.any():
            raise ValueError(
                f"n_clusters={k}, but this metric finds only {len(medoids)} distinct points. "
                f"Ask for at most {len(medoids)}."
            )
        medoids.append(int(rng.choice(len(D), p=nearest / nearest.sum())))
        nearest = np.minimum(nearest, D[medoids[-1]])
    return np.array(medoids)
