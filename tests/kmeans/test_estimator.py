import pickle
import subprocess
import sys
import tracemalloc
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lib import ConvergenceWarning, KMeans, NotFittedError, datasets
from lib._base.estimator import canonical_order
from lib.kmeans import assign, distortion, update
from lib.synthetic import blobs, grid

INITS = ["k-means++", "random", "partition"]
BLOBS, TRUTH = blobs([[0, 0], [10, 0]])


def assert_fixed_point(model, X, weights=None):
    centers, labels = model.cluster_centers_, model.labels_
    assert (model.predict(X) == labels).all()
    assert (assign(X, centers) == labels).all()
    np.testing.assert_allclose(
        centers,
        update(X, labels, len(centers), weights),
        rtol=1e-9,
        atol=1e-14 * np.median(np.abs(X)),
    )
    assert model.inertia_ == pytest.approx(distortion(X, labels, centers, weights), rel=1e-9, abs=0)


@pytest.mark.parametrize("n, d", [(120, 2), (3000, 3), (600, 40)])
def test_plain_runs_agree_with_scikit_learn(overlapping, n, d):
    X = overlapping(n, d)
    weights = np.random.default_rng(0).uniform(0.5, 2, n)
    ours = KMeans(7, X[:7], refine=False).fit(X, sample_weight=weights)
    theirs = cluster.KMeans(7, init=X[:7], tol=0).fit(X, sample_weight=weights)
    assert (ours.labels_ == theirs.labels_).all()
    assert ours.n_iter_ == theirs.n_iter_
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(X + 1) == pytest.approx(theirs.score(X + 1))
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-6)


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("n", [90, 1500])
def test_every_fit_is_an_ordered_fixed_point(overlapping, place, init, n):
    X = place(overlapping(n, 2))
    X.flags.writeable = False
    model = KMeans(9, init, random_state=0).fit(X)
    assert_fixed_point(model, X)
    assert canonical_order(model.cluster_centers_).tolist() == list(range(9))
    assert model.inertia_ <= KMeans(9, init, refine=False, random_state=0).fit(X).inertia_


@pytest.mark.parametrize("copies", [1, 150])
def test_predict_equals_labels_on_a_lattice_full_of_ties(copies):
    X = np.repeat(np.indices((5, 5)).reshape(2, -1).T, copies, axis=0)
    for seed in range(40):
        model = KMeans(2 + seed % 12, "random", refine=seed % 2 == 0, random_state=seed)
        assert_fixed_point(model.fit(X), X)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1.7e9,
        lambda X: X * 1e-5,
        lambda X: X * 1e90,
        np.asfortranarray,
        pd.DataFrame,
        np.ndarray.tolist,
    ],
)
@pytest.mark.parametrize("n", [120, 3000])
def test_origin_units_and_container_do_not_matter(overlapping, change, n):
    X = overlapping(n, 2)
    model = KMeans(8, random_state=1)
    assert (model.fit_predict(change(X)) == model.fit_predict(X)).all()


def test_float32_far_from_the_origin_and_shuffled_rows():
    assert (KMeans(2).fit_predict(BLOBS.astype(np.float32) + 1e5) == TRUTH).all()
    assert (KMeans(2).fit_predict(BLOBS[::-1]) == TRUTH[::-1]).all()


def test_integers_do_not_wrap():
    assert KMeans(2).fit_transform(np.uint8([[8], [40]])).tolist() == [[0, 32], [32, 0]]


@pytest.mark.parametrize("init", INITS)
def test_one_centre_per_blob_on_every_seed(init):
    X, truth = grid()
    best = distortion(X, truth, update(X, truth, 25))
    for seed in range(30):
        assert KMeans(25, init, random_state=seed).fit(X).inertia_ <= best * 1.001


