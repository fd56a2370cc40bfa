"""Ways out of a local optimum: other models for `climb` to try."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from lib._base.arrays import Floats
from lib.mixture.fast.e_step import log_joint, normalize
from lib.mixture.fast.m_step import Model, Moments, Points, m_step, shared_floor, weighted_moments
from lib.mixture.loop import TOL, State
from lib.mixture.search.climb import ROUGH_TOL
from lib.mixture.search.starts import soften

MERGES = 3  # pairs that are tried
CUT_GAIN = 2  # about the most that parting two groups adds to the log density of a point
POINTS_READ = 200  # from each group, to judge where it could be cut


def split_and_merge(
    points: Points, here: State, rng: np.random.Generator
) -> Iterator[tuple[Model, float]]:
    """Merge a component that would hardly be missed into another, and split a group.

    That group is another component that gains much by a cut, or the merged pair itself, cut
    another way. A component that shares no points is left alone, unless it holds very few.
    """
    if len(here.mixture.weights) == 1:
        return
    normalize(shares := log_joint(points, here.mixture))
    common = shares * points.weights @ shares.T / points.total
    np.fill_diagonal(common, -1)
    # Without a component, the density at each point is (1 - share) / (1 - weight) of what it was.
    # Rounding hides a ratio under 1e-15, which also lets a few far strays look cheap to move.
    weights = here.mixture.weights
    costs = -np.log((1 - shares + 1e-15) / (1 - weights[:, None] + 1e-15)) @ points.weights
    movable = (common.max(axis=1) > ROUGH_TOL) | (costs < CUT_GAIN * weights.max() * points.total)
    pairs = [frozenset([k, common[k].argmax()]) for k in costs.argsort() if movable[k]]
    cut_of = cache(lambda k: best_cut(points, shares[k]))

    def moved(a: int, b: int, source: int, side: np.ndarray) -> tuple[Model, float]:
        new = shares * points.weights
        new[a] += new[b]
        new[b], new[source] = new[source] * side, new[source] * ~side
        model = m_step(points, soften(points, weighted_moments(points, new)))
        return model, 10 * ROUGH_TOL * points.total

    for turn, (a, b) in enumerate(map(sorted, list(dict.fromkeys(pairs))[:MERGES])):
        if others := set(range(len(shares))) - {a, b}:
            source = sorted(others, key=lambda k: -cut_of(k)[0])[turn % len(others)]
            yield moved(a, b, source, cut_of(source)[1])
        both, along = shares[a] + shares[b], rng.normal(size=points.d) @ points.x
        for side in (best_cut(points, both)[1], along > along @ both / both.sum()):
            agreement = (shares[a] @ side + shares[b] @ ~side) / both.sum()
            if 0.1 < agreement < 0.9:  # not just the same two again
                yield moved(a, b, a, side)


def best_cut(points: Points, share: Floats) -> tuple[float, np.ndarray]:
    """The best cut of a group across a column or one of its own axes: the gain, and the sides.

    The gain is that of two Gaussians over one, along that direction alone.
    """
    members = np.flatnonzero(share > 0.3)
    x = points.x[:, members[:: 1 + len(members) // POINTS_READ]]
    n, directions = x.shape[1], np.eye(points.d)
    if n < 10:
        return -np.inf, share > 1
    if not points.diagonal:
        centered = x - x.mean(axis=1, keepdims=True)
        directions = np.vstack([directions, np.linalg.eigh(centered @ centered.T)[1].T])
    along, floor = np.sort(directions @ x), (directions**2 @ points.floor)[:, None]
    offsets, sizes = along - along[:, n // 2, None], np.arange(1, n + 1)

    def bounds(values: Floats) -> Floats:
        """The log-likelihood of the first 1, 2, ..., n values as a group, up to a constant."""
        variance = np.cumsum(values**2, axis=1) / sizes - (np.cumsum(values, axis=1) / sizes) ** 2
        raised = np.maximum(variance, floor + 1e-24)
        return sizes * (np.log(sizes) - (np.log(raised) + variance / raised) / 2)

    left, right = bounds(offsets), bounds(offsets[:, ::-1])
    gains = left[:, :-1] + right[:, -2::-1] - left[:, -1:]
    lopsided = np.minimum(sizes, n - sizes)[:-1] < max(4, n // 8)
    gains[lopsided | (along[:, :-1] == along[:, 1:])] = -np.inf
    j, i = np.unravel_index(gains.argmax(), gains.shape)
    return gains[j, i] * len(members) / n, directions[j] @ points.x > along[j, i : i + 2].mean()


def is_live(counts: Floats) -> np.ndarray:
    """Which components hold more than a sliver of a point."""
    return counts > 0.1 * min(1.0, counts.max())


def empty_one(
    points: Points, here: State, m_step: Callable[[Points, Moments], Model], room: float
) -> Iterator[tuple[Model, float]]:
    """Hand each component's points to the others, smallest component first.

    The ELBO covers one numbering of the components, and a fit with one more in use can be numbered
    in more ways, all as probable. It also charges a component for covariances that the floor has
    fixed, such as those of flags, and for the `room` that the prior leaves for remote outliers.
    Emptying a group must gain enough to make up for all three.
    """
    moments: Moments = here.expectations
    counts = moments.counts
    live = [k for k in np.argsort(counts) if is_live(counts)[k]]
    gains = (counts > points.d + 1) * np.log(len(counts) - len(live) + 1) + TOL * points.total
    gains += room
    if points.covariance_type == "full":
        d, free = points.d, points.d - shared_floor(points, here.mixture)
        fixed = (d * (d + 1) - free * (free + 1)) / 2
        gains += fixed / 2 * np.log1p(counts / d)  # half a log for each parameter, as in BIC
    for k in live if len(live) > 1 else []:
        kept = np.arange(len(counts)) != k
        model = m_step(points, moments._replace(counts=counts * kept))
        yield model._replace(log_weights=np.where(kept, model.log_weights, -1e300)), gains[k]
