"""The M step from moments, for every covariance type, with a floor under the variances.

Covariances are stored compactly: (K, d, d) when "full", (1, d, d) when "tied", and only the
variances, (K, d), when "diag" or "spherical".
"""

from dataclasses import dataclass, field, fields
from functools import cached_property
from math import log, pi
from typing import Any, NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")
BLOCK_NUMBERS = 2**19


class Moments(NamedTuple):
    """The sufficient statistics: each component's weighted count, mean and covariance."""

    counts: Floats
    means: Floats
    covariances: Floats


@dataclass
class Factors:
    """Covariances with their floor applied, in the forms that a density needs.

    A whitener turns offsets from the mean into standard deviations. `on_floor` (K, d) marks
    those of its axes along which the covariance rests on the floor.
    """

    covariances: Floats
    whiteners: Floats
    log_determinants: Floats
    on_floor: np.ndarray

    @property
    def floored(self) -> Ints:
        return np.add.reduce(self.on_floor, axis=1)

    @cached_property
    def precisions(self) -> Floats:
        W = self.whiteners
        return W**2 if W.ndim == 2 else W.mT @ W


class Model(NamedTuple):
    """A mixture ready for an E step, with the counts that it was fitted to.

    For variational inference `log_weights` include the terms for uncertainty, and `penalty` is
    the divergence from the `prior`.
    """

    counts: Floats
    weights: Floats
    log_weights: Floats
    means: Floats
    factors: Factors
    penalty: float = 0.0
    prior: Any = None

    @property
    def log_peaks(self) -> Floats:
        """The log joint density of each component at its own mean."""
        d = self.means.shape[1]
        return self.log_weights - 0.5 * (d * log(2 * pi) + self.factors.log_determinants)

    def reordered(self, order: Ints) -> "Model":
        factors = self.factors
        if len(factors.covariances) > 1:
            factors = Factors(*(getattr(factors, part.name)[order] for part in fields(factors)))
        parts = self.counts[order], self.weights[order], self.log_weights[order], self.means[order]
        return Model(*parts, factors, self.penalty, self.prior)


@dataclass(eq=False)
class Points:
    """Weighted points, laid out by `Frame.columns`, with the covariances allowed for them.

    Entries marked as `missing` (n, d) hold 0, which in a frame is the middle of their column.
    """

    columns: Floats
    weights: Floats
    covariance_type: str
    floor: Floats
    missing: np.ndarray | None = None
    terms: dict[tuple[int, int], Floats] = field(default_factory=dict, init=False)  # see e_step

    def __post_init__(self) -> None:
        self.x, self.d, self.total = self.columns[1:], len(self.floor), float(self.weights.sum())
        self.diagonal = self.covariance_type in ("diag", "spherical")

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def overall(self) -> Moments:
        """The moments of all the points together."""
        return weighted_moments(self, self.weights[None])

    @cached_property
    def flat_directions(self) -> int:
        """In how many directions all the points together vary by no more than the floor."""
        return int(m_step(self, self.overall).factors.floored[0])


def m_step(points: Points, moments: Moments) -> Model:
    """The moments are already the most likely parameters, apart from the type and the floor."""
    counts, means, covariances = moments
    weights = np.maximum(counts / np.add.reduce(counts), 1e-300)
    allowed = restrict(covariances, counts, points.covariance_type)
    return Model(counts, weights, np.log(weights), means, factorize(allowed, means, points.floor))