def test_an_outlier_neither_stops_the_run_nor_blinds_refinement():
    X = np.vstack([np.random.default_rng(0).random((300, 2)), [1000, 1000]])
    assert_fixed_point(KMeans(6, random_state=0).fit(X), X)
    X, truth = grid(size=40)
    labels = KMeans(26, "random", random_state=0).fit_predict(np.vstack([X, [1e30, 0]]))
    assert adjusted_rand_score(truth, labels[:-1]) > 0.99


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("n", [120, 900, 2400])
def test_integer_weights_are_repeats(overlapping, init, n):
    X, weights = overlapping(n, 2), np.random.default_rng(0).integers(0, 4, n)
    weighted = KMeans(8, init, random_state=2).fit(X, sample_weight=weights)
    repeated = KMeans(8, init, random_state=2).fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)
    assert_fixed_point(weighted, X, weights)


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("n", [120, 2400])
def test_weightless_rows_change_nothing(overlapping, init, n):
    X, weights = overlapping(n, 2), np.random.default_rng(0).integers(0, 4, n)
    X[weights == 0] *= 50
    model = KMeans(8, init, random_state=2)
    dropped = model.fit(X[weights > 0], sample_weight=weights[weights > 0]).predict(X)
    assert (model.fit_predict(X, sample_weight=weights) == dropped).all()
    assert_fixed_point(model, X, weights)


@pytest.mark.parametrize("seed", range(12))
def test_points_that_differ_only_in_their_last_bits_still_converge(seed):
    rng = np.random.default_rng(seed)
    X, weights = 4e15 + 3 * rng.standard_normal((200, 3)), 10 ** rng.uniform(-seed, seed, 200)
    model = KMeans(5, "partition", max_iter=200, random_state=seed)
    assert (model.fit_predict(X, sample_weight=weights) == assign(X, model.cluster_centers_)).all()
    assert len(list(islice(model.states(X, weights), 400))) < 400


def test_too_few_distinct_points():
    X = np.repeat([0.1, 0.7, 1e9], 10)
    with pytest.raises(ValueError, match="only 3 distinct points"):
        KMeans(5).fit(X)
    with pytest.raises(ValueError, match="positive weight.*only 2 distinct points"):
        KMeans(3).fit(X, sample_weight=X < 1)
    for init in INITS:
        assert KMeans(3, init, random_state=0).fit(X).inertia_ == 0


@pytest.mark.parametrize("n", [3, 12_000])
def test_one_cluster(n):
    X = np.random.default_rng(0).random((n, 2))
    assert_fixed_point(KMeans(1).fit(X), X)


def test_an_empty_cluster_is_mended_and_the_start_keeps_its_order():
    start = np.array([[10.0, 0], [1e6, 1e6], [0, 0]])
    model = KMeans(3, start, refine=False).fit(BLOBS)
    assert np.bincount(model.labels_).all()
    assert model.predict([[10, 0]]) < model.predict([[0, 0]])
    assert start[1, 0] == 1e6


def test_running_out_of_iterations_warns_and_leaves_a_usable_model(overlapping):
    X = overlapping(3000, 2)
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        model = KMeans(30, "partition", max_iter=1, random_state=0).fit(X)
    assert model.n_iter_ == 1
    assert (model.predict(X) == model.labels_).all()
    assert np.bincount(model.labels_, minlength=30).all()


def test_refinement_does_not_wait_for_two_centres_circling_in_one_blob():
    X, truth = blobs(20 * np.eye(6)[:3], [60_000, 5_000, 5_000])
    start = np.array([X[0], X[1], X[truth > 0].mean(axis=0)])
    model = KMeans(3, start).fit(X)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.n_iter_ < 120 < KMeans(3, start, refine=False).fit(X).n_iter_


def test_restarts_keep_the_best():
    X, rng = grid()[0], np.random.default_rng(3)
    singles = [KMeans(25, "random", refine=False, random_state=rng).fit(X) for _ in range(5)]
    best = KMeans(25, "random", n_init=5, refine=False, random_state=3).fit(X)
    assert best.inertia_ == min(model.inertia_ for model in singles)


@pytest.mark.parametrize("init", INITS)
def test_states_end_at_the_plain_fit(overlapping, init):
    X, model = overlapping(1800, 3), KMeans(5, init, refine=False, random_state=4)
    *_, end = model.states(X)
    assert (end.labels == model.fit_predict(X)).all()
    np.testing.assert_allclose(end.centers, model.cluster_centers_)


