"""GaussianMixture against scikit-learn and against the plain steps."""

import tracemalloc

import numpy as np
import pytest
from sklearn import mixture as peer

import lib
from lib import GaussianMixture, synthetic
from lib.mixture import Mixture, e_step, em
from lib.mixture.fast import e_step as fast


def start(X, k, kind):
    d = X.shape[1]
    unit = {"full": [np.eye(d)] * k, "tied": np.eye(d), "diag": np.ones((k, d))}
    precisions = np.array(unit.get(kind, np.ones(k))) / 2
    return {"weights_init": np.ones(k) / k, "means_init": X[:k] / 2, "precisions_init": precisions}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(("n", "d"), [(300, 1), (400, 3), (4001, 35)])
def test_iterations_match_scikit_learn(overlapping, kind, n, d, centered, monkeypatch):
    if centered:
        monkeypatch.setattr(fast, "MOST_CANCELLATION", 1e-30)
    X = overlapping(n, d, 3)
    settings = {"covariance_type": kind, "tol": 0, "max_iter": 3, **start(X, 3, kind)}
    ours = GaussianMixture(3, **settings).fit(X)
    theirs = peer.GaussianMixture(3, reg_covar=0, init_params="random", **settings).fit(X)
    assert ours.n_iter_ == 3
    for name in ["weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"]:
        assert getattr(ours, name).shape == getattr(theirs, name).shape
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-7, 1e-9)
    for name in ["predict", "predict_proba", "score_samples", "score", "bic", "aic"]:
        np.testing.assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), 1e-7, 1e-9)
    assert ours.lower_bound_ == pytest.approx(theirs.score(X))