def weighted_moments(points: Points, shares: Floats) -> Moments:
    """The moments of groups that hold shares (G, n) of the points, each about its own mean."""
    counts = shares.sum(axis=1)
    shares = shares / np.maximum(counts, 1e-200)[:, None]
    means, d, diagonal = shares @ points.x.T, points.d, points.diagonal
    covariances = np.zeros((len(means), d) if diagonal else (len(means), d, d))

    def add_scatter(groups: slice) -> None:
        own = shares[groups]
        matters = own > 1e-17 * own.max(axis=1, keepdims=True)  # the rest would add nothing
        members = np.flatnonzero(matters.any(axis=0))
        for block in row_blocks(len(members), min(d, 256), BLOCK_NUMBERS // 4):
            offsets = points.x.take(members[block], axis=1) - means[groups, :, None]
            offsets *= np.sqrt(own[:, None, members[block]])
            covariances[groups] += np.vecdot(offsets, offsets) if diagonal else offsets @ offsets.mT

    map_blocks(add_scatter, row_blocks(len(means), points.x.size, BLOCK_NUMBERS // 2))
    return Moments(counts, means, covariances)


def restrict(covariances: Floats, counts: Floats, covariance_type: str) -> Floats:
    """The most likely covariances of a type, given each component's own and its count."""
    if covariance_type == "tied" and len(covariances) > 1:
        return times(counts / counts.sum(), covariances).sum(axis=0, keepdims=True)
    if covariance_type == "spherical":
        return covariances.mean(axis=1, keepdims=True).repeat(covariances.shape[1], axis=1)
    return covariances


def factorize(covariances: Floats, means: Floats, floor: Floats | float) -> Factors:
    """Raise every variance, in every direction, to at least the floor, and factorise.

    That is the most likely covariance among those allowed, so EM still never falls, and one
    above the floor is untouched. Adding a constant to the diagonal would lose both properties.
    """
    spreads = variances(covariances)
    # Variances smaller than these are lost to rounding beside each other, or beside the mean.
    floors = np.maximum(floor, 1e-12 * spreads + 1e-24)
    if len(means) == len(spreads):
        floors = np.maximum(floors, 1e-28 * np.vecdot(means, means)[:, None])
    if covariances.ndim == 2:
        raised = np.maximum(covariances, floors)
        return Factors(raised, raised**-0.5, np.log(raised).sum(1), spreads <= floors)
    units = np.sqrt(floors)  # in which the floor is 1 in every direction
    scaled = covariances / units[:, None] / units[:, :, None]
    blocks = row_blocks(len(scaled), scaled[0].size, 2**12)
    parts = map_blocks(lambda block: np.linalg.eigh(scaled[block]), blocks)
    values, axes = map(np.concatenate, zip(*parts, strict=True))
    raised, on_floor = np.maximum(values, 1), values < 1 + 1e-9
    if np.count_nonzero(on_floor):
        added = units[:, :, None] * axes * np.sqrt(raised - values)[:, None]
        covariances = covariances + added @ added.mT
    whiteners = axes.mT / np.sqrt(raised)[:, :, None] / units[:, None]
    return Factors(covariances, whiteners, np.add.reduce(np.log(raised * floors), axis=1), on_floor)


def is_empty(counts: Floats) -> np.ndarray:
    """Which components hold so little that EM would never fill them."""
    return counts < 1e-12 * counts.sum()


def shared_floor(points: Points, model: Model) -> int:
    """In how many directions every component rests on the floor, as the data hardly vary."""
    fewest = int(model.factors.floored.min())
    return fewest and min(fewest, points.flat_directions)


def collapsed(points: Points, model: Model) -> np.ndarray:
    """Which covariances rest on the floor in a direction in which the data do vary."""
    return model.factors.floored > shared_floor(points, model)


def variances(covariances: Floats) -> Floats:
    """The diagonal of each covariance, (K, d)."""
    return covariances if covariances.ndim == 2 else covariances.diagonal(axis1=1, axis2=2)


def outer(vectors: Floats, like: Floats) -> Floats:
    """Each row of vectors (K, d) times its own transpose, stored as `like` is."""
    return vectors**2 if like.ndim == 2 else vectors[:, :, None] * vectors[:, None, :]


def times(numbers: Floats, arrays: Floats) -> Floats:
    """Multiply each component's array by that component's number."""
    return arrays * numbers.reshape(-1, *[1] * (arrays.ndim - 1))


def as_matrices(covariances: Floats, k: int) -> Floats:
    """Compact covariances as a (K, d, d) array."""
    d = covariances.shape[1]
    square = covariances[:, :, None] * np.eye(d) if covariances.ndim == 2 else covariances
    return np.broadcast_to(square, (k, d, d))