def test_relocations_lead_from_the_plain_fit_to_the_refined_one():
    X, model = grid()[0], KMeans(25, "random", random_state=0)
    kept = [move for move in model.relocations(X) if move.kept]
    assert all(a.after is b.before for a, b in pairwise(kept))
    assert all(move.after.distortion < move.before.distortion for move in kept)
    assert kept[-1].after.distortion == pytest.approx(model.fit(X).inertia_, rel=1e-2)
    assert kept[0].before.distortion == pytest.approx(
        model.set_params(refine=False).fit(X).inertia_
    )


def test_columns_are_matched_by_name():
    table = datasets.old_faithful()
    swapped = table.iloc[:, ::-1]
    model = KMeans(2, swapped.iloc[:2], refine=False).fit(table)
    assert (model.predict(swapped) == model.labels_).all()
    assert (model.labels_ == KMeans(2, table.iloc[:2], refine=False).fit_predict(table)).all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_init": "ten"}, "n_init"),
        ({"max_iter": 0}, "max_iter"),
        ({"refine": "no"}, "refine"),
        ({"init": "kmeans++"}, "'k-means"),
        ({"init": None}, "init must be one of"),
        ({"init": [[0, 0]]}, "1 centres, but n_clusters=8"),
        ({"init": np.zeros((8, 3))}, "init has 3 features"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**settings).fit(BLOBS)


def test_it_works_with_scikit_learns_tools():
    pipeline = clone(make_pipeline(StandardScaler(), KMeans(2, random_state=0)))
    with pytest.raises(NotFittedError):
        pipeline[-1].predict(BLOBS)
    labels = pipeline.fit_predict(BLOBS)
    assert list(pipeline.get_feature_names_out()) == ["kmeans0", "kmeans1"]
    assert (pickle.loads(pickle.dumps(pipeline)).predict(BLOBS) == labels).all()
    table = pipeline.set_output(transform="pandas").fit_transform(pd.DataFrame(BLOBS)[::-1])
    assert list(table) == ["kmeans0", "kmeans1"]
    assert table.index[0] == len(BLOBS) - 1


@pytest.mark.parametrize(
    "n, d, k",
    [(500_000, 3, 8), (200_000, 10, 8), (8_000, 768, 8), (8_000, 380, 50), (5_000, 768, 200)],
)
def test_a_fit_on_float32_peaks_under_four_times_its_input(monkeypatch, n, d, k):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    rng = np.random.default_rng(0)
    X = rng.permutation(blobs(5 * rng.standard_normal((8, d)), n // 8)[0].astype(np.float32))
    tracemalloc.start()
    KMeans(k, random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.nbytes + peak < 4 * X.nbytes


@pytest.mark.parametrize("init", INITS)
def test_float32_is_clustered_as_its_float64_copy(overlapping, init):
    X = overlapping(9000, 3).astype(np.float32) + 1e4
    single, double = (KMeans(7, init, random_state=0).fit(A) for A in (X, X.astype(float)))
    assert (single.labels_ == double.labels_).all()
    assert_fixed_point(single, X.astype(float))


@pytest.mark.parametrize("init, starts", [("k-means++", 1), ("random", 10)])
def test_n_init_auto_is_scikit_learns_rule(init, starts):
    auto, counted = (KMeans(25, init, n, refine=False, random_state=0) for n in ("auto", starts))
    assert auto.fit(grid()[0]).inertia_ == counted.fit(grid()[0]).inertia_


@pytest.mark.filterwarnings("ignore::lib.ConvergenceWarning")
@pytest.mark.parametrize("max_iter", [1, 2, 5, 12, 30])
def test_max_iter_bounds_n_iter(overlapping, max_iter):
    X = overlapping(600, 2)
    model = KMeans(12, "random", max_iter=max_iter, random_state=0).fit(X)
    assert 1 <= model.n_iter_ <= max_iter
    assert (model.predict(X) == model.labels_).all()


def test_a_fit_imports_numpy_alone():
    code = "import sys, lib; lib.KMeans(2).fit([0, 1, 5]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pandas", "sklearn", "matplotlib", "tqdm"} & set(loaded)
