"""The variational mixture against closed forms, Monte Carlo and scikit-learn."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import entr, gammaln, logsumexp
from sklearn import mixture as peer

import lib
from lib import BayesianGaussianMixture, synthetic
from lib.mixture import Prior, variational_e_step, variational_em, variational_m_step

PRIOR = Prior(0.7, 0.3, np.array([0.5, -0.2]), 3.5, np.array([[1.5, 0.4], [0.4, 0.8]]))


def settings(kind="full"):
    scatter = PRIOR.degrees_of_freedom * PRIOR.covariance
    return {
        "covariance_type": kind,
        "weight_concentration_prior": PRIOR.concentration,
        "mean_precision_prior": PRIOR.mean_precision,
        "mean_prior": PRIOR.mean,
        "degrees_of_freedom_prior": PRIOR.degrees_of_freedom,
        "covariance_prior": {"diag": np.diag(scatter), "spherical": scatter[0, 0]}.get(
            kind, scatter
        ),
    }


def log_evidence(X, labels, kind):
    """log p(X | labels), as a chain of Student-t predictions: no formula in common with lib's."""
    _, beta0, mean0, nu, covariance = PRIOR
    if kind == "spherical":
        nu, covariance = 2 * nu, covariance[0, 0] * np.eye(2)
    betas, means, scatters, nus, total = {}, {}, {}, {}, 0.0
    for x, k in zip(X, labels, strict=True):
        j = 0 if kind == "tied" else k
        beta, mean = betas.get(k, beta0), means.get(k, mean0)
        n, scatter = nus.get(j, nu), scatters.get(j, nu * covariance)
        widen = (beta + 1) / beta
        gain = np.outer(x - mean, x - mean) / widen
        if kind == "diag":
            total += stats.t.logpdf(x, n, mean, np.sqrt(np.diag(scatter) * widen / n)).sum()
        else:
            df = n if kind == "spherical" else n - 1
            total += stats.multivariate_t.logpdf(x, mean, scatter * widen / df, df)
        if kind == "spherical":
            gain, n = gain.trace() * np.eye(2), n + 1
        betas[k], means[k] = beta + 1, (beta * mean + x) / (beta + 1)
        scatters[j], nus[j] = scatter + gain, n + 1
    return total


def log_prior_of_labels(labels, k):
    a, counts = PRIOR.concentration, np.bincount(labels, minlength=k)
    return gammaln(k * a) - gammaln(k * a + len(labels)) + (gammaln(a + counts) - gammaln(a)).sum()


def test_with_one_component_the_elbo_is_the_evidence(kind, overlapping):
    X = overlapping(30, 2, 2)
    model = BayesianGaussianMixture(1, **settings(kind)).fit(X)
    assert model.lower_bound_ == pytest.approx(log_evidence(X, [0] * 30, kind), abs=1e-8)


@pytest.mark.parametrize("process", [False, True])
def test_with_certain_labels_the_elbo_is_their_joint_probability(kind, process):
    X, labels = synthetic.blobs([[-30, 0], [30, 0]], [150, 100])
    name = "dirichlet_process" if process else "dirichlet_distribution"
    model = BayesianGaussianMixture(2, weight_concentration_prior_type=name, **settings(kind))
    of_labels = log_prior_of_labels(labels, 2)
    if process:
        a = PRIOR.concentration
        of_labels = sum(
            np.log(a) + gammaln(1 + n) + gammaln(a + rest) - gammaln(1 + a + n + rest)
            for n, rest in [(150, 100), (100, 0)]
        )
    expected = log_evidence(X, labels, kind) + of_labels
    assert model.fit(X).lower_bound_ == pytest.approx(expected, abs=1e-6)
    np.testing.assert_allclose(model.weights_, [0.6, 0.4], atol=0.01)


