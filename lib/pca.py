"""Principal component analysis: the directions in which data vary most."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lib._base.arrays import Floats, as_points, check_count
from lib._base.blocks import BLOCK_NUMBERS, row_blocks
from lib._base.estimator import Transformer

# Squaring the data halves its digits, so a variance below this share of the largest is inexact.
RESOLUTION = 1e-8
LARGE = 500  # with more rows and columns than this, iteration finds a few directions sooner


def principal_axes(covariance: Floats, m: int) -> tuple[Floats, Floats]:
    """The m largest eigenvalues (m,) of a covariance matrix (d, d), and their directions (m, d)."""
    variances, directions = np.linalg.eigh(covariance)  # smallest first, one per column
    return variances[::-1][:m], directions.T[::-1][:m]


def _axes(X: Floats, m: int, share: float | None) -> tuple[Floats, float, Floats, Floats]:
    """The mean of X, its total variance, and its first m variances and directions.

    Any after those that hold the `share` of the variance may be left out.
    """
    n, d = X.shape
    large = min(n, d) > LARGE and m < min(n, d) / 20 and (n < 10 * d or d > 4 * LARGE)
    if n > d and not large:
        mean, covariance = _moments(X)
        total, (variances, directions) = np.trace(covariance), principal_axes(covariance, d)
        wanted = min(m, _enough(variances, share * total)) if share else m
        sure = np.count_nonzero(variances > RESOLUTION * variances[0])
        if 0 < sure < wanted:  # look again at the faint directions, away from the strong ones
            faint = _project(X, mean, directions[sure:])
            *_, variances[sure:], turned = _axes(faint, d - sure, None)
            directions[sure:] = turned @ directions[sure:]
        return mean, total, variances[:wanted], directions[:wanted]
    centered = X - X[0]  # exact far from the origin, where the mean is not
    offset = centered.mean(axis=0)
    centered -= offset
    total = float(np.vdot(centered, centered)) / (n - 1)
    found = None
    if total > 0 and large:
        found = _axes_by_iteration(centered, m, total)
    elif total > 0 and n <= d and m < n:  # n centred points span only n - 1 directions
        found = _axes_from_rows(centered, m)
    if found is None or found[0][-1] <= RESOLUTION * found[0][0]:
        found = _axes_by_svd(centered, m)
    return X[0] + offset, total, *found


def _enough(variances: Floats, amount: float) -> int:
    """How many of the variances it takes to reach the amount."""
    return int(np.searchsorted(variances.cumsum(), amount)) + 1


def _project(X: Floats, mean: Floats, directions: Floats) -> Floats:
    """The coordinates (n, m) of X (n, d) along the directions (m, d), without a copy of X."""
    n, d = X.shape
    coordinates = np.empty((n, len(directions)))
    for rows in row_blocks(n, d, max(BLOCK_NUMBERS, 256 * d)):
        np.matmul(X[rows] - mean, directions.T, out=coordinates[rows])
    return coordinates


def _moments(X: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance matrix of X, a block at a time so that X is never copied."""
    n, d = X.shape
    guess = X[0] + (X[:: 1 + n // 256] - X[0]).mean(axis=0)  # near the mean, so little cancels
    sums, products = np.zeros(d), np.zeros((d, d))
    for rows in row_blocks(n, d, max(BLOCK_NUMBERS, 4 * d * d)):
        shifted = X[rows] - guess
        sums += np.ones(len(shifted)) @ shifted
        products += shifted.T @ shifted
    return guess + sums / n, (products - np.outer(sums, sums / n)) / (n - 1)


def _axes_from_rows(centered: Floats, m: int) -> tuple[Floats, Floats]:
    """With few rows, each direction is a blend of the rows, found from an n x n matrix."""
    variances, blends = principal_axes(centered @ centered.T / (len(centered) - 1), m)
    directions = blends @ centered
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return variances, directions / np.where(lengths > 0, lengths, 1)


def _axes_by_iteration(centered: Floats, m: int, total: float) -> tuple[Floats, Floats]:
    """A few directions of a large table, by multiplying with the covariance without forming it."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator, eigsh

    n, d = centered.shape
    scale = (n - 1) * total  # the solver's tolerance is not relative for tiny values
    table: Any = centered
    if np.count_nonzero(centered != centered[0]) < n * d / 10:
        table = csr_array(centered - centered[0])  # one-hot rows differ in only a few places

    def covariance_times(v: Floats) -> Floats:
        scores = table @ v
        return table.T @ (scores - scores.mean()) / scale

    product = LinearOperator((d, d), covariance_times, dtype=float)
    shares, directions = eigsh(product, m, v0=np.random.default_rng(0).standard_normal(d))
    order = shares.argsort()[::-1]
    return total * shares[order], directions.T[order]


def _axes_by_svd(centered: Floats, m: int) -> tuple[Floats, Floats]:
    """Without squaring the data: slower, but it resolves tiny variances."""
    _, singular_values, directions = np.linalg.svd(centered, full_matrices=False)
    return singular_values[:m] ** 2 / (len(centered) - 1), directions[:m]


def _fix_signs(directions: Floats) -> Floats:
    """Make each direction's largest entry positive: the first of them, if several tie."""
    sizes = np.abs(directions)
    leading = (sizes >= (1 - 1e-9) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return directions * np.sign(np.take_along_axis(directions, leading[:, None], axis=1))


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """Describe each point by its coordinates along the directions of greatest variance.

    Args:
        n_components: How many directions to keep. None keeps all. A fraction such as 0.9 keeps
            the fewest that hold that share of the variance.

    Attributes:
        mean_: The mean of the data, (d,).
        components_: The directions, (m, d), orthonormal and by falling variance. The largest
            entry of each is positive.
        explained_variance_: The variance along each direction, (m,), dividing by n - 1.
        explained_variance_ratio_: Each variance as a share of the total, (m,).
        singular_values_: The length of the centred data along each direction, (m,).
        n_components_: The number kept, m.
    """

    n_components: int | float | None = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the directions. `y` is ignored."""
        points = self._fit_points(X)
        n, d = points.shape
        if n < 2:
            raise ValueError("PCA needs at least 2 rows to measure variance, but n_samples=1.")
        wanted = self.n_components
        share = wanted if isinstance(wanted, float | np.floating) and 0 < wanted < 1 else None
        m = min(n, d) if share or wanted is None else check_count(wanted, "n_components")
        if m > min(n, d):
            raise ValueError(
                f"n_components={m}, but X has n_samples={n} and n_features={d}. "
                f"Ask for at most {min(n, d)}."
            )
        self.mean_, total, variances, directions = _axes(points, m, share)
        ratios = variances / (total or 1.0)
        if share:
            m = min(len(ratios), _enough(ratios, share))
        self.components_ = _fix_signs(directions[:m])
        self.explained_variance_ = variances[:m]
        self.explained_variance_ratio_ = ratios[:m]
        self.singular_values_ = np.sqrt(variances[:m] * (n - 1))
        self.n_components_ = m
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's coordinates along the directions, (n, m)."""
        return self._output(_project(self._new_points(X), self.mean_, self.components_), X)

    def _width(self) -> int:
        return self.n_components_

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """Fit, and return the coordinates of the same rows."""
        return self.fit(X).transform(X)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The points, (n, d), that have the coordinates X (n, m)."""
        self._check_fitted()
        coordinates = as_points(X)
        if coordinates.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {coordinates.shape[1]} columns, but there are {self.n_components_} "
                "components. Pass rows like those that transform returns."
            )
        return self.mean_ + coordinates @ self.components_
