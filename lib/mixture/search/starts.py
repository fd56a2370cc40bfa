"""Where a mixture starts: partitions of a sample of the data that do not depend on their units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.progress import track
from lib._numeric.groups import distinct_rows
from lib.kmeans import (
    KMeans,
    fast_assign,
    fill_empty,
    kmeans_plus_plus,
    random_partition,
    random_points,
)
from lib.mixture.fast.m_step import (
    Model,
    Moments,
    Points,
    is_empty,
    m_step,
    restrict,
    times,
    variances,
    weighted_moments,
)

GRID = 2.0**30  # steps to a unit of the frame
SEEDINGS = {
    "k-means++": kmeans_plus_plus,
    "random_from_data": random_points,
    "random": random_partition,
}


def draw_sample(points: Points, k: int, rng: np.random.Generator) -> Points | None:
    """Enough points to place k components, weighted to stand for all. None if all are needed.

    Remote points are the likelier to be drawn, and weigh less, so small far groups are not missed.
    """
    size = max(2000, 10 * k * (10 if points.diagonal else points.d + 10))
    if len(points) <= 2 * size or points.missing is not None:
        return None
    chances = np.einsum("in,in,n->n", points.x, points.x, points.weights)
    chances *= 0.25 * size / (chances.sum() or 1)
    chances += points.weights * (0.75 * size / points.total)
    drawn = np.flatnonzero(rng.random(len(points)) < chances)
    weights = points.weights[drawn] / np.minimum(chances[drawn], 1)
    weights *= points.total / weights.sum()
    sample = merge_copies(replace(points, columns=points.columns[:, drawn], weights=weights))
    return sample if len(sample) >= 10 * k else None  # among few, a rare one may have been missed


def merge_copies(points: Points) -> Points:
    """The distinct points with their total weights, sorted so that row order cannot matter."""
    if points.missing is not None:
        return points
    rows, places, _ = distinct_rows(points.x.T)
    weights = np.bincount(places, points.weights).astype(float)
    columns = np.ones((1 + points.d, len(rows)))
    columns[1:] = rows.T
    return replace(points, columns=columns, weights=weights)


def partitions(
    points: Points, k: int, method: str, count: int, rng: np.random.Generator
) -> Iterator[Moments]:
    """The groups of `count` partitions. Only the first is refined, so that the others vary."""
    X = np.round(points.x.T * GRID) / GRID  # so that exact ties fall the same way in any units
    if len(distinct_rows(X[:, :1])[0]) < k and len(distinct_rows(X)[0]) < k:
        X = points.x.T
    for start in track(range(count), "Starts") if count > 1 else [0]:
        if k == 1:
            yield points.overall
        elif method == "kmeans":
            model = KMeans(k, refine=start == 0, random_state=rng)
            yield _groups(points, model.fit(X, sample_weight=points.weights).labels_, k)
        else:
            yield nearest_groups(points, SEEDINGS[method](X, k, rng, points.weights))


def nearest_groups(points: Points, centers: Floats) -> Moments:
    """The groups around some centres, except that no centre is left without a point."""
    X = points.x.T.copy()
    return _groups(points, fill_empty(X, fast_assign(X, centers), centers), len(centers))


def _groups(points: Points, labels: Ints, k: int) -> Moments:
    return weighted_moments(points, (labels == np.arange(k)[:, None]) * points.weights)


def soften(points: Points, groups: Moments) -> Moments:
    """Lend each group one typical point's spread, so that a tiny group does not start collapsed."""
    counts, means, own = groups
    point = points.total / len(points)
    if points.covariance_type == "full" and counts.max() <= point * points.d:
        return groups  # all are too small to span the columns, and would collapse a step later
    pooled = restrict(own, counts, "tied")
    return Moments(counts, means, own + times(point / (counts + point), pooled - own))


def with_none_empty(points: Points, start: Model, moments: Moments) -> Model:
    """The start, unless its E step leaves components empty. Each then gets half of the largest."""
    counts, means, covariances = (part.copy() for part in moments)
    if not (empty := is_empty(counts)).any():
        return start
    for k in np.flatnonzero(empty):
        largest = counts.argmax()
        spreads = variances(covariances)[largest]
        # Each half of a Gaussian has its mean sqrt(2 / pi) deviations from the middle.
        shift = np.sqrt(2 / np.pi * spreads) * (np.arange(len(spreads)) == spreads.argmax())
        means[k], means[largest] = means[largest] + shift, means[largest] - shift
        counts[k] = counts[largest] = counts[largest] / 2
        covariances[k] = covariances[largest]
    return m_step(points, Moments(counts, means, covariances))