def test_the_elbo_is_below_the_enumerated_evidence(overlapping):
    X = overlapping(6, 2, 2)
    joints = [
        log_evidence(X, z, "full") + log_prior_of_labels(z, 2) for z in product([0, 1], repeat=6)
    ]
    elbo = BayesianGaussianMixture(2, **settings(), random_state=0).fit(X).lower_bound_
    assert max(joints) - 0.5 < elbo < logsumexp(joints)


def test_the_elbo_matches_monte_carlo(overlapping):
    X, rng, draws = overlapping(12, 2, 2), np.random.default_rng(0), 600
    q = variational_m_step(X, rng.dirichlet([1, 1], len(X)), PRIOR)
    r, elbo = variational_e_step(X, q, PRIOR)
    alpha0, beta0, mean0, nu0, covariance0 = PRIOR
    weights = rng.dirichlet(q.concentrations, draws).T
    values = entr(r).sum() + r.sum(axis=0) @ np.log(weights)
    values += stats.dirichlet.logpdf(weights, [alpha0] * 2)
    values -= stats.dirichlet.logpdf(weights, q.concentrations)
    normal = stats.multivariate_normal.logpdf
    for k, (_, beta, mean, nu, covariance) in enumerate(zip(*q, strict=True)):
        wishart = stats.wishart(nu, np.linalg.inv(nu * covariance))
        precisions = wishart.rvs(draws, random_state=rng)
        values += stats.wishart.logpdf(precisions.T, nu0, np.linalg.inv(nu0 * covariance0))
        values -= wishart.logpdf(precisions.T)
        for i, sigma in enumerate(np.linalg.inv(precisions)):
            mu = rng.multivariate_normal(mean, sigma / beta)
            values[i] += r[:, k] @ normal(X, mu, sigma)
            values[i] += normal(mu, mean0, sigma / beta0) - normal(mu, mean, sigma / beta)
    error = values.std() / np.sqrt(draws)
    assert abs(values.mean() - elbo) < 4 * error < 0.15


def test_fast_states_equal_plain_states(overlapping, never_falls):
    X = overlapping(150, 2, 3)
    model = BayesianGaussianMixture(4, tol=0, max_iter=12, **settings(), random_state=0)
    states = list(model.states(X))
    plain = list(variational_em(X, states[0].responsibilities, PRIOR, tol=0, max_iter=11))
    never_falls([state.objective for state in plain])
    for a, b in zip(states[2:], plain, strict=True):
        assert a.objective == pytest.approx(b.objective, rel=1e-11)
        np.testing.assert_allclose(a.responsibilities, b.responsibilities, atol=1e-9)
        np.testing.assert_allclose(a.mixture.covariances, b.mixture.covariances, atol=1e-9)
    for found, given in zip(model.fit(X).prior_, PRIOR, strict=True):
        np.testing.assert_allclose(found, given)


def test_the_fit_matches_scikit_learn(faithful):
    X = lib.standardize(faithful)
    common = {**settings(), "weight_concentration_prior_type": "dirichlet_distribution"}
    ours = BayesianGaussianMixture(2, tol=1e-13, **common, random_state=0).fit(X)
    theirs = peer.BayesianGaussianMixture(
        n_components=2, tol=1e-11, reg_covar=0, **common, random_state=0
    ).fit(X)
    order = theirs.means_[:, 0].argsort()
    for name in ["weights_", "means_", "covariances_", "mean_precision_", "degrees_of_freedom_"]:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name)[order], rtol=1e-5)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X)[:, order], atol=1e-5)


@pytest.mark.parametrize("k", [2, 6])
def test_the_prior_does_not_inflate_far_apart_clusters(kind, k):
    X, truth = synthetic.blobs([0, 100])
    model = BayesianGaussianMixture(k, kind, random_state=0).fit(X)
    np.testing.assert_array_equal(model.labels_, truth)
    np.testing.assert_allclose(model.mixture_.covariances[:2].ravel(), 1, atol=0.2)


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("seed", range(6))
def test_one_gaussian_keeps_one_component(d, seed):
    X = np.random.default_rng(seed).normal(size=(400, d))
    model = BayesianGaussianMixture(8, random_state=seed).fit(X)
    assert model.n_active_ == 1 and model.weights_[0] > 0.99


