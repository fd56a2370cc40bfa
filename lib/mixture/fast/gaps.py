"""The E step with missing values, for all the rows with the same number of gaps at once.

With P the precision and m a row's gaps, the missing values have the covariance inv(P[m, m]) given
the others. That matrix is small, whereas the plain step inverts a large one for each pattern.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import row_blocks
from lib._base.frames import column_names
from lib.mixture.fast.e_step import moments_about, normalize
from lib.mixture.fast.m_step import BLOCK_NUMBERS, Model, Moments, Points, as_matrices, variances


def e_step(points: Points, model: Model) -> tuple[Moments, float]:
    """The expected moments of the complete data, and the log-likelihood of what was measured."""
    (k, d), total = model.means.shape, 0.0
    counts, first, second = np.zeros(k), np.zeros((k, d)), np.zeros((k, d, d))
    for rows, shares, offsets, cells, doubts in _conditionals(points, model):
        total += float(normalize(shares, points.weights[rows]) @ points.weights[rows])
        weighted = shares[:, :, None] * offsets
        counts += shares.sum(axis=1)
        first += weighted.sum(axis=1)
        second += weighted.mT @ offsets
        for squares, doubt in zip(second, shares[:, :, None, None] * doubts, strict=True):
            squares += np.bincount(cells.ravel(), doubt.ravel(), d * d).reshape(d, d)
    second = variances(second) if points.diagonal else second
    return moments_about(model.means, counts, first, second), total


def log_joint(points: Points, model: Model, read: Callable[[Floats], Any]) -> Any:
    """log p(measured part of x, z = k) as (K, n), passed through `read`."""
    joint = np.empty((len(model.means), len(points)))
    for rows, block, *_ in _conditionals(points, model):
        joint[:, rows] = block
    return read(joint)


def expected_rows(points: Points, model: Model) -> Floats:
    """Each point (n, d) with its gaps at their expected values."""
    expected = np.empty((len(points), points.d))
    for rows, shares, offsets, *_ in _conditionals(points, model):
        normalize(shares)
        expected[rows] = np.einsum("kn,knd->nd", shares, offsets + model.means[:, None])
    return expected


def check_measured(rows: Floats, X: object) -> None:
    """Refuse a column that has nothing but gaps."""
    if (empty := np.isnan(rows).all(axis=0)).any():
        column = (column_names(X) or range(rows.shape[1]))[empty.argmax()]
        raise ValueError(f"X has only missing values (NaN) in column {column!r}. Drop that column.")


def _conditionals(
    points: Points, model: Model
) -> Iterator[tuple[Ints, Floats, Floats, Ints, np.ndarray]]:
    """Yield blocks of m rows with g gaps each.

    For each: the rows' numbers, their log joints (K, m), their completed offsets from each mean
    (K, m, d), the cells (m, g, g) of a flattened (d, d) matrix that pair their gaps, and the
    covariances (K, m, g, g) of those gaps.
    """
    (k, d), missing = model.means.shape, points.missing
    assert missing is not None
    precisions, W = as_matrices(model.factors.precisions, k), model.factors.whiteners
    sizes = missing.sum(axis=1)
    for g in np.flatnonzero(np.bincount(sizes)):
        alike = np.flatnonzero(sizes == g)
        for block in row_blocks(len(alike), k * (d + g * g), BLOCK_NUMBERS):
            rows = alike[block]
            gaps = missing[rows].nonzero()[1].reshape(len(rows), g)
            cells, each = gaps[:, :, None] * d + gaps[:, None], np.arange(len(rows))[:, None]
            doubts = np.linalg.inv(precisions.reshape(k, -1)[:, cells])
            offsets = (points.x.T[rows] - model.means[:, None]) * ~missing[rows]
            pulls = (offsets @ precisions)[:, each, gaps]
            offsets[:, each, gaps] = -np.vecdot(doubts, pulls[:, :, None])
            whitened = offsets * W[:, None] if points.diagonal else offsets @ W.mT
            # p(measured) = p(completed row) / p(its gaps | measured), which is at its peak.
            exponents = np.linalg.slogdet(2 * np.pi * doubts)[1] - np.vecdot(whitened, whitened)
            yield rows, model.log_peaks[:, None] + exponents / 2, offsets, cells, doubts
