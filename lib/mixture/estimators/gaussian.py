"""The Gaussian mixture estimator, fitted by EM."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import Floats, check_flag
from lib._base.estimator import canonical_order
from lib._base.frames import like, match_columns
from lib.mixture.estimators.base import BaseGaussianMixture, Data, InformationCriteria
from lib.mixture.estimators.given import as_shape, from_public
from lib.mixture.fast import gaps
from lib.mixture.fast.e_step import e_step
from lib.mixture.fast.m_step import (
    Factors,
    Model,
    Moments,
    collapsed,
    factorize,
    is_empty,
    m_step,
    outer,
    restrict,
)
from lib.mixture.frame import LEAST_FLOOR
from lib.mixture.search.climb import ROUGH_TOL, Method, Run, best_run, climb
from lib.mixture.search.moves import split_and_merge
from lib.mixture.search.starts import nearest_groups, partitions, soften, with_none_empty

Given = tuple[Floats | None, Floats | None, Floats | None]


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianMixture(BaseGaussianMixture, InformationCriteria):
    """A mixture of Gaussians, fitted by maximum likelihood with EM.

    The fit does not depend on the data's origin or units: one unit for each column, or one for
    all if the components are spherical. Components are numbered by their means, or as in
    `means_init`.

    Args:
        n_components: The number of Gaussians, K.
        covariance_type: "full" (any ellipsoid each), "tied" (one ellipsoid for all), "diag"
            (aligned with the axes) or "spherical".
        tol: Stop when the log-likelihood still to be gained is estimated at under this much per
            point. With 0, run exactly `max_iter` plain iterations.
        reg_covar: The floor under every variance. One above the floor is left as it is. By default
            it follows each column's rounding: a quarter of the squared step between its values,
            or a half for a yes/no column, so that no component gains by sitting on one value. A
            number sets it to that fraction of each column's squared spread.
        max_iter: The most iterations for each start. Running out gives a `ConvergenceWarning`.
        n_init: The number of starts. The most likely one is kept, but a collapsed fit never
            beats a sound one.
        init_params: How the data are first split: "kmeans", or around centres from "k-means++",
            "random_from_data" or "random" (the means of a random partition).
        weights_init: Starting weights, (K,).
        means_init: Starting means, (K, d).
        precisions_init: Starting inverse covariances, shaped like `precisions_`.
        accelerate: When EM proves slow, leap ahead along its path if that raises the likelihood.
        refine: As EM settles, try merging two components and splitting a group afresh, and go on
            if the likelihood rises. Not done from a start that you give, or if `tol` is 0.
        allow_missing: Take NaN for a value that is missing at random, and use the rest of its row.
            `impute` then fills the gaps. By default NaN is refused.
        random_state: A seed or generator, for the starts and for `sample`.

    Attributes:
        weights_: (K,).
        means_: (K, d).
        covariances_: (K, d, d) if full, (d, d) if tied, (K, d) if diag, (K,) if spherical.
        precisions_: Their inverses, in the same shape.
        labels_: Each row's most responsible component.
        collapsed_: Whether a component has shrunk onto the floor in a direction in which the
            data vary, as on an outlier or a repeated value. Its likelihood then reflects the
            floor, so compare such fits by `bic` or `aic`, which discount it, and not by `score`.
        converged_: Whether the run met `tol`.
        n_iter_: The number of iterations in the run that was kept.
        lower_bound_: The mean log-likelihood of the data.
        lower_bounds_: The same after each iteration.
    """

    weights_init: ArrayLike | None = None
    means_init: ArrayLike | None = None
    precisions_init: ArrayLike | None = None
    refine: bool = True
    allow_missing: bool = False

    def impute(self, X: ArrayLike) -> Any:
        """X with each gap (NaN) at its expected value, given the rest of its row.

        It needs `allow_missing=True`. A DataFrame comes back as a DataFrame.
        """
        rows, (origin, units, _) = self._new_points(X).copy(), self._frame
        points = self._lay_out(rows)
        if points.missing is not None:
            expected = origin + gaps.expected_rows(points, self._model) * units
            rows[points.missing] = expected[points.missing]
        return like(match_columns(X, getattr(self, "feature_names_in_", None)), rows)

    def _keep(self, X: ArrayLike, data: Data, model: Model) -> None:
        super()._keep(X, data, model)
        self._collapsed = collapsed(data.points, model)
        self._overall = data.points.overall if model.factors.floored.any() else None

    def _sound_fit(self, X: ArrayLike) -> tuple[Floats, int]:
        rows, model, floor = self._new_points(X), self._model, self._frame.floor
        k, d = model.means.shape
        if self._overall is not None:
            count, mean, covariance = self._overall
            covariance = restrict(covariance, count, self._type)
            model = _widened(model, self._collapsed, factorize(covariance, mean, floor), floor)
            # A constant column, or one made of others, has no parameters to fit.
            flat = factorize(covariance, mean, LEAST_FLOOR).floored
            d -= int(min(flat[0], self._model.factors.floored.min()))
        triangle = d * (d + 1) // 2
        spreads = {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}
        return self._log_densities(rows, model), (k - 1) + k * d + spreads[self._type]

    def _best_run(self, data: Data, keep_all: bool) -> Run:
        points, given = data.points, self._given(data)
        own_start = any(part is not None for part in given)
        refine = check_flag(self.refine, "refine") and self.tol > 0 and not own_start
        step = e_step if points.missing is None else gaps.e_step
        moves = partial(split_and_merge, rng=data.rng) if refine else None
        method = Method(step, m_step, self.tol, self.max_iter, self.accelerate, moves)
        runs = []
        for start in self._starts(data, given):
            if own_start and is_empty(step(data.sample, start)[0].counts).any():
                start = with_none_empty(points, start, step(points, start)[0])
            if refine and data.drawn:  # try the moves on the sample, then finish on all the data
                rough = climb(data.sample, start, method._replace(tol=max(self.tol, ROUGH_TOL)))
                runs.append(climb(points, rough.models[-1], method._replace(moves=None), keep_all))
            else:
                runs.append(climb(data.sample if refine else points, start, method, keep_all))
        run = best_run(points, runs)
        order = canonical_order(run.models[-1].means)
        return run.reordered(order) if self.means_init is None else run

    def _starts(self, data: Data, given: Given) -> Iterator[Model]:
        """The model for each start: what the user gave, and the rest from a partition."""
        counts, means, covariances = given
        if counts is not None and means is not None and covariances is not None:
            yield m_step(data.points, Moments(counts, means, covariances))
            return
        restarts = partitions(
            data.sample, self.n_components, self.init_params, self.n_init, data.rng
        )
        for groups in restarts if means is None else [nearest_groups(data.sample, means)]:
            pairs = zip(given, soften(data.sample, groups), strict=True)
            parts = (found if theirs is None else theirs for theirs, found in pairs)
            yield m_step(data.points, Moments(*parts))

    def _given(self, data: Data) -> Given:
        """The starting counts, means and covariances that the user gave, in the frame."""
        (origin, units, _), k, d = data.frame, self.n_components, data.points.d
        counts = means = covariances = None
        if self.weights_init is not None:
            weights = as_shape(self.weights_init, "weights_init", (k,))
            if weights.min() <= 0 or abs(weights.sum() - 1) > 1e-6:
                raise ValueError(f"weights_init must be positive and sum to 1, not {weights}.")
            counts = weights * data.points.total
        if self.means_init is not None:
            means = (as_shape(self.means_init, "means_init", (k, d)) - origin) / units
        if self.precisions_init is not None:
            given = from_public(self.precisions_init, "precisions_init", self.covariance_type, k, d)
            given = given * outer(units[None], given)
            covariances = 1 / given if given.ndim == 2 else np.linalg.inv(given).astype(float)
        return counts, means, covariances


def _widened(model: Model, which: np.ndarray, overall: Factors, floor: Floats) -> Model:
    """The model with those components, where they are flat, as wide as all the data are.

    That is a sound mixture, so its likelihood can be compared with any other's. A component still
    earns its place by setting an outlier apart, but earns nothing by being thin.
    """
    own, covariances = model.factors, model.factors.covariances.copy()
    for k in np.flatnonzero(which):
        flat = own.on_floor[k]
        if covariances.ndim == 2:
            covariances[k, flat] = overall.covariances[0, flat]
        else:
            # Along the flat axes, with the others held fixed, the data have these deviations.
            axes = own.covariances[k] @ own.whiteners[k, flat].T
            _, narrowness, turn = np.linalg.svd(overall.whiteners[0] @ axes, full_matrices=False)
            wanted = axes @ turn.T / np.maximum(narrowness, 1e-16 * narrowness[0])
            covariances[k] += wanted @ wanted.T - axes @ axes.T
    return model._replace(factors=factorize(covariances, model.means, floor))
