"""Lloyd's algorithm: two easy steps, taken in turn until nothing changes."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.progress import track
from lib.distance import squared_distances

TOO_FEW = "There are fewer distinct points than centres. Ask for fewer clusters."


class State(NamedTuple):
    """Where Lloyd's algorithm stands after half a step.

    Attributes:
        step: The half-step just taken, "assign" or "update".
        centers: The (k, d) centres.
        labels: Each point's cluster, (n,).
        distortion: J for these centres and labels.
    """

    step: Literal["assign", "update"]
    centers: Floats
    labels: Ints
    distortion: float


def assign(X: Floats, centers: Floats) -> Ints:
    """Label each point of X (n, d) with the nearest of the centres (k, d). Returns (n,).

    A tie goes to the centre with the lowest number.
    """
    return squared_distances(X, centers).argmin(axis=1)


def update(X: Floats, labels: Ints, k: int, weights: Floats | None = None) -> Floats:
    """The mean of each of the k clusters that labels (n,) makes of X (n, d). Returns (k, d)."""
    weights = np.ones(len(X)) if weights is None else weights
    centers = np.empty((k, X.shape[1]))
    for j in range(k):
        members = np.equal(labels, j)
        points, w = X[members], weights[members]
        if not w.any():
            raise ValueError("An empty cluster has no mean. Call fill_empty first.")
        centers[j] = np.average(points, axis=0, weights=w)
        centers[j] += np.average(points - centers[j], axis=0, weights=w)  # zero, but for rounding
    return centers


def squared_errors(X: Floats, labels: Ints, centers: Floats) -> Floats:
    """The squared distance from each point of X (n, d) to its own centre. Returns (n,)."""
    return ((X - centers[labels]) ** 2).sum(axis=1)


def distortion(X: Floats, labels: Ints, centers: Floats, weights: Floats | None = None) -> float:
    """J: the sum of the squared distances from the points (n, d) to their own centres (k, d)."""
    errors = squared_errors(X, labels, centers)
    return float(errors.sum() if weights is None else weights @ errors)


def fill_empty(
    X: Floats,
    labels: Ints,
    centers: Floats,
    weights: Floats | None = None,
    assign: Callable[[Floats, Floats], Ints] = assign,
) -> Ints:
    """Labels (n,) with no empty cluster: an unused centre jumps to the worst-served point."""
    while True:
        sizes = np.bincount(labels, weights, minlength=len(centers))
        if sizes.all():
            return labels
        errors = squared_errors(X, labels, centers)
        if weights is not None:
            errors[weights == 0] = 0
        if errors.max() == 0:
            raise ValueError(TOO_FEW)
        centers = centers.copy()
        centers[sizes.argmin()] = X[errors.argmax()]
        labels = assign(X, centers)


class Steps(NamedTuple):
    """The functions that `lloyd` calls. `KMeans` hands in quicker ones with the same answers."""

    assign: Callable[..., Ints] = assign
    fill_empty: Callable[..., Ints] = fill_empty
    update: Callable[..., Floats] = update
    distortion: Callable[..., float] = distortion


PLAIN = Steps()


def lloyd(
    X: Floats, centers: Floats, weights: Floats | None = None, steps: Steps = PLAIN
) -> Iterator[State]:
    """Run Lloyd's algorithm on X (n, d) from the centres (k, d), yielding every half-step."""
    assign, fill_empty, update, distortion = steps
    previous = None
    while True:
        labels = assign(X, centers)
        yield State("assign", centers, labels, distortion(X, labels, centers, weights))
        labels = fill_empty(X, labels, centers, weights)
        if previous is not None and (labels == previous).all():
            return
        previous = labels
        centers = update(X, labels, len(centers), weights)
        yield State("update", centers, labels, distortion(X, labels, centers, weights))


class Fit(NamedTuple):
    """Where a run of Lloyd's algorithm ended.

    Attributes:
        centers: The (k, d) centres.
        labels: Each point's nearest centre, (n,).
        distortion: J.
        n_iter: How many times the points were assigned.
        converged: Whether the last time changed no label.
    """

    centers: Floats
    labels: Ints
    distortion: float
    n_iter: int
    converged: bool


def unmeasured(*_: object) -> float:
    """Stands in for `distortion` where nobody reads J."""
    return np.nan


def converge(X: Floats, centers: Floats, weights: Floats, max_iter: int, steps: Steps) -> Fit:
    """Run `lloyd` to its end, or through `max_iter` updates. J is measured only at the end."""
    states = lloyd(X, centers, weights, steps._replace(distortion=unmeasured))
    n_iter = 0
    for end in track(islice(states, 0, 2 * max_iter + 1, 2), "K-means iterations"):
        centers, labels, n_iter = end.centers, end.labels, n_iter + 1
    J = steps.distortion(X, labels, centers, weights)
    return Fit(centers, labels, J, min(n_iter, max_iter), next(states, None) is None)
