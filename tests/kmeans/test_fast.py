"""Each fast path gives what the plain step gives."""

import numpy as np
import pytest

from lib._numeric.products import DistancesTo
from lib.distance import squared_distances
from lib.kmeans import assign, distortion, fast_assign, kmeans_plus_plus, lloyd, random_points
from lib.kmeans.fast.lloyd import Bounds, RunningMeans, fast_steps
from lib.kmeans.fast.nearest import nearest
from lib.kmeans.fast.search import Swaps, greedy_plus_plus
from lib.kmeans.fast.sketch import coreset, project
from lib.kmeans.refine import iterate_each, removal_costs
from lib.kmeans.steps import squared_errors, update

SHAPES = [(120, 2, 5), (2400, 1, 9), (1500, 2, 70), (900, 9, 8), (420, 70, 9), (48, 1100, 4)]


@pytest.mark.parametrize("n, d, k", SHAPES)
def test_labels_are_exact_and_no_margin_is_overstated(overlapping, place, n, d, k):
    X = place(overlapping(n, d))
    centers, to = X[-k:], DistancesTo(X, np.float32)
    labels, margins = nearest(to, centers, to.factors(centers), np.arange(len(X)))
    near, far = np.sqrt(np.sort(squared_distances(X, centers))[:, :2]).T
    assert (labels == assign(X, centers)).all()
    assert (labels == fast_assign(X, centers)).all()
    assert (margins <= (far - near) * to.scale).all()


def test_points_a_hair_from_the_boundary_get_the_exact_label():
    rng = np.random.default_rng(0)
    centers = rng.standard_normal((2, 20))
    steps = rng.choice([-1, 1], 150_000) * 10 ** rng.uniform(-17, -2, 150_000)
    X = centers.mean(axis=0) + steps[:, None] * (centers[1] - centers[0])
    X[::2] += rng.standard_normal(20)
    assert (fast_assign(X, centers) == assign(X, centers)).all()


@pytest.mark.parametrize("shift", [0, 1e3, 1e9, 1e15])
def test_fast_assign_breaks_ties_and_rounds_as_assign_does(shift):
    rng = np.random.default_rng(0)
    X = shift + rng.integers(0, 9, (9000, 3)) / 10
    centers = X[:300].copy()
    X[-50:] *= 10 ** rng.uniform(0, 20, (50, 1))  # so far off that the distances tie
    assert (fast_assign(X, centers) == assign(X, centers)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8])
@pytest.mark.parametrize("d", [1, 3, 200])
@pytest.mark.parametrize("shift, unit", [(0, 1), (100, 1), (1e5, 1), (0, 1e-38), (0, 1e36)])
def test_fast_assign_is_exact_for_every_type_of_number(dtype, d, shift, unit):
    rng = np.random.default_rng(0)
    centers = rng.uniform(0, 100, (5, d))
    X = (centers[rng.integers(5, size=(2, 2000))]).mean(axis=0)  # most lie on a boundary
    X += rng.normal(size=X.shape) * 10 ** rng.uniform(-8, -1, (2000, 1))
    if dtype is not np.uint8:
        X, centers = shift + unit * X, shift + unit * centers
    X = X.astype(dtype)
    assert (fast_assign(X, centers) == assign(X, centers)).all()


def test_centres_far_outside_the_points(overlapping):
    X = overlapping(6000, 3)
    for centers in (X[:4] * 1e80, np.vstack([X[:4], [1e80, 0, 0]])):
        assert (fast_assign(X, centers) == assign(X, centers)).all()
        assert (Bounds(X, centers).assign(X, centers) == assign(X, centers)).all()


def test_labels_follow_any_motion_of_the_centres(overlapping, place):
    rng, X = np.random.default_rng(1), place(overlapping(3000, 2))
    centers, watch = X[:40], Bounds(X, X[:40])
    for _ in range(40):
        pull = rng.random((40, 1)) ** 40 * rng.choice([1, 0.05, 0.002])
        centers = centers + pull * (rng.choice(X, 40) - centers)
        assert (watch.assign(X, centers) == assign(X, centers)).all()


@pytest.mark.parametrize("d, k", [(2, 3), (2, 30), (200, 5)])
def test_running_means_survive_the_visit_of_an_outlier(d, k):
    rng = np.random.default_rng(0)
    X, weights, labels = rng.standard_normal((3000, d)), rng.random(3000), np.arange(3000) % k
    X[0] = 1e30
    means = RunningMeans(Bounds(X, X[:k]))
    for step in range(8):
        labels = np.where(rng.random(3000) < 0.1, rng.integers(k, size=3000), labels)
        labels[0] = step // 2 % k
        expected = update(X, labels, k, weights)
        np.testing.assert_allclose(means.update(X, labels, k, weights), expected, atol=1e-12)


