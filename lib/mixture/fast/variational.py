"""The variational M step from moments, for every covariance type and both priors on weights."""

import numpy as np

from lib._base.arrays import Floats
from lib.mixture.fast.m_step import (
    Factors,
    Model,
    Moments,
    Points,
    factorize,
    outer,
    restrict,
    times,
)
from lib.mixture.variational import Prior, dirichlet_divergence


def variational_m_step(points: Points, moments: Moments, prior: Prior, process: bool) -> Model:
    """The posterior, ready for an E step. With `process`, the weights are a Dirichlet process."""
    alpha0, beta0, mean0, nu0, covariance0 = prior
    counts, kind = moments.counts, points.covariance_type
    beta, nu = beta0 + counts, nu0 + (counts.sum(keepdims=True) if kind == "tied" else counts)
    offsets = moments.means - mean0
    means = moments.means - times(beta0 / beta, offsets)
    own = moments.covariances + times(beta0 / beta, outer(offsets, moments.covariances))
    scatters = nu0 * covariance0 + times(nu - nu0, restrict(own, counts, kind))
    factors = factorize(times(1 / nu, scatters), means, points.floor)
    uncertainty, of_gaussians = _gaussian_wishart(beta, means, nu, factors, prior, kind)
    weights, log_weights, of_weights = (_stick_breaking if process else _dirichlet)(counts, alpha0)
    log_weights = log_weights - uncertainty
    return Model(counts, weights, log_weights, means, factors, of_gaussians + of_weights, prior)


def _dirichlet(counts: Floats, alpha0: Floats | float) -> tuple[Floats, Floats, float]:
    """The expected weights and log weights, and their divergence from the prior."""
    from scipy.special import digamma

    alpha = alpha0 + counts
    total = alpha.sum(axis=-1, keepdims=True)
    return alpha / total, digamma(alpha) - digamma(total), dirichlet_divergence(alpha, alpha0)


def _stick_breaking(counts: Floats, alpha0: float) -> tuple[Floats, Floats, float]:
    """The same where each component breaks its weight off what is left. Largest first is best."""
    order = np.argsort(-counts, kind="stable")
    later = np.append(np.cumsum(counts[order[:0:-1]])[::-1], 0.0)
    breaks = np.column_stack([counts[order], later])
    fractions, logs, divergence = _dirichlet(breaks, np.array([1.0, alpha0]))

    def log_pieces(logs: Floats) -> Floats:
        return (logs[:, 0] + np.append(0.0, np.cumsum(logs[:-1, 1])))[np.argsort(order)]

    weights = np.exp(log_pieces(np.log(fractions)))
    return weights / weights.sum(), log_pieces(logs), divergence


def _gaussian_wishart(
    beta: Floats, means: Floats, nu: Floats, factors: Factors, prior: Prior, covariance_type: str
) -> tuple[Floats, float]:
    """How far each component's expected log density lies below log N(x | mean, covariance), and
    their total divergence from the prior."""
    _, beta0, mean0, nu0, covariance0 = prior
    d, precisions = means.shape[1], factors.precisions
    gaps, normalizers = _wishart(np.append(nu, nu0), d, covariance_type)
    log_determinant0 = (
        np.linalg.slogdet(covariance0)[1] if covariance0.ndim == 2 else np.log(covariance0).sum()
    )
    traces = (precisions * covariance0).reshape(len(nu), -1).sum(axis=1)
    mismatch = nu0 * (traces + factors.log_determinants - log_determinant0) - nu * d
    of_precisions = (mismatch - (nu - nu0) * gaps[:-1]) / 2 + normalizers[-1] - normalizers[:-1]
    distances = (outer(means - mean0, precisions) * precisions).sum()
    of_means = (d * (beta0 / beta - 1 - np.log(beta0 / beta)).sum() + beta0 * distances) / 2
    return (d / beta + gaps[:-1]) / 2, float(of_precisions.sum() + of_means)


def _wishart(nu: Floats, d: int, covariance_type: str) -> tuple[Floats, Floats]:
    """log det E[P] - E[log det P] for a random precision P, and the part of its log normaliser
    that depends on nu alone. A diagonal P is d Gamma variables, and a spherical one is one."""
    from scipy.special import digamma, gammaln

    half = nu / 2 * (d if covariance_type == "spherical" else 1)
    if covariance_type in ("full", "tied"):
        shapes = half[:, None] - np.arange(d) / 2
        gap = d * np.log(half) - digamma(shapes).sum(axis=1)
        return gap, gammaln(shapes).sum(axis=1) - d * half * np.log(half)
    normalizer = (gammaln(half) - half * np.log(half)) * (d if covariance_type == "diag" else 1)
    return d * (np.log(half) - digamma(half)), normalizer
