"""What must hold for both estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lib
from lib import synthetic


@pytest.mark.parametrize("seed", range(3))
def test_the_objective_never_falls(Estimator, kind, overlapping, never_falls, seed):
    X = overlapping(120, 1 + seed, 3, seed)
    for data in (X, X.round(), np.column_stack([X, np.ones(len(X))])):
        never_falls(Estimator(4, kind, random_state=seed).fit(data).lower_bounds_)


def test_origin_and_units_do_not_matter(Estimator, kind, overlapping):
    X = overlapping(200, 2, 3)
    base = Estimator(3, kind, random_state=0).fit(X)
    changes = [(1, 1.7e9), (1e-5, 0), (1e40, 0)] + [([100, 1e-3], 5)] * (kind != "spherical")
    for scale, shift in changes:
        units = np.ones(2) * scale
        model = Estimator(3, kind, random_state=0).fit(X * units + shift)
        np.testing.assert_array_equal(model.labels_, base.labels_)
        np.testing.assert_array_equal(model.predict(X * units + shift), base.labels_)
        covariances = model.mixture_.covariances / np.outer(units, units)
        np.testing.assert_allclose(covariances, base.mixture_.covariances, atol=5e-3)
        score = model.score(X * units + shift) + np.log(units).sum()
        assert score == pytest.approx(base.score(X), abs=1e-4)


@pytest.mark.parametrize("seed", range(2))
def test_units_do_not_break_ties(Estimator, kind, seed):
    answers = np.random.default_rng(seed).integers(1, 6, (300, 4))
    model = Estimator(3, kind, tol=1e-4, random_state=0)
    labels = model.fit_predict(answers)
    assert lib.adjusted_rand_score(labels, model.fit_predict(answers * 1e-5)) == 1


def test_dtype_layout_and_row_order_do_not_matter(Estimator, overlapping):
    X = (overlapping(200, 3, 3) * 20 + 128).clip(0, 255).round()
    X.flags.writeable = False
    base = Estimator(3, random_state=0).fit(X)
    shuffled = np.random.default_rng(0).permutation(X)
    for same in (X.astype(np.uint8), np.float32(X), np.asfortranarray(X), X.tolist(), shuffled):
        model = Estimator(3, random_state=0).fit(same)
        np.testing.assert_allclose(model.means_, base.means_, atol=1e-3)


def test_weights_are_repeats(Estimator, kind, overlapping):
    X = overlapping(150, 2, 2)
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    settings = {"tol": 0, "max_iter": 20, "random_state": 0}
    weighted = Estimator(2, kind, **settings).fit(X, sample_weight=weights)
    repeated = Estimator(2, kind, **settings).fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted.covariances_, repeated.covariances_)
    np.testing.assert_allclose(weighted.lower_bounds_, repeated.lower_bounds_)
    np.testing.assert_array_equal(weighted.labels_, repeated.predict(X))


@pytest.mark.parametrize("spreads", [(1e-3, 1e-3), (1e-3, 1.0)])
def test_tight_far_apart_clusters_keep_their_variances(Estimator, spreads):
    X, truth = synthetic.blobs([[0, 0], [1e6, 1e6]], 200, spreads)
    model = Estimator(2, random_state=0).fit(X)
    for k in range(2):
        np.testing.assert_allclose(np.diag(model.covariances_[k]), X[truth == k].var(0), rtol=0.05)
    assert not model.collapsed_


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("k", [12, 20])
def test_many_groups_in_a_row_are_found_beside_noise(Estimator, k, seed):
    X, truth = synthetic.blobs([[8 * i, 0, 0] for i in range(k)], 40, random_state=seed)
    assert lib.adjusted_rand_score(Estimator(k, random_state=seed).fit_predict(X), truth) > 0.99


def test_constant_columns_do_not_change_the_groups(Estimator, kind, blobs):
    X = np.column_stack([blobs[0], np.full((100, 5), 0.1)])
    model = Estimator(2, kind, random_state=0).fit(X)
    np.testing.assert_array_equal(model.labels_, blobs[1])
    assert np.isfinite(model.score(X)) and not model.collapsed_


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (np.ones((1, 2)), 1),
        (np.zeros((9, 1)), 1),
        (np.eye(3).repeat(10, axis=0), 3),
        (np.random.default_rng(0).normal(size=(6, 20)), 2),
        (np.arange(12.0).reshape(6, 2), 6),
    ],
)
def test_degenerate_data_give_a_finite_fit(Estimator, kind, X, k):
    model = Estimator(k, kind, random_state=0).fit(X)
    assert np.isfinite(model.score(X)) and np.isfinite(model.sample(5)[0]).all()
    np.testing.assert_allclose(model.predict_proba(X + 100).sum(axis=1), 1)


def test_states_end_at_the_fit(Estimator, kind, faithful):
    model = Estimator(3, kind, n_init=2, random_state=1)
    *_, last = model.states(faithful)
    assert not hasattr(model, "means_")
    model.fit(faithful)
    np.testing.assert_array_equal(last.mixture.means, model.means_)
    np.testing.assert_allclose(last.responsibilities, model.predict_proba(faithful))


@pytest.mark.parametrize("method", ["kmeans", "k-means++", "random_from_data", "random"])
def test_every_start_gives_the_canonical_order(Estimator, faithful, method):
    model = Estimator(2, init_params=method, n_init=3, random_state=0).fit(faithful)
    np.testing.assert_allclose(model.means_[:, 0], [2.04, 4.29], atol=0.03)


def test_running_out_of_iterations_warns(Estimator, faithful):
    with pytest.warns(lib.ConvergenceWarning, match="max_iter=1"):
        assert not Estimator(3, max_iter=1, random_state=0).fit(faithful).converged_


def test_frames_pipelines_and_pickles(Estimator, blobs):
    table = pd.DataFrame(blobs[0], columns=["a", "b"])
    model = pickle.loads(pickle.dumps(Estimator(2, random_state=0).fit(table)))
    np.testing.assert_array_equal(model.predict(table[["b", "a"]]), blobs[1])
    pipeline = make_pipeline(StandardScaler(), clone(model))
    np.testing.assert_array_equal(pipeline.fit_predict(table), blobs[1])


def test_bad_input_is_named(Estimator, blobs):
    with pytest.raises(ValueError, match="3 distinct points"):
        Estimator(5).fit(np.eye(3).repeat(10, axis=0))
    for name in ["covariance_type", "init_params", "tol", "reg_covar", "max_iter", "n_init"]:
        with pytest.raises(ValueError, match=name):
            Estimator(2, **{name: -1}).fit(blobs[0])
    for method in (Estimator().predict, Estimator().score_samples, Estimator().sample):
        with pytest.raises(lib.NotFittedError):
            method(blobs[0])