def assert_same_steps(X, start, weights):
    fast = lloyd(X, start, weights, fast_steps(Bounds(X, start)))
    for ours, plain in zip(fast, lloyd(X, start, weights), strict=True):
        assert (ours.labels == plain.labels).all()
    np.testing.assert_allclose(ours.centers, plain.centers, rtol=1e-9)
    assert ours.distortion == pytest.approx(plain.distortion)


@pytest.mark.parametrize("n, d, k", SHAPES)
def test_fast_lloyd_takes_the_same_steps(overlapping, place, n, d, k):
    rng, X = np.random.default_rng(2), place(overlapping(n, d))
    start = random_points(X, k, rng)
    start[0] = start[1]  # an empty cluster to mend
    assert_same_steps(X, start, rng.uniform(0.1, 3, len(X)))


def test_weights_of_very_different_sizes(overlapping):
    X = overlapping(3000, 2)
    assert_same_steps(
        X, X[:20], np.where(np.random.default_rng(3).random(3000) < 0.01, 1e20, 1e-20)
    )


@pytest.mark.parametrize("n, d, k", SHAPES)
@pytest.mark.parametrize("shift, unit", [(0, 1), (1.7e9, 1), (0, 1e-90), (0, 1e90)])
def test_fast_plus_plus_picks_the_same_centres(overlapping, n, d, k, shift, unit):
    X, weights = shift + unit * overlapping(n, d), np.random.default_rng(4).uniform(0.1, 3, n)
    plain = kmeans_plus_plus(X, k, np.random.default_rng(5), weights, tries=2 + int(np.log(k)))
    assert (greedy_plus_plus(X, k, np.random.default_rng(5), weights) == plain).all()


@pytest.mark.parametrize("n, d, k", [(120, 2, 5), (420, 70, 9)])
def test_the_steps_of_refinement_agree(overlapping, place, n, d, k):
    rng, X = np.random.default_rng(6), place(overlapping(n, d))
    weights = rng.uniform(0.1, 3, len(X))
    trials = np.array([kmeans_plus_plus(X, k, rng) for _ in range(3)])
    unit = np.ptp(X[:20:2])
    visible = np.abs(trials) < 1e12 * unit  # at an outlier, a nudge would be mere rounding
    trials += rng.normal(0, 0.1, trials.shape) * unit * visible  # no ties
    centers, labels = trials[0], assign(X, trials[0])
    errors, places = squared_errors(X, labels, centers), (X[:8] + X[8:16]) / 2
    fast = Swaps(DistancesTo(X, np.float32), weights, weights @ errors)
    for step, arguments in [
        (removal_costs, (X, centers, weights)),
        (iterate_each, (X, places[:, None], weights, errors)),
        (iterate_each, (X, trials, weights)),
    ]:
        twin = getattr(fast, step.__name__)
        for ours, plain in zip(twin(*arguments), step(*arguments), strict=True):
            np.testing.assert_allclose(ours, plain, rtol=2e-3, atol=2e-3 * np.median(np.abs(plain)))


def test_a_coreset_estimates_j_and_keeps_a_lone_outlier():
    rng = np.random.default_rng(7)
    X = np.vstack([rng.lognormal(size=(50_000, 2)), [1e3, 1e3]])
    weights = rng.integers(0, 3, len(X)) + np.eye(1, len(X), len(X) - 1)[0]
    sample, sample_weights, _ = coreset(X, weights, X[:4], 3000, rng)
    assert len(sample) <= 3001
    assert sample.max() == 1e3
    for centers in (X[4:9], X[-5:]):
        estimate = distortion(sample, assign(sample, centers), centers, sample_weights)
        assert estimate == pytest.approx(
            distortion(X, assign(X, centers), centers, weights), rel=0.05
        )


def test_on_a_projection_j_falls_by_as_much_as_on_the_table():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 100)) + 1e6, rng.random(300)
    Y, centers = project(X, weights, X[:4], rng)
    assert Y.shape == (300, 32)
    left_out = []
    for labels, mix in zip(
        rng.integers(4, size=(3, 300)), rng.dirichlet([1] * 4, (3, 4)), strict=True
    ):
        projected = distortion(Y, labels, mix @ centers, weights) * np.ptp(X) ** 2
        left_out.append(distortion(X, labels, mix @ X[:4], weights) - projected)
    assert left_out == pytest.approx([left_out[0]] * 3, rel=1e-6)


@pytest.mark.parametrize("island", [0, 1e4])
def test_a_projection_keeps_the_widest_directions(island):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 100)) * np.r_[[10] * 20, [0.1] * 80]
    X[200:, -1] += island
    Y, _ = project(X, np.ones(400), X[[0, -1]], rng)
    assert (Y[:200] * np.ptp(X)).var(axis=0).sum() == pytest.approx(
        X[:200].var(axis=0).sum(), rel=1e-3
    )
