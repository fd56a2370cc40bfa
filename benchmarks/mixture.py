"""lib's Gaussian mixtures beside scikit-learn's, in a few minutes.

python benchmarks/mixture.py [iterations] [defaults] [optima] [untuned]
"""

import sys
import time
import warnings
from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np
from harness import duration, race, table
from r_tables import set_aside
from sklearn import mixture as peer
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

import lib
from lib import datasets

ITERATIONS = 20
HEADER = ["Work", "Data", "lib", "scikit-learn", "Speed-up"]
Result = tuple[str, str, float, float]  # the work, the data, lib's seconds and the peer's


def gaussians(n: int, d: int, k: int, gap: float = 5.0) -> tuple[np.ndarray, np.ndarray]:
    """Points from k differently shaped Gaussians about `gap` deviations apart, and their means."""
    rng = np.random.default_rng(0)
    means = rng.normal(size=(k, d)) * gap / np.sqrt(2 * d)
    X, labels = rng.normal(size=(n, d)), rng.integers(k, size=n)
    for j in range(k):
        shape = np.eye(d) + 0.3 * rng.normal(size=(d, d)) / np.sqrt(d)
        X[labels == j] = means[j] + X[labels == j] @ shape
    return X, means


def real_tables() -> Iterator[tuple[str, np.ndarray, int]]:
    yield "Old Faithful", datasets.old_faithful().to_numpy(), 3
    yield "penguins", datasets.penguins().filter(regex="_mm|_g").dropna().to_numpy(), 3
    yield "bodies", datasets.body_measurements()[["height_cm", "weight_kg"]].to_numpy(), 3
    houses = datasets.ames_housing()[["sale_price_usd", "living_area_sqft"]]
    yield "houses", np.log(houses.to_numpy()), 4
    yield "blood cells", datasets.blood_cells().select_dtypes("number").to_numpy()[:, :10], 6


def compare(work: str, ours: Any, theirs: Any, X: np.ndarray) -> Result:
    """Time both fits. The peer gets BLAS on one thread or on all, whichever is quicker for it."""
    own = race({"lib": lambda: ours.fit(X)}, seconds=0.2)[0]["lib"]
    with threadpool_limits(1, "blas"):
        alone = race({"peer": lambda: clone(theirs).fit(X)}, seconds=0.2)[0]["peer"]
    other = min(alone, race({"peer": lambda: theirs.fit(X)}, seconds=0.2)[0]["peer"])
    return work, f"{len(X):,} x {X.shape[1]}, K = {ours.n_components}", own, other


def report(results: list[Result]) -> None:
    rows = [[*row, duration(a), duration(b), f"{b / a:.2g}x"] for *row, a, b in results]
    table(HEADER, rows)


def summarize(title: str, results: list[Result]) -> None:
    if ratios := [other / own for *_, own, other in results]:
        spread = f"from {min(ratios):.2g}x to {max(ratios):.2g}x"
        print(f"\n{title}: {geometric_mean(ratios):.2g}x (geometric mean; {spread})")


def iterations() -> None:
    """The same number of EM iterations from the same start, input checks and labels included."""
    sizes = [(50_000, 2, 5), (30_000, 5, 5), (30_000, 10, 5), (20_000, 20, 5), (20_000, 50, 5)]
    sizes += [(30_000, 10, 20), (20_000, 50, 20)]  # rows, columns, and the gap between the means
    cases = [("full", n, d, 8, gap) for n, d, gap in sizes] + [("full", 5000, 50, 4, 5)]
    cases += [(kind, 30_000, 10, 8, 5) for kind in ("tied", "diag", "spherical")]
    results = []
    for kind, n, d, k, gap in cases:
        X, means = gaussians(n, d, k, gap)
        unit = {"full": [np.eye(d)] * k, "tied": np.eye(d), "diag": np.ones((k, d))}
        settings = {
            "covariance_type": kind,
            "tol": 0,
            "max_iter": ITERATIONS,
            "reg_covar": 0,
            "weights_init": np.ones(k) / k,
            "means_init": means + 0.3,
            "precisions_init": np.array(unit.get(kind, np.ones(k))),
        }
        ours, theirs = lib.GaussianMixture(k, **settings), peer.GaussianMixture(k, **settings)
        results.append(compare(f"{ITERATIONS} iterations, {kind}, gap {gap}", ours, theirs, X))
        np.testing.assert_allclose(ours.covariances_, theirs.covariances_, atol=1e-7)
    report(results)
    summarize("Full EM", results[:8])
    summarize("EM with other covariances", results[8:])


