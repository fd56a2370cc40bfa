"""The Bernoulli mixture estimator, fitted by EM."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import (
    Floats,
    Ints,
    as_generator,
    as_points,
    as_weights,
    check_count,
    check_distinct,
)
from lib._base.estimator import canonical_order
from lib._base.frames import column_names
from lib._base.progress import track
from lib.kmeans import KMeans
from lib.mixture.bernoulli import Bernoullis, e_step, log_joint, m_step, sample
from lib.mixture.estimators.base import InformationCriteria, MixtureEstimator, replay
from lib.mixture.fast.e_step import normalize
from lib.mixture.fast.m_step import Points
from lib.mixture.loop import State
from lib.mixture.search.climb import ROUGH_TOL, Method, Run, climb
from lib.mixture.search.starts import merge_copies


@dataclass(eq=False, repr=False, kw_only=True)
class BernoulliMixture(MixtureEstimator, InformationCriteria):
    """A mixture for 0/1 data, in which the columns are independent within each component.

    It is also called latent class analysis. Components are numbered by their means.

    Args:
        n_components: The number of components, K.
        tol: Stop when the log-likelihood still to be gained is estimated at under this much per
            row. With 0, run exactly `max_iter` iterations.
        max_iter: The most iterations for each start. Running out gives a `ConvergenceWarning`.
        n_init: The number of starts. Each is run roughly, and the most likely one is run in full.
        random_state: A seed or generator, for the starts and for `sample`.

    Attributes:
        weights_: (K,).
        means_: Each component's chance of a 1 in each column, (K, d). None is within 1e-6 of 0 or
            1, so no new row is impossible.
        mixture_: The two together, as `lib.mixture.bernoulli.Bernoullis`.
        labels_: Each row's most responsible component.
        converged_: Whether the run met `tol`.
        n_iter_: The number of iterations in the run that was kept.
        lower_bound_: The mean log-likelihood of the data.
        lower_bounds_: The same after each iteration.
    """

    n_init: int = 10

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X (n, d). A row of weight w counts as w copies of that row; y is ignored."""
        rows, weights = _as_binary(as_points(X), column_names(X)), as_weights(sample_weight, X)
        run = self._best_run(rows, weights, keep_all=False)
        self._start_fit(X, rows.shape[1])
        self.mixture_: Bernoullis = run.models[-1]
        self.weights_, self.means_ = self.mixture_
        self.labels_ = log_joint(rows, self.mixture_).argmax(axis=1)
        self._record(run, np.array(run.objectives) / weights.sum())
        return self

    def states(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[State]:
        """Yield each step of the run that `fit` would keep, leaving the estimator as it is."""
        rows, weights = _as_binary(as_points(X), column_names(X)), as_weights(sample_weight, X)
        run = self._best_run(rows, weights, keep_all=True)
        yield from replay(run.models, (e_step(rows, m)[0] for m in run.models), run.objectives)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        """Draw rows (n, d) from `mixture_`, with the component (n,) that each came from."""
        self._check_fitted()
        rng = as_generator(self.random_state)
        return sample(self.mixture_, check_count(n_samples, "n_samples"), rng)

    def _sound_fit(self, X: ArrayLike) -> tuple[Floats, int]:
        return self.score_samples(X), len(self.weights_) - 1 + self.means_.size

    def _log_joint(self, X: ArrayLike, read: Callable[[Floats], Any]) -> Any:
        rows = _as_binary(self._new_points(X), getattr(self, "feature_names_in_", None))
        return read(log_joint(rows, self.mixture_).T)

    def _best_run(self, rows: Floats, weights: Floats, keep_all: bool) -> Run:
        self._check_settings()
        k, rng = self.n_components, as_generator(self.random_state)
        used = weights > 0
        check_distinct(rows[used], k, "n_components")
        columns = np.vstack([np.ones(used.sum()), rows[used].T])
        points = merge_copies(Points(columns, weights[used], "diag", np.zeros(rows.shape[1])))
        X, counts = points.x.T, points.weights

        def weighted_e_step(_: Points, mixture: Bernoullis) -> tuple[Floats, float]:
            shares = log_joint(X, mixture).T.copy()
            return shares.T, float(normalize(shares, counts) @ counts)

        def start() -> Bernoullis:
            """K-means' groups, blurred: EM can hardly move a chance that starts at 0 or 1."""
            labels = KMeans(k, refine=False, random_state=rng).fit(X, sample_weight=counts).labels_
            return m_step(X, (np.eye(k)[labels] + 1 / k) * counts[:, None])

        method = Method(weighted_e_step, lambda _, r: m_step(X, r), self.tol, self.max_iter)
        rough = method._replace(tol=max(self.tol, ROUGH_TOL))
        starts = (start() for _ in track(range(self.n_init), "Starts"))
        best = max(starts, key=lambda start: climb(points, start, rough).objectives[-1])
        kept = climb(points, best, method, keep_all)
        order = canonical_order(kept.models[-1].means)
        return kept._replace(models=[Bernoullis(w[order], m[order]) for w, m in kept.models])


def _as_binary(rows: Floats, columns: Iterable[object] | None) -> Floats:
    if (other := (rows != 0) & (rows != 1)).any():
        i, j = np.unravel_index(other.argmax(), other.shape)
        column = int(j) if columns is None else list(columns)[j]
        raise ValueError(
            f"X holds {rows[i, j]:g} in row {i}, column {column!r}, but a Bernoulli mixture needs "
            "0s and 1s. Apply a threshold, as in X > 0, or use lib.GaussianMixture."
        )
    return rows