@pytest.mark.parametrize(
    ("n", "d", "k", "gap"), [(200, 2, 3, 0), (30_001, 12, 4, 0), (6001, 23, 3, 0), (6001, 23, 3, 9)]
)
def test_fast_states_equal_plain_states(overlapping, n, d, k, gap, monkeypatch):
    monkeypatch.setattr(fast, "MOST_KEPT", 10_000)
    X = overlapping(n, d, k) + gap * (np.arange(n) % k)[:, None]
    states = list(GaussianMixture(k, tol=0, max_iter=3, random_state=0).states(X))
    for quick, plain in zip(states, em(X, states[0].mixture, tol=0, max_iter=3), strict=True):
        assert quick.step == plain.step
        assert quick.objective == pytest.approx(plain.objective, rel=1e-11)
        np.testing.assert_allclose(quick.responsibilities, plain.responsibilities, atol=1e-9)
        for a, b in zip(quick.mixture, plain.mixture, strict=True):
            np.testing.assert_allclose(a, b, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_old_faithful(faithful, seed):
    model = GaussianMixture(2, random_state=seed).fit(faithful)
    assert model.score(faithful) * 272 == pytest.approx(-1130.264, abs=5e-4)
    assert model.converged_ and not model.collapsed_


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_slow_climb_is_finished(seed, accelerate):
    X, _ = synthetic.blobs([0, 2.5], [1600, 400], random_state=seed)
    model = GaussianMixture(2, accelerate=accelerate, random_state=0).fit(X)
    best = GaussianMixture(2, tol=0, max_iter=1500, random_state=0).fit(X)
    np.testing.assert_allclose(model.weights_, best.weights_, atol=2e-3)
    np.testing.assert_allclose(model.weights_, [0.8, 0.2], atol=0.07)
    assert (best.score(X) - model.score(X)) * len(X) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_shapes_that_mislead_k_means_are_found(seed):
    line = synthetic.blobs([[10 * i, 0] for i in range(8)], 40, random_state=seed)
    for X, truth in [synthetic.stripes(random_state=seed), synthetic.grid(random_state=seed), line]:
        labels = GaussianMixture(truth.max() + 1, random_state=seed).fit_predict(X)
        assert lib.adjusted_rand_score(labels, truth) > 0.97


def test_a_component_on_a_few_strays_is_moved_to_two_groups_that_share_one():
    found = 0
    for seed in range(40):
        X, truth = synthetic.blobs([[10 * i, 0] for i in range(8)], 40, random_state=seed)
        labels = GaussianMixture(8, random_state=seed).fit_predict(X)
        assert np.bincount(labels).min() > 5
        found += lib.adjusted_rand_score(labels, truth) > 0.97
    assert found >= 38


@pytest.mark.parametrize("seed", range(5))
def test_three_strays_do_not_keep_a_component_that_a_group_needs(seed):
    centers = np.repeat([[10 * i, 0] for i in range(8)] + [[30, 9]], [40] * 8 + [3], axis=0)
    X = np.random.default_rng(seed).normal(centers)
    assert np.bincount(GaussianMixture(8, random_state=seed).fit_predict(X)).min() > 30


def test_leaps_finish_a_slow_climb_in_far_fewer_iterations(never_falls):
    X, _ = synthetic.blobs([0, 2.5], [1600, 400])
    plain, quick = (
        GaussianMixture(2, accelerate=leaps, refine=False, random_state=0).fit(X)
        for leaps in (False, True)
    )
    never_falls(quick.lower_bounds_)
    assert 3 * quick.n_iter_ < plain.n_iter_
    assert quick.lower_bound_ == pytest.approx(plain.lower_bound_, abs=1e-6)


def test_a_hopeless_component_gets_a_share_of_exactly_zero():
    joint = np.repeat([[0.0], [-301], [-1e200]], 37, axis=1)
    fast.normalize(joint)
    assert (joint == [[1], [0], [0]]).all()


def test_refining_escapes_a_local_optimum(never_falls):
    X, truth = synthetic.blobs([[0, 0], [6, 2], [6, -2]], [400, 30, 30], [1.7, 0.4, 0.4])
    plain = GaussianMixture(3, refine=False, random_state=0).fit(X)
    refined = GaussianMixture(3, random_state=0).fit(X)
    never_falls(refined.lower_bounds_)
    assert (refined.score(X) - plain.score(X)) * len(X) > 20
    assert lib.adjusted_rand_score(refined.labels_, truth) > 0.95


def test_collapse_onto_a_line_is_seen_beside_a_remote_cluster(blobs):
    flat = blobs[0][:50] * [1, 0]
    assert GaussianMixture(2, random_state=0).fit(np.vstack([flat, blobs[0][50:] + 1e8])).collapsed_


def test_a_small_far_group_in_large_data_is_found():
    X, _ = synthetic.blobs([[0, 0], [6, 0], [300, 300]], [20_000, 20_000, 8])
    assert np.bincount(GaussianMixture(3, random_state=0).fit_predict(X))[2] == 8


@pytest.mark.parametrize("far", [1e3, 1e9, 1e30])
def test_one_huge_outlier_leaves_the_rest_alone(blobs, kind, far):
    X, truth = blobs
    model = GaussianMixture(3, kind, random_state=0).fit(np.vstack([X, [far, far]]))
    clean = GaussianMixture(2, kind, random_state=0).fit(X)
    np.testing.assert_array_equal(model.labels_, [*truth, 2])
    np.testing.assert_allclose(model.mixture_.covariances[:2], clean.mixture_.covariances, 0.011)
    assert model.collapsed_ == (kind != "tied")


@pytest.mark.parametrize(("spread", "n", "most"), [(1.5, 300, 7), (0.6, 500, 4), (0.6, 5000, 4)])
def test_bic_never_prefers_collapse(spread, n, most):
    rounded = np.random.default_rng(0).normal(0, spread, (n, 1)).round()
    models = [GaussianMixture(k, random_state=0).fit(rounded) for k in range(1, most + 1)]
    assert any(model.collapsed_ for model in models)
    assert np.argmin([model.bic(rounded) for model in models]) == 0
    assert np.argmin([model.aic(rounded) for model in models]) == 0


@pytest.mark.parametrize("far", [[1e3, 1e3], [1e9, 0], [1e30, 1e30], [0, -1e30]])
def test_bic_sees_the_groups_beside_an_outlier(blobs, kind, far):
    X = np.vstack([blobs[0], far])
    scores = [GaussianMixture(k, kind, random_state=0).fit(X).bic(X) for k in range(1, 6)]
    assert np.isfinite(scores).all() and np.argmin(scores) == 2


def test_bic_scores_a_collapsed_component_as_wide_as_the_data(blobs):
    X = np.vstack([blobs[0], [[200, 50]] * 3])
    model = GaussianMixture(3, random_state=0).fit(X)
    sound = model.mixture_._replace(covariances=[*model.covariances_[:2], np.cov(X.T, ddof=0)])
    assert model.bic(X) == pytest.approx(17 * np.log(103) - 2 * e_step(X, sound)[1])


def test_bic_sees_groups_that_a_column_of_flags_marks(blobs):
    X = np.column_stack(blobs)
    models = [GaussianMixture(k, random_state=0).fit(X) for k in range(1, 5)]
    assert not models[1].collapsed_ and np.argmin([model.bic(X) for model in models]) == 1


def test_bic_does_not_depend_on_the_floor(kind):
    X = np.column_stack([np.arange(60) // 20, synthetic.blobs([0, 20, 50], 20)[0]])
    low, high = (GaussianMixture(3, kind, reg_covar=r, random_state=0) for r in (1e-12, 1e-6))
    assert low.fit(X).bic(X) == pytest.approx(high.fit(X).bic(X))


@pytest.mark.parametrize("extra", [lambda X: 0 * X[:, 0] + 7.1, lambda X: X @ [2.0, -1.0]])
def test_a_redundant_column_is_not_collapse(blobs, extra):
    X = np.column_stack([blobs[0], extra(blobs[0])])
    models = [GaussianMixture(k, random_state=0).fit(X) for k in range(1, 5)]
    assert not models[1].collapsed_
    assert np.argmin([model.bic(X) for model in models]) == 1


def test_restarts_prefer_a_sound_fit_to_a_likelier_collapsed_one():
    X = np.append(np.random.default_rng(0).normal(size=60), [1.0] * 5)
    settings = {"n_components": 3, "init_params": "random_from_data"}
    singles = [GaussianMixture(**settings, random_state=s).fit(X) for s in range(12)]
    likeliest = max(singles, key=lambda model: model.lower_bound_)
    best = GaussianMixture(**settings, n_init=12, random_state=likeliest.random_state).fit(X)
    assert likeliest.collapsed_ and not best.collapsed_


@pytest.mark.parametrize("whole", [False, True])
def test_a_start_far_from_all_data_leaves_no_component_empty(blobs, kind, whole):
    X, truth = blobs
    settings = {**(start(X, 2, kind) if whole else {}), "means_init": [[5, 0], [1e4, 1e4]]}
    labels = GaussianMixture(2, kind, **settings).fit_predict(X)
    assert lib.adjusted_rand_score(labels, truth) == 1


def test_sample_follows_the_fit(faithful, kind):
    model = GaussianMixture(2, kind, random_state=0).fit(faithful)
    X, labels = model.sample(20_000)
    assert isinstance(model.mixture_, Mixture)
    assert labels.mean() == pytest.approx(model.weights_[1], abs=0.02)
    np.testing.assert_allclose(X[labels == 1].var(0), np.diag(model.mixture_.covariances[1]), 0.06)


def test_memory_stays_within_twice_the_input():
    X = np.random.default_rng(0).normal(size=(400_000, 10))
    tracemalloc.start()
    GaussianMixture(8, tol=0, max_iter=1, **start(X, 8, "full")).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights_init": [0.5, 0.6]}, "sum to 1"),
        ({"means_init": [[0, 0]]}, r"means_init must have shape \(2, 2\)"),
        ({"means_init": [[0, 0], [1, np.nan]]}, "means_init holds NaN"),
        ({"precisions_init": [[[1, 2], [2, 1]]] * 2}, "positive definite"),
        ({"precisions_init": [1, -1], "covariance_type": "spherical"}, "must be positive"),
    ],
)
def test_bad_starts_are_named(blobs, settings, message):
    with pytest.raises(ValueError, match=message):
        GaussianMixture(2, **settings).fit(blobs[0])
