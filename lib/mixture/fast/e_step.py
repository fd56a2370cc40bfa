"""The moment kernel: an E step that also makes the M step's sums, with two matrix products.

A Gaussian's log density is linear in the terms 1, x and x_i x_j, and its moments are sums of the
same terms. The points go by a block at a time, so no (n, K) array is needed. Components lie along
the first axis and points along the last, so that every operation runs along long rows.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import add_blocks, map_blocks, row_blocks
from lib.mixture.fast.m_step import (
    BLOCK_NUMBERS,
    Model,
    Moments,
    Points,
    is_empty,
    outer,
    times,
    variances,
    weighted_moments,
)

MOST_CANCELLATION = 1e6  # leaves ten of float64's sixteen digits
MOST_COLUMNS = 30  # beyond this, the products x_i x_j are too many to write out
MOST_KEPT = 2**21  # terms kept between iterations; more are quicker to make afresh
FAINTEST = -300.0  # a log responsibility below this counts as 0, since tiny numbers are slow


def e_step(points: Points, model: Model) -> tuple[Moments, float]:
    """The moments that the responsibilities give each component, and the objective."""
    if _suits_kernel(points, model):
        moments, log_likelihood = _kernel(points, model)
        # A variance that is tiny beside its squared mean came out as a difference of large numbers.
        room = MOST_CANCELLATION * (variances(moments.covariances) + points.floor)
        if not np.count_nonzero((moments.means**2 > room)[~is_empty(moments.counts)]):
            return moments, log_likelihood - model.penalty
    shares = log_joint(points, model)
    log_likelihood = float(normalize(shares, points.weights) @ points.weights)
    return weighted_moments(points, shares), log_likelihood - model.penalty


def log_joint(points: Points, model: Model, read: Callable[[Floats], Any] = np.asarray) -> Any:
    """log p(x, z = k) as (K, n), or what `read` makes of it a block of points at a time.

    Each mean is subtracted first, so that nothing cancels.
    """
    means, peaks, W = model.means[:, :, None], model.log_peaks[:, None], model.factors.whiteners

    def score(rows: slice) -> Any:
        offsets = points.x[:, rows] - means
        whitened = W @ offsets if W.ndim == 3 else np.multiply(offsets, W[..., None], out=offsets)
        return read(peaks - 0.5 * np.einsum("kin,kin->kn", whitened, whitened))

    numbers = max(BLOCK_NUMBERS, len(means) * W[0].size) // 2  # so that reading W is repaid
    blocks = row_blocks(len(points), means.size, numbers)
    return np.concatenate(map_blocks(score, blocks), axis=-1)


def normalize(joint: Floats, weights: Floats | float = 1.0) -> Floats:
    """Turn log joints (K, n) into weighted responsibilities, in place; return log p(x), (n,)."""
    largest = np.maximum.reduce(joint)
    joint -= largest
    np.exp(joint.clip(FAINTEST, 0.0, out=joint), out=joint)
    joint -= np.exp(FAINTEST)
    totals = np.add.reduce(joint)
    joint *= weights / totals
    return largest + np.log(totals)


def moments_about(
    anchors: Floats | float, counts: Floats, first: Floats, second: Floats
) -> Moments:
    """Moments from the weighted sums of offsets from the anchors, and of their products."""
    share = 1 / np.maximum(counts, 1e-200)
    shifts = first * share[:, None]
    return Moments(counts, anchors + shifts, times(share, second) - outer(shifts, second))


def _suits_kernel(points: Points, model: Model) -> bool:
    """Whether the terms are few enough, and no component is so narrow that they would cancel."""
    # Writing out the products costs the same for any K, so it needs components to share it.
    if not points.diagonal and points.d > min(8 + 4 * len(model.means), MOST_COLUMNS):
        return False
    squares = model.means**2 + variances(model.factors.covariances)
    return np.vecdot(squares, variances(model.factors.precisions)).max() < MOST_CANCELLATION


def _kernel(points: Points, model: Model) -> tuple[Moments, float]:
    coefficients, d = _coefficients(points, model), points.d
    k, count = coefficients.shape

    def sweep(rows: slice) -> tuple[Floats, Floats]:
        terms, weights = _terms(points, rows, count), points.weights[rows]
        shares = coefficients @ terms
        log_likelihood = normalize(shares, weights) @ weights
        return shares @ terms.T, log_likelihood

    sums, total = add_blocks(sweep, row_blocks(len(points), count + 4 * k, BLOCK_NUMBERS))
    second = sums[:, 1 + d :] if points.diagonal else sums.take(_pairs(d)[2], axis=1)
    return moments_about(0.0, sums[:, 0], sums[:, 1 : 1 + d], second), float(total)


def _terms(points: Points, rows: slice, count: int) -> Floats:
    """The rows 1 and x of a block of points, then the products x_i x_j that the type needs."""
    if (rows.start, rows.stop) in points.terms:
        return points.terms[rows.start, rows.stop]
    x, row = points.x[:, rows], 1 + points.d
    terms = np.empty((count, x.shape[1]))
    terms[:row] = points.columns[:, rows]
    for left, right in [(x, x)] if points.diagonal else [(x[i:], x[i]) for i in range(len(x))]:
        np.multiply(left, right, out=terms[row : row + len(left)])
        row += len(left)
    if count * len(points) <= MOST_KEPT:
        points.terms[rows.start, rows.stop] = terms
    return terms


def _coefficients(points: Points, model: Model) -> Floats:
    """What each term is multiplied by in each component's log joint density, (K, terms)."""
    means, precisions, d = model.means, model.factors.precisions, points.d
    if points.diagonal:
        linear, quadratic = precisions * means, -0.5 * precisions
    else:
        cells, multipliers, _ = _pairs(d)
        linear = np.vecdot(precisions, means[:, None])
        quadratic = precisions.reshape(-1, d * d).take(cells, axis=1) * multipliers
    coefficients = np.empty((len(means), 1 + d + quadratic.shape[1]))
    coefficients[:, 0] = model.log_peaks - 0.5 * np.vecdot(linear, means)
    coefficients[:, 1 : 1 + d], coefficients[:, 1 + d :] = linear, quadratic
    return coefficients


@cache
def _pairs(d: int) -> tuple[Ints, Floats, Ints]:
    """For the pairs i <= j: their cells in a flattened (d, d) matrix, each one's multiplier in
    -x^T P x / 2, and which of the terms each cell holds."""
    i, j = np.triu_indices(d)
    position = np.empty((d, d), dtype=np.intp)
    position[i, j] = position[j, i] = 1 + d + np.arange(len(i))
    return i * d + j, np.where(i == j, -0.5, -1.0), position
