from functools import partial

import numpy as np
import pytest
from sklearn import cluster

from lib import KMeans
from lib.kmeans import assign, distortion, update
from lib.kmeans.refine import Search, iterate_each, relocations, removal_costs
from lib.kmeans.steps import PLAIN, converge
from lib.synthetic import blobs

LINE, ONES = np.array([[0.0], [2], [10], [12], [20], [22]]), np.ones(6)


def test_a_removal_cost_is_the_rise_in_j(overlapping):
    X = overlapping(120, 2)
    without = [np.delete(X[:6], j, axis=0) for j in range(6)]
    J, *after = (distortion(X, assign(X, centers), centers) for centers in [X[:6], *without])
    np.testing.assert_allclose(removal_costs(X, X[:6], np.ones(120)), np.subtract(after, J))


def test_a_newcomer_settles_at_the_mean_of_the_points_that_it_takes():
    errors = np.array([0.0, 0, 36, 16, 16, 36])  # from centres at 0, 2 and 16
    J, means = iterate_each(LINE, np.array([[[22.0]], [[99]]]), ONES, errors)
    assert (J.tolist(), means.ravel().tolist()) == ([54, 104], [21, 99])


def test_the_plain_functions_alone_escape_a_local_optimum():
    run = partial(converge, LINE, weights=ONES, max_iter=100, steps=PLAIN)
    stuck = run(np.array([[0.0], [2], [16]]))
    move = next(relocations(LINE, stuck, np.random.default_rng(0), ONES, Search(run)))
    assert (move.before.distortion, move.after.distortion, move.crowded) == (104, 6, 2)
    assert move.kept and move.spare in (0, 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_centre_can_move_within_its_own_cluster(seed):
    X = np.r_[np.linspace(-1, 1, 1000), np.linspace(29, 31, 10), 200]
    stuck = KMeans(2, [0, 45], refine=False).fit(X)
    refined = KMeans(2, [0, 45], random_state=seed).fit(X)
    assert np.bincount(stuck.labels_)[1] == 11 and np.bincount(refined.labels_)[1] == 1


def test_ties_make_no_false_winner_on_a_lattice():
    X = np.random.default_rng(0).integers(7, size=(1000, 2))
    for seed in range(15):
        assert all(swap.kept for swap in KMeans(24, random_state=seed).relocations(X))


def test_heavy_tails_end_about_as_low_as_ten_restarts():
    excesses = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        for X in (rng.lognormal(0, 1.5, (1000, 6)), rng.standard_t(2, (1000, 6))):
            peer = cluster.KMeans(4, n_init=10, random_state=0).fit(X)
            excesses.append(KMeans(4, random_state=0).fit(X).inertia_ / peer.inertia_ - 1)
    assert np.count_nonzero(np.array(excesses) > 1e-3) <= 2
    assert max(excesses) < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_two_blobs_under_one_centre_are_parted_in_many_dimensions(seed):
    X, truth = blobs(8 * np.eye(200)[:10], 60)
    best = distortion(X, truth, update(X, truth, 10))
    assert KMeans(10, random_state=seed).fit(X).inertia_ <= best * 1.001


def test_a_sample_misses_no_rare_point():
    X = np.r_[np.zeros(20_000), np.ones(20_000), 1e-3, 0.5]
    for init in ("k-means++", "partition", [[0], [1], [50], [60]]):
        assert KMeans(4, init, random_state=0).fit(X).inertia_ == 0


def test_a_sample_never_spoils_a_good_start():
    X = np.random.default_rng(0).standard_normal((12_000, 8))
    good = KMeans(6, n_init=3, random_state=0).fit(X)
    for seed in range(3):
        again = KMeans(6, good.cluster_centers_, random_state=seed).fit(X)
        assert again.inertia_ <= good.inertia_ * (1 + 1e-9)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1.7e9), (1e-90, 0), (1e90, 0)])
@pytest.mark.parametrize("init", ["k-means++", "random", "partition"])
def test_every_group_of_a_wide_table_gets_a_centre(init, scale, shift):
    X, truth = blobs(np.random.default_rng(1).normal(size=(12, 200)), 15)
    labels = KMeans(12, init, random_state=0).fit_predict(X * scale + shift)
    assert len(set(zip(labels, truth, strict=True))) == len(set(labels)) == 12


def test_points_that_a_projection_cannot_tell_apart_are_still_parted():
    X = np.repeat([[0.0] * 100, [0.0] + [1] * 99, [1e-30] + [1] * 99], [90, 5, 5], axis=0)
    assert KMeans(3, random_state=0).fit(X).inertia_ == 0


@pytest.mark.parametrize("code", [1e4, 1e8, 1e20])
def test_a_code_for_missing_does_not_blur_the_groups_of_a_wide_table(code):
    X, truth = blobs(np.random.default_rng(1).normal(0, 3, (5, 200)), 120)
    X[::3, 7], truth[::3] = code, truth[::3] + 5
    for seed in range(10):
        labels = KMeans(10, random_state=seed).fit_predict(X)
        assert len(set(zip(labels, truth, strict=True))) == 10


@pytest.mark.parametrize("island", [0, 1e8, 1e17])
def test_a_wide_fit_is_no_worse_than_its_start(island):
    X = np.random.default_rng(0).normal(size=(500, 200))
    X[:150] += island * X[-1]
    best = KMeans(5, n_init=5, random_state=0).fit(X)
    for seed in range(5):
        again = KMeans(5, best.cluster_centers_, random_state=seed).fit(X)
        assert again.inertia_ <= best.inertia_ * (1 + 1e-12)
