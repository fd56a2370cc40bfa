"""Escaping a local optimum: move a centre from where it costs little to where it gains much.

This is local search by swaps. New places are drawn by squared distance, as in k-means++, and a swap
is judged only once Lloyd's algorithm has had time to tidy up after it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats
from lib.distance import squared_distances
from lib.kmeans.starts import draw
from lib.kmeans.steps import Fit, assign, squared_errors

TRIALS = 32  # the most swaps tried in a round
HOPELESS = 16  # a swap whose cost is this many times its gain is not tried
HORIZON = 6  # a trial is dropped if, at its present pace, it needs more iterations than this
OVERSHOOT = 1.8  # J is a parabola about the mean, so any step under twice the way there lowers it
PROGRESS = 5e-4  # the share of J that a swap must save


class Relocation(NamedTuple):
    """One swap: the fit before it, the (k, d) centres straight after it, and the fit it led to."""

    before: Fit
    centers: Floats
    after: Fit

    @property
    def spare(self) -> int:
        """The number of the centre that moved."""
        return int((self.centers != self.before.centers).any(axis=1).argmax())

    @property
    def crowded(self) -> int:
        """The number of the cluster that it moved into, which may be its own."""
        return int(assign(self.centers, self.before.centers)[self.spare])

    @property
    def kept(self) -> bool:
        """Whether J fell."""
        return self.after.distortion < self.before.distortion


def removal_costs(X: Floats, centers: Floats, weights: Floats) -> Floats:
    """For each centre, how far J would rise if its points went to their second choice, (k,)."""
    distances = squared_distances(X, centers)
    first, second = np.sort(distances)[:, :2].T
    return weights * (second - first) @ np.eye(len(centers))[distances.argmin(axis=1)]


def iterate_each(
    X: Floats, trials: Floats, weights: Floats, errors: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """Give each of t sets of centres (t, k, d) one Lloyd iteration. Returns J (t,) and the sets.

    If other centres stay where they are, `errors` (n,) are the squared distances to those.
    """
    J, means = np.empty(len(trials)), trials.copy()
    for t, centers in enumerate(trials):
        labels = assign(X, centers)
        won = squared_errors(X, labels, centers) <= errors
        for j in np.unique(labels[won & (weights > 0)]):
            means[t, j] = np.average(X, axis=0, weights=weights * won * (labels == j))
        J[t] = weights @ np.where(won, squared_errors(X, labels, means[t]), errors)
    return J, means


class Search(NamedTuple):
    """The functions that refinement calls, and how many swaps it may try in a round."""

    converge: Callable[[Floats], Fit]
    squared_errors: Callable[..., Floats] = squared_errors
    removal_costs: Callable[..., Floats] = removal_costs
    iterate_each: Callable[..., tuple[Floats, Floats]] = iterate_each
    trials: int = TRIALS


def propose(
    X: Floats, fit: Fit, rng: np.random.Generator, weights: Floats, search: Search
) -> Floats:
    """Swaps worth trying, as t copies (t, k, d) of the centres with one centre moved in each."""
    k, errors = len(fit.centers), search.squared_errors(X, fit.labels, fit.centers)
    # A small k leaves few swaps to choose from, and a large k makes each trial dear.
    most = min(search.trials, 8 * k, max(1, 8 * search.trials // k))
    rows = draw(weights * errors, rng, 2 * (most + k))
    places = X[rows].astype(float)
    # In many dimensions a point attracts only itself. So half of the newcomers start right beside
    # the point's centre, where they cut its cluster in two.
    places[::2] = 0.01 * places[::2] + 0.99 * fit.centers[fit.labels[rows[::2]]]
    J, places = search.iterate_each(X, places[:, None], weights, errors)
    gains, costs = fit.distortion - J, search.removal_costs(X, fit.centers, weights)

    newcomers, spares = (costs < HOPELESS * gains[:, None]).nonzero()
    ratios = costs[spares] / gains[newcomers]
    # A swap that gains more than it costs needs no rivals. Otherwise, try the whole range from the
    # best bet to the long shots.
    sure = (gains[newcomers] - costs[spares] > PROGRESS * fit.distortion).any()
    count = min(1 if sure else most, len(ratios))
    evenly_spaced = np.arange(count) * len(ratios) // count
    chosen = ratios.argsort(kind="stable")[evenly_spaced]
    trials = fit.centers[None].repeat(count, axis=0)
    trials[np.arange(count), spares[chosen]] = places[newcomers[chosen], 0]
    return trials


def race(
    X: Floats, trials: Floats, target: float, weights: Floats, search: Search
) -> tuple[Floats, Floats] | None:
    """Iterate t sets of centres (t, k, d) side by side, until one beats the target J or none can.

    Each step overshoots the means, which gets there sooner and passes over shallow optima. Returns
    the winner as it started and as it is now, or None.
    """
    running, centers, before = np.arange(len(trials)), trials, np.full(len(trials), np.inf)
    while len(running) > 0:
        J, means = search.iterate_each(X, centers, weights)
        if J[best := J.argmin()] < target:
            return trials[running[best]], means[best]
        centers = centers + OVERSHOOT * (means - centers)
        hopeful = (J - HORIZON * (before - J) < target).nonzero()[0]
        running, centers, before = running[hopeful], centers[hopeful], J[hopeful]
    return None


def relocations(
    X: Floats, fit: Fit, rng: np.random.Generator, weights: Floats, search: Search
) -> Iterator[Relocation]:
    """From a fixed point of Lloyd's algorithm, yield one swap after another while J falls."""
    while fit.converged and fit.distortion > 0 and len(fit.centers) > 1:
        target = (1 - PROGRESS) * fit.distortion
        trials = propose(X, fit, rng, weights, search)
        winner = race(X, trials, target, weights, search)
        if winner is None:
            return
        start, reached = winner
        swap = Relocation(fit, start, search.converge(reached))
        yield swap
        if not swap.kept:
            return
        fit = swap.after
