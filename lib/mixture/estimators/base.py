"""What the mixture estimators share: checking the data, and keeping and using the fit."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import (
    Floats,
    Ints,
    Seed,
    as_generator,
    as_points,
    as_weights,
    check_choice,
    check_count,
    check_distinct,
    check_flag,
    check_number,
)
from lib._base.blocks import serial_products
from lib._base.estimator import Clusterer, ConvergenceWarning
from lib.mixture.fast import gaps
from lib.mixture.fast.e_step import log_joint, normalize
from lib.mixture.fast.m_step import COVARIANCE_TYPES, Model, Points, as_matrices, collapsed, outer
from lib.mixture.frame import Frame, find_frame
from lib.mixture.loop import MAX_ITER, TOL, State
from lib.mixture.search.climb import Run
from lib.mixture.search.starts import SEEDINGS, draw_sample, merge_copies
from lib.mixture.steps import Mixture, sample_mixture


class Data(NamedTuple):
    """The checked input of a fit.

    `points` are the rows that have weight. Starts are found on `sample`, which holds each distinct
    point once, unless it is `drawn` at random from too many.
    """

    frame: Frame
    points: Points
    every_row: Points
    sample: Points
    drawn: bool
    rng: np.random.Generator


def replay(
    mixtures: Iterable[Any], responsibilities: Iterable[Floats], objectives: Iterable[float]
) -> Iterator[State]:
    """The states of a finished run, as `em` yields them."""
    before = None
    for mixture, after, objective in zip(mixtures, responsibilities, objectives, strict=True):
        if before is not None:
            yield State("M", mixture, before, objective)
        yield State("E", mixture, before := after, objective)


@dataclass(eq=False, repr=False)
class MixtureEstimator(Clusterer):
    """A clusterer that also gives a density, through `score_samples`."""

    _kind = "density_estimator"
    n_components: int = 1
    _: KW_ONLY
    tol: float = TOL
    max_iter: int = MAX_ITER
    n_init: int = 1
    random_state: Seed = None

    def predict(self, X: ArrayLike) -> Ints:
        """Each row's most responsible component, (n,)."""
        return self._log_joint(X, _labels)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each component's responsibility for each row, (n, K)."""
        return _responsibilities(self._log_joint(X, np.asarray))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log density of `mixture_` at each row, (n,)."""
        return self._log_joint(X, normalize)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The mean log density of the rows."""
        return float(np.average(self.score_samples(X), weights=as_weights(sample_weight, X)))

    def _log_joint(self, X: ArrayLike, read: Callable[[Floats], Any]) -> Any:
        """What `read` makes of log p(x, z = k), as (K, n)."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        check_count(self.n_components, "n_components")
        check_count(self.max_iter, "max_iter", minimum=0)
        check_count(self.n_init, "n_init")
        check_number(self.tol, "tol")

    def _record(self, run: Run, bounds: Floats) -> None:
        self.lower_bound_, self.lower_bounds_ = float(bounds[-1]), bounds[1:]
        self.converged_, self.n_iter_ = run.converged, len(run.objectives) - 1
        if self.tol > 0 and not run.converged:
            warnings.warn(
                f"{type(self).__name__} had not settled after max_iter={self.max_iter} "
                "iterations. Raise max_iter, or ask for fewer components.",
                ConvergenceWarning,
                stacklevel=3,
            )


class InformationCriteria:
    """For a model that is fitted by maximum likelihood."""

    def bic(self, X: ArrayLike) -> float:
        """The Bayesian information criterion: lower is better.

        Collapse earns nothing. In the directions in which a Gaussian has collapsed, it is scored
        as if it were as wide as all the data.
        """
        logs, n_parameters = self._sound_fit(X)
        return float(n_parameters * np.log(len(logs)) - 2 * logs.sum())

    def aic(self, X: ArrayLike) -> float:
        """Akaike's information criterion: lower is better. Collapse is treated as in `bic`."""
        logs, n_parameters = self._sound_fit(X)
        return float(n_parameters * 2 - 2 * logs.sum())

    def _sound_fit(self, X: ArrayLike) -> tuple[Floats, int]:
        """The rows' log densities with collapse discounted, and the number of free parameters."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class BaseGaussianMixture(MixtureEstimator):
    """A mixture of Gaussians, which is fitted and kept in a `Frame`."""

    _per_row = True  # whether `lower_bound_` is a mean over the rows, and not their total
    covariance_type: str = "full"
    _: KW_ONLY
    reg_covar: float | None = None
    init_params: str = "kmeans"
    accelerate: bool = True

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X (n, d). A row of weight w counts as w copies of that row; y is ignored."""
        with serial_products():
            data = self._data(X, sample_weight)
            run = self._best_run(data, keep_all=False)
            self._keep(X, data, run.models[-1])
        self._record(run, _in_own_units(data, run) / (data.points.total if self._per_row else 1))
        return self

    def states(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[State]:
        """Yield each step of the run that `fit` would keep, leaving the estimator as it is."""
        with serial_products():
            data = self._data(X, sample_weight)
            run = self._best_run(data, keep_all=True)
        mixtures = (_as_mixture(data.frame, model) for model in run.models)
        joints = (_read(data.every_row, model, np.asarray) for model in run.models)
        yield from replay(mixtures, map(_responsibilities, joints), _in_own_units(data, run))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log density of `mixture_` at each row, (n,)."""
        rows = self._new_points(X)
        return self._log_densities(rows, self._model._replace(log_weights=np.log(self.weights_)))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        """Draw points (n, d) from `mixture_`, with the component (n,) that each came from."""
        mixture, rng = self.mixture_, as_generator(self.random_state)
        return sample_mixture(mixture, check_count(n_samples, "n_samples"), rng)

    @property
    def mixture_(self) -> Mixture:
        """The fit as a `Mixture`, with (K, d, d) covariances whatever the type."""
        self._check_fitted()
        return _as_mixture(self._frame, self._model)

    @property
    def precisions_cholesky_(self) -> Floats:
        """Upper triangular U, with U @ U.T the precision, shaped like `precisions_`."""
        self._check_fitted()
        if self._model.factors.covariances.ndim == 2:
            return np.sqrt(self.precisions_)
        return np.triu(np.linalg.inv(np.linalg.cholesky(self.covariances_)).mT)

    def _data(self, X: ArrayLike, sample_weight: ArrayLike | None) -> Data:
        """Check the settings and the data."""
        self._check_settings()
        kind = check_choice(self.covariance_type, "covariance_type", COVARIANCE_TYPES)
        check_choice(self.init_params, "init_params", ["kmeans", *SEEDINGS])
        check_flag(self.accelerate, "accelerate")
        floor = None if self.reg_covar is None else check_number(self.reg_covar, "reg_covar")
        rows = as_points(X, allow_missing=self._takes_gaps())
        used, weights = rows, as_weights(sample_weight, X)
        if not weights.all():
            used, weights = rows[weights > 0], weights[weights > 0]
        if self._takes_gaps():
            gaps.check_measured(used, X)
        frame = find_frame(used, self.n_components, kind == "spherical", floor)
        points = _lay_out(used, weights, frame, kind)
        check_distinct(points.x.T, self.n_components, "n_components")
        every_row = points if used is rows else _lay_out(rows, np.ones(len(rows)), frame, kind)
        drawn = draw_sample(points, self.n_components, rng := as_generator(self.random_state))
        return Data(frame, points, every_row, drawn or merge_copies(points), bool(drawn), rng)

    def _keep(self, X: ArrayLike, data: Data, model: Model) -> None:
        """Set the fitted attributes."""
        self._start_fit(X, data.points.d)
        self._frame, self._model, self._type = data.frame, model, self.covariance_type
        (origin, units, _), factors = data.frame, model.factors
        squares = outer(units[None], factors.covariances)
        self.weights_, self.means_ = model.weights, origin + model.means * units
        self.covariances_ = _to_public(factors.covariances * squares, self._type)
        self.precisions_ = _to_public(factors.precisions / squares, self._type)
        self.collapsed_ = bool(collapsed(data.points, model).any())
        self.labels_ = _read(data.every_row, model, _labels)

    def _best_run(self, data: Data, keep_all: bool) -> Run:
        raise NotImplementedError

    def _log_joint(self, X: ArrayLike, read: Callable[[Floats], Any]) -> Any:
        return _read(self._lay_out(self._new_points(X)), self._model, read)

    def _lay_out(self, rows: Floats) -> Points:
        return _lay_out(rows, np.ones(len(rows)), self._frame, self._type)

    def _log_densities(self, rows: Floats, model: Model) -> Floats:
        logs = _read(self._lay_out(rows), model, normalize)
        return logs - ~np.isnan(rows) @ np.log(self._frame.units)


def _in_own_units(data: Data, run: Run) -> Floats:
    """A run's objectives for the data as they were given, and not in the frame."""
    points = data.points
    measured = points.total if points.missing is None else points.weights @ ~points.missing
    return np.array(run.objectives) - (measured * np.log(data.frame.units)).sum()


def _to_public(compact: Floats, covariance_type: str) -> Floats:
    """Compact covariances in scikit-learn's shape for the type."""
    if covariance_type == "tied":
        return compact[0]
    return compact[:, 0] if covariance_type == "spherical" else compact


def _lay_out(rows: Floats, weights: Floats, frame: Frame, covariance_type: str) -> Points:
    """The rows as the fast steps read them."""
    points = Points(frame.columns(rows), weights, covariance_type, frame.floor)
    if not np.isnan(rows.min()):
        return points
    np.nan_to_num(points.columns, copy=False)
    return replace(points, missing=np.isnan(rows))


def _read(points: Points, model: Model, read: Callable[[Floats], Any]) -> Any:
    return (log_joint if points.missing is None else gaps.log_joint)(points, model, read)


def _labels(joint: Floats) -> Ints:
    return joint.argmax(axis=0)


def _responsibilities(joint: Floats) -> Floats:
    normalize(joint)
    return joint.T


def _as_mixture(frame: Frame, model: Model) -> Mixture:
    """A model in the data's own units."""
    origin, units, _ = frame
    covariances = as_matrices(model.factors.covariances, len(model.means)) * np.outer(units, units)
    return Mixture(model.weights, origin + model.means * units, covariances)