def test_real_groups_are_kept(faithful):
    assert BayesianGaussianMixture(8, random_state=0).fit(faithful).n_active_ == 2
    X, truth = synthetic.blobs([[0, 0], [8, 0], [0, 8], [20, 20]], [300, 100, 30, 8])
    labels = BayesianGaussianMixture(10, random_state=0).fit_predict(X)
    assert lib.adjusted_rand_score(labels, truth) == 1


@pytest.mark.parametrize(("k", "seed"), [(25, 0), (25, 6), (25, 9), (35, 0)])
def test_small_groups_in_a_grid_are_not_merged(k, seed):
    X, truth = synthetic.grid(random_state=seed)
    model = BayesianGaussianMixture(k, random_state=seed).fit(X)
    assert model.n_active_ == 25 and lib.adjusted_rand_score(model.labels_, truth) > 0.98


@pytest.mark.parametrize("code", [9999, 1e12, 9.97e36])
def test_a_code_for_missing_does_not_merge_species(code, never_falls):
    birds = lib.datasets.penguins().dropna(subset="body_mass_g")
    X = np.vstack([birds.filter(regex="_mm|_g"), [code, 18, 190, 3800]])
    model = BayesianGaussianMixture(8, random_state=0).fit(X)
    never_falls(model.lower_bounds_)
    assert model.n_active_ == 4
    assert lib.adjusted_rand_score(birds.species, model.labels_[:-1]) > 0.93


@pytest.mark.parametrize("far", [1e3, 1e12, 1e30])
@pytest.mark.parametrize("strays", [1, 3])
def test_outliers_leave_the_other_groups_alone(blobs, kind, far, strays, never_falls):
    X = np.vstack([blobs[0], [[far, 0]] * strays])
    model = BayesianGaussianMixture(8, kind, random_state=0).fit(X)
    never_falls(model.lower_bounds_)
    np.testing.assert_array_equal(model.labels_, [*blobs[1], *[2] * strays])
    np.testing.assert_allclose(model.mean_prior_, blobs[0].mean(axis=0), atol=1e-9)


def test_outliers_may_take_most_of_the_starting_groups():
    X, truth = synthetic.blobs(np.outer([0, 8, 16], np.eye(10)[0]), 100)
    labels = BayesianGaussianMixture(8, random_state=0).fit_predict([*X, *np.eye(10)[:5] * 1e6])
    assert lib.adjusted_rand_score(labels[:300], truth) == 1


@pytest.mark.parametrize("seed", range(8))
def test_one_gaussian_and_an_outlier_keep_two_components(seed):
    X = np.vstack([np.random.default_rng(seed).normal(size=(200, 5)), [1e4, 0, 0, 0, 0]])
    assert BayesianGaussianMixture(8, random_state=seed).fit(X).n_active_ == 2


def test_no_component_is_kept_for_one_point_in_the_tail():
    X = np.random.default_rng(4).normal(size=(2000, 2))
    assert BayesianGaussianMixture(10, random_state=4).fit(X).n_active_ == 1


def test_the_dirichlet_process_elbo_never_falls(overlapping, never_falls):
    model = BayesianGaussianMixture(
        6, weight_concentration_prior_type="dirichlet_process", tol=0, max_iter=80, random_state=0
    )
    never_falls(model.fit(overlapping(200, 2, 3)).lower_bounds_)


@pytest.mark.parametrize(
    "name",
    [
        "weight_concentration_prior_type",
        "weight_concentration_prior",
        "mean_precision_prior",
        "mean_prior",
        "degrees_of_freedom_prior",
        "covariance_prior",
    ],
)
def test_bad_priors_are_named(faithful, name):
    with pytest.raises(ValueError, match=name):
        BayesianGaussianMixture(2, **{name: 0}).fit(faithful)
