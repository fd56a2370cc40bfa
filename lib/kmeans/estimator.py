"""The K-means estimator."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import (
    Floats,
    Ints,
    Seed,
    as_generator,
    as_new_points,
    as_points,
    as_weights,
    check_choice,
    check_count,
    check_distinct,
    check_flag,
    column_names,
)
from lib._base.blocks import row_blocks, serial_products
from lib._base.estimator import Clusterer, ConvergenceWarning, Transformer, canonical_order
from lib._base.progress import track
from lib._numeric.products import DistancesTo, Reals
from lib.kmeans.fast.lloyd import Bounds, fast_distortion, fast_errors, fast_steps
from lib.kmeans.fast.nearest import fast_assign
from lib.kmeans.fast.search import Swaps, greedy_plus_plus
from lib.kmeans.fast.sketch import SPARE_AXES, coreset, head_start
from lib.kmeans.refine import TRIALS, Relocation, Search, relocations
from lib.kmeans.starts import random_partition, random_points
from lib.kmeans.steps import Fit, State, converge, fill_empty, lloyd, unmeasured

INITS = {"k-means++": greedy_plus_plus, "random": random_points, "partition": random_partition}
SAMPLE = 4096  # the fewest rows on which refinement tries its swaps


@dataclass(eq=False, repr=False)
class KMeans(Transformer, Clusterer):
    """K-means: Lloyd's algorithm to an exact fixed point, then moves that escape a local optimum.

    Clusters are numbered by their centres' first coordinate, then second, and so on. Only a plain
    run (`refine=False`) from an array of centres keeps that array's order.

    Args:
        n_clusters: K, at most the number of distinct points.
        init: Where to start: "k-means++" (its greedy form), "random" (K different points),
            "partition" (the means of a random partition), or a (K, d) array of centres.
        n_init: How many starts to run. The lowest J wins. An array of centres is run once.
            "auto" is scikit-learn's rule: one start for "k-means++", and otherwise ten.
        refine: Whether to go on after convergence, moving centres that matter little into
            crowded clusters for as long as J falls. False gives plain Lloyd. Past about 9,000
            rows the moves are tried on a weighted sample, and past 6K + 72 columns first on a
            projection, so plain Lloyd can then happen to end lower.
        max_iter: The most iterations in one run of Lloyd's algorithm. A fit that it cuts short
            gives a warning.
        random_state: A seed or generator. The same seed gives the same result.

    Attributes:
        cluster_centers_: The (K, d) centres. Each is the mean of its cluster.
        labels_: Each row's cluster, equal to `predict` on the same rows.
        inertia_: J, the weighted sum of squared distances from the points to their centres.
        n_iter_: The iterations in the longest run of Lloyd's algorithm that led to the result.
    """

    n_clusters: int = 8
    init: str | ArrayLike = "k-means++"
    n_init: int | str = 1
    refine: bool = True
    max_iter: int = 10_000
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row of weight 3 counts as three rows; `y` is ignored."""
        points = self._fit_points(X, keep_float32=True)
        weights, starts, rng = self._begin(X, points, sample_weight)
        with serial_products():
            fits = (self._solve(points, weights, start, rng) for start in starts)
            best = min(fits, key=lambda fit: fit.distortion)
        if not best.converged:
            warnings.warn(
                f"K-means was still changing labels after max_iter={self.max_iter} iterations. "
                "Raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.cluster_centers_, self.labels_ = best.centers, best.labels.astype(np.intp)
        self.inertia_, self.n_iter_ = best.distortion, best.n_iter
        return self

    def states(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[State]:
        """Every half-step of plain Lloyd from the first start that `fit` would use.

        Clusters carry the numbers that a fit with `refine=False` gives them at the end.
        """
        points = as_points(X)
        weights, starts, rng = self._begin(X, points, sample_weight)
        start, order = next(starts), np.arange(self.n_clusters)
        if isinstance(self.init, str):
            order = canonical_order(self._search(Bounds(points, start), weights, rng)[0].centers)
        return (
            state._replace(centers=state.centers[order], labels=order.argsort()[state.labels])
            for state in lloyd(points, start, weights)
        )

    def relocations(self, X: ArrayLike) -> Iterator[Relocation]:
        """Refinement of the first start on the whole table: the swaps that it makes, in order."""
        points = as_points(X)
        weights, starts, rng = self._begin(X, points, None)
        return self._search(Bounds(points, next(starts)), weights, rng)[1]

    def predict(self, X: ArrayLike) -> Ints:
        """The number of each row's nearest centre. A tie goes to the lowest number."""
        return fast_assign(self._new_points(X, keep_float32=True), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Any:
        """The distance from each row to each centre, as an (n, K) array."""
        points = self._new_points(X)
        to_centers = DistancesTo(self.cluster_centers_)
        distances = np.empty((len(points), len(self.cluster_centers_)))
        for block in row_blocks(len(points), sum(self.cluster_centers_.shape)):
            np.sqrt(to_centers(points[block]), out=distances[block])
        return self._output(distances, X)

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """Fit, and return the distance from each row to each centre."""
        return self.fit(X, y, sample_weight).transform(X)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus J on these rows, so that higher is better."""
        points, centers = self._new_points(X), self.cluster_centers_
        weights = as_weights(sample_weight, X)
        return -fast_distortion(points, fast_assign(points, centers), centers, weights)

    def _width(self) -> int:
        return len(self.cluster_centers_)

    def _begin(
        self, X: ArrayLike, points: Reals, sample_weight: ArrayLike | None
    ) -> tuple[Reals, Iterator[Floats], np.random.Generator]:
        """Check the settings, and return the points' weights, the starts and their generator."""
        k, rng = check_count(self.n_clusters, "n_clusters"), as_generator(self.random_state)
        auto = 1 if isinstance(self.init, str) and self.init == "k-means++" else 10
        n_init = auto if self.n_init == "auto" else check_count(self.n_init, "n_init")
        check_count(self.max_iter, "max_iter")
        check_flag(self.refine, "refine")
        ones: Reals = np.broadcast_to(np.float32(1), len(points))  # these take no memory
        weights = ones if sample_weight is None else as_weights(sample_weight, X)
        if weights.all():
            check_distinct(points, k)
        else:
            name = "Among the rows with a positive weight, n_clusters"
            check_distinct(points[weights > 0], k, name)
        if isinstance(self.init, str) or self.init is None or callable(self.init):
            choose = INITS[check_choice(self.init, "init", INITS)]
            rounds = track(range(n_init), "K-means starts") if n_init > 1 else range(1)
            return weights, (choose(points, k, rng, weights) for _ in rounds), rng
        start = as_new_points(self.init, points.shape[1], column_names(X), "init")
        if len(start) != k:
            raise ValueError(f"init has {len(start)} centres, but n_clusters={k}. Make them agree.")
        return weights, iter([start]), rng

    def _solve(self, X: Reals, weights: Reals, start: Floats, rng: np.random.Generator) -> Fit:
        """Refine the start if asked to, and converge on all the rows."""
        if not self.refine:
            return self._finish(Bounds(X, start), weights, start)
        k = len(start)
        size = SAMPLE + 32 * k + len(X) // 32  # so the search is a small part of the work
        sample, sample_weights, ceiling = X, weights, np.inf
        if len(X) > 2 * size:
            sample, sample_weights, ceiling = coreset(X, weights, start, size, rng)
        wide = k > 1 and min(sample.shape) > 3 * (2 * k + SPARE_AXES)
        ahead = head_start(sample, sample_weights, start, rng, self._solve) if wide else None
        # After a head start, a few swaps a round catch what the projection hid.
        begin, trials = (start, TRIALS) if ahead is None else (ahead, TRIALS // 8)
        fit, swaps = self._search(bounds := Bounds(sample, begin), sample_weights, rng, trials)
        longest = fit.n_iter
        for swap in track(swaps, "K-means swaps"):
            if swap.kept:
                fit, longest = swap.after, max(longest, swap.after.n_iter)
        centers = self._numbered(fit.centers)
        bounds = bounds if sample is X else Bounds(X, centers)
        fit = self._finish(bounds, weights, centers, longest)
        # A sample can mislead, but the result must never be worse than the start.
        misled = fit.distortion > ceiling * (1 + 1e-9)
        return self._finish(Bounds(X, start), weights, start) if misled else fit

    def _search(
        self, bounds: Bounds, weights: Reals, rng: np.random.Generator, trials: int = TRIALS
    ) -> tuple[Fit, Iterator[Relocation]]:
        """Where plain Lloyd ends, and the swaps that refinement would make from there."""
        X, steps = bounds.to.Y, fast_steps(bounds)
        run = partial(converge, X, weights=weights, max_iter=self.max_iter, steps=steps)
        fit = run(bounds.centers)
        fast = Swaps(bounds.to, weights, fit.distortion)
        search = Search(run, fast_errors, fast.removal_costs, fast.iterate_each, trials)
        return fit, relocations(X, fit, rng, weights, search)

    def _finish(self, bounds: Bounds, weights: Reals, centers: Floats, longest: int = 0) -> Fit:
        """Converge, and number the clusters.

        Running means gather rounding errors, and new numbers can break ties in a new way. So the
        last word goes to a run that starts afresh and changes nothing.
        """
        X = bounds.to.Y
        for _ in range(self.max_iter):
            steps = fast_steps(bounds)._replace(distortion=unmeasured)
            fit = converge(X, centers, weights, self.max_iter, steps)
            centers, longest = self._numbered(fit.centers), max(longest, fit.n_iter)
            settled = fit.converged and fit.n_iter <= 2 and (centers == fit.centers).all()
            if settled or not fit.converged:
                break
        labels = fit.labels
        while not settled:  # out of iterations: still leave the clusters in order, and none empty
            labels = fill_empty(X, bounds.assign(X, centers), centers, weights, bounds.assign)
            centers = self._numbered(bounds.centers)
            settled = (centers == bounds.centers).all()
        J = fast_distortion(X, labels, centers, weights)
        return Fit(centers, labels, J, longest, fit.converged)

    def _numbered(self, centers: Floats) -> Floats:
        given = not (self.refine or isinstance(self.init, str))
        return centers if given else centers[canonical_order(centers)]
