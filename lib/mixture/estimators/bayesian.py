"""The Bayesian Gaussian mixture estimator, fitted by variational inference."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import Floats, check_choice, check_flag, check_number
from lib._base.estimator import canonical_order
from lib.mixture.estimators.base import BaseGaussianMixture, Data
from lib.mixture.estimators.given import as_shape, from_public
from lib.mixture.fast.e_step import e_step
from lib.mixture.fast.m_step import Model, Moments, Points, as_matrices, factorize, outer, restrict
from lib.mixture.fast.variational import variational_m_step
from lib.mixture.search.climb import Method, Run, best_run, climb
from lib.mixture.search.moves import empty_one, is_live
from lib.mixture.search.starts import partitions
from lib.mixture.variational import Prior

WEIGHT_PRIORS = ("dirichlet_distribution", "dirichlet_process")
REMOTE = 30  # times as far from the columns' medians as the group of the median point


@dataclass(eq=False, repr=False, kw_only=True)
class BayesianGaussianMixture(BaseGaussianMixture):
    """A Gaussian mixture with priors on its parameters, fitted by mean-field variational inference.

    Components that the data do not need are left empty, and are numbered last. A prior left as
    None is set from the data, so that the fit depends on neither their origin nor their units.
    The settings not listed here are those of `GaussianMixture`, with the ELBO as the objective.

    Args:
        n_components: The most components that may be used, K.
        weight_concentration_prior_type: "dirichlet_distribution" or "dirichlet_process".
        weight_concentration_prior: Small values favour few components. By default 1 / K.
        mean_precision_prior: How many points the prior on each mean is worth. By default so few
            that the farthest cluster is no surprise.
        mean_prior: Where the means are expected, (d,). By default the mean of the data, without
            any group that lies far from all the rest.
        degrees_of_freedom_prior: How many points the prior on each covariance is worth. By
            default d.
        covariance_prior: The expected covariance times `degrees_of_freedom_prior`: (d, d) if full
            or tied, (d,) if diag, a number if spherical. By default the covariance expected is
            that within the starting clusters, not that of all the data.
        prune: As the run settles, try emptying each component, and go on from there if the
            ELBO rises. Ignored when `tol` is 0.

    Attributes:
        weights_: The expected weights, (K,). `means_`, `covariances_` (the inverses of the expected
            precisions) and the rest are as for `GaussianMixture`.
        counts_: How many points each component is responsible for, (K,).
        n_active_: How many components are not empty.
        weight_concentration_: The prior concentration plus each count, (K,).
        mean_precision_: The prior mean precision plus each count, (K,).
        degrees_of_freedom_: The prior degrees of freedom plus each count; one number if tied.
        prior_: The prior that was used, as a `Prior`. Its parts are also under the settings' names
            with a final underscore, such as `covariance_prior_`.
        lower_bound_: The ELBO, with every constant: a lower bound on the log evidence.
        lower_bounds_: The same after each iteration.
    """

    weight_concentration_prior_type: str = "dirichlet_distribution"
    weight_concentration_prior: float | None = None
    mean_precision_prior: float | None = None
    mean_prior: ArrayLike | None = None
    degrees_of_freedom_prior: float | None = None
    covariance_prior: ArrayLike | None = None
    prune: bool = True

    _per_row = False

    def _keep(self, X: ArrayLike, data: Data, model: Model) -> None:
        super()._keep(X, data, model)
        alpha0, beta0, mean0, nu0, covariance0 = model.prior
        origin, units, _ = data.frame
        self.counts_ = counts = model.counts
        self.n_active_ = int(is_live(counts).sum())
        self.weight_concentration_, self.mean_precision_ = alpha0 + counts, beta0 + counts
        self.degrees_of_freedom_ = nu0 + (counts.sum() if self._type == "tied" else counts)
        expected = covariance0 * outer(units[None], covariance0[None])
        self.weight_concentration_prior_, self.mean_precision_prior_ = alpha0, beta0
        self.mean_prior_, self.degrees_of_freedom_prior_ = origin + mean0 * units, nu0
        self.covariance_prior_ = nu0 * expected[(0, 0) if self._type == "spherical" else 0]
        self.prior_ = Prior(
            alpha0, beta0, self.mean_prior_, nu0, as_matrices(expected, 1)[0].copy()
        )

    def _best_run(self, data: Data, keep_all: bool) -> Run:
        kind = check_choice(
            self.weight_concentration_prior_type, "weight_concentration_prior_type", WEIGHT_PRIORS
        )
        points, k = data.points, self.n_components
        starts = partitions(data.sample, k, self.init_params, self.n_init, data.rng)
        prior, room = self._prior(data, first := next(starts))
        m_step = partial(variational_m_step, prior=prior, process=kind == "dirichlet_process")
        moves = (
            partial(empty_one, m_step=m_step, room=room)
            if check_flag(self.prune, "prune")
            else None
        )
        method = Method(e_step, m_step, self.tol, self.max_iter, self.accelerate, moves)
        models = (m_step(points, groups) for groups in chain([first], starts))
        run = best_run(points, [climb(points, model, method, keep_all) for model in models])
        order = canonical_order(run.models[-1].means)
        spare = ~is_live(run.models[-1].counts)[order]
        return run.reordered(order[np.argsort(spare, kind="stable")])

    def _prior(self, data: Data, groups: Moments) -> tuple[Prior, float]:
        """The prior in the frame. What the user left open is set from the first start's groups.

        Also returns what each component pays, in the ELBO, for that prior to reach remote groups.
        """
        (origin, units, _), points, kind = data.frame, data.points, self.covariance_type
        alpha0 = self._above("weight_concentration_prior", 0, default=1 / self.n_components)
        least = 0 if points.diagonal else points.d - 1
        nu0 = self._above("degrees_of_freedom_prior", least, default=points.d)
        if self.covariance_prior is None:
            covariance0 = _typical_covariance(data.sample, groups)
        else:
            given = from_public(self.covariance_prior, "covariance_prior", kind, None, points.d)
            covariance0 = (given / outer(units[None], given))[0] / nu0
        from_middle = _squared_lengths(groups.means, covariance0)
        usual = np.quantile(from_middle, 0.5, weights=groups.counts, method="inverted_cdf")
        near = from_middle <= REMOTE**2 * usual
        if self.mean_prior is not None:
            mean0 = (as_shape(self.mean_prior, "mean_prior", (points.d,)) - origin) / units
        elif near.all():
            mean0 = points.x @ points.weights / points.total
        else:
            mean0 = np.average(groups.means[near], axis=0, weights=groups.counts[near])
        squares = _squared_lengths(groups.means - mean0, covariance0)
        beta0, for_near = (
            self._above("mean_precision_prior", 0, default=_vague(part, points.d))
            for part in (squares, squares[near])
        )
        # The vaguer prior is lower at its centre, but falls off more slowly.
        room = points.d * np.log(for_near / beta0) - (for_near - beta0) * squares[near].mean()
        return Prior(alpha0, beta0, mean0, nu0, covariance0), room / 2

    def _above(self, name: str, limit: float, default: float) -> float:
        if (value := getattr(self, name)) is None:
            return float(default)
        if check_number(value, name, low=-1e100) <= limit:
            raise ValueError(f"{name} must be greater than {limit}, not {value!r}.")
        return float(value)


def _typical_covariance(sample: Points, groups: Moments) -> Floats:
    """The covariance to expect of one component: that within the starting groups.

    The covariance of all the data would grow with the distances between clusters, and inflate
    every component. For the same reason it is scaled down to the tightest sizeable group.
    """
    (counts, _, own), origin = groups, np.zeros((1, sample.d))
    pooled = restrict(restrict(own, counts, "tied"), counts[:1], sample.covariance_type)
    if pooled.ndim == 3 and len(sample) - len(counts) < 2 * sample.d:  # too few for correlations
        pooled = pooled * np.eye(sample.d)
    if sample.covariance_type != "tied":
        factors = factorize(pooled, origin, sample.floor)
        varying = max(1, sample.d - factors.floored[0])
        sizes = (own * factors.precisions).reshape(len(counts), -1).sum(axis=1) / varying
        points = counts * len(sample) / sample.total
        sizeable = (points >= 10) & (sizes > 1e-12)
        # Among equal groups one is the tightest by chance, so allow each three standard errors.
        allowance = np.exp(3 * np.sqrt(2 / (points[sizeable] * varying)))
        pooled = pooled * (sizes[sizeable] * allowance).min(initial=1.0)
    return factorize(pooled, origin, sample.floor).covariances[0]


def _vague(squares: Floats, d: int) -> float:
    """The mean precision under which these squared offsets are typical, and none is a surprise.

    A vaguer prior would charge each component for room that none uses, and merge real groups.
    """
    return float(min(1, d / squares.mean(), 4 / squares.max()))


def _squared_lengths(offsets: Floats, covariance0: Floats) -> Floats:
    """One more than the squared Mahalanobis length of each of the offsets (K, d)."""
    precision = factorize(covariance0[None], offsets[:1] * 0, 0.0).precisions
    return 1 + (outer(offsets, precision) * precision).reshape(len(offsets), -1).sum(axis=1)