def defaults() -> None:
    """Each library's defaults. lib does more: it tries moves, and stops far nearer the optimum."""
    cases = [(name, X, k, "full") for name, X, k in real_tables()]
    cases.append(("overlapping", gaussians(50_000, 10, 8)[0], 8, "full"))
    cases.append(("far apart", gaussians(100_000, 10, 8, gap=20)[0], 8, "full"))
    wide = gaussians(1000, 768, 5, gap=40)[0]
    cases += [(f"wide, {kind}", wide, 5, kind) for kind in ("full", "tied", "diag")]
    results = []
    for name, X, k, kind in cases:
        settings = {"n_components": k, "covariance_type": kind, "random_state": 0}
        ours, theirs = lib.GaussianMixture(**settings), peer.GaussianMixture(**settings)
        results.append(compare(f"default, {name}", ours, theirs, X))
    settings = {"n_components": 8, "random_state": 0}
    bayesian = lib.BayesianGaussianMixture(**settings), peer.BayesianGaussianMixture(**settings)
    results.append(compare("default, variational", *bayesian, gaussians(10_000, 5, 4, gap=8)[0]))
    report(results)
    summarize("Default fits, small real tables", results[:5])
    summarize("Default fits, 50,000 rows or more", results[5:7])
    summarize("Default fits, 768 columns", results[7:10])


def optima() -> None:
    """The log-likelihood a row that default fits reach, averaged over five seeds."""
    rows = []
    for name, X, k in real_tables():
        ours, theirs = (
            np.mean([make(k, random_state=seed).fit(X).score(X) for seed in range(5)])
            for make in (lib.GaussianMixture, peer.GaussianMixture)
        )
        rows.append([f"{name}, K = {k}", f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}"])
    table(["Log-likelihood a row", "lib", "scikit-learn", "Gain"], rows)


def untuned() -> None:
    """Default fits to R's tables, against the peer's default and against the peer run as far.

    Likelihoods are compared only where the peer has not collapsed. A component with a variance
    under 1e-4 sits on repeated values, and scores highly without being any good.
    """
    problems = [(X, k) for X, k in set_aside([2, 3, 4, 5, 6]) if len(X) <= 10_000]

    def fit_each(model: Any) -> np.ndarray:
        time.sleep(0.2)  # let the other library's worker threads stop spinning
        results = []
        for X, k in problems:
            start = time.perf_counter()
            model.set_params(n_components=k, random_state=0).fit(X)
            seconds = time.perf_counter() - start
            results.append((model.score(X), seconds, np.linalg.eigvalsh(model.covariances_).min()))
        return np.transpose(results)

    ours, our_times, _ = fit_each(lib.GaussianMixture())
    rows = []
    for name, settings in {"default": {}, "tol=1e-7": {"tol": 1e-7, "max_iter": 2000}}.items():
        with threadpool_limits(1, "blas"):  # the quicker setting on small tables
            theirs, their_times, narrowest = fit_each(peer.GaussianMixture(**settings))
        gains = (ours - theirs)[narrowest > 1e-4]
        counts = [len(gains), np.sum(gains > 0.01), np.sum(gains < -0.01)]
        speeds = their_times / our_times
        cliffs = np.mean((speeds < 0.5) & (our_times > 0.02))
        rows.append([name, len(ours), *counts, f"{geometric_mean(speeds):.2g}x", f"{cliffs:.0%}"])
    header = ["Tables", "Sound", "lib 0.01 a row higher", "Lower", "Speed", "Over 20 ms, < 0.5x"]
    table(["Against scikit-learn's", *header], rows)
    print(f"\nlib's median time is {duration(np.median(our_times))}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # tol=0 is meant never to converge
    parts = {part.__name__: part for part in (iterations, defaults, optima, untuned)}
    for name in sys.argv[1:] or parts:
        parts[name]()
