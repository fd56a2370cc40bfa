"""The default KMeans beside scikit-learn: J and time against ten restarts, and the hard cases.

Usage: python benchmarks/kmeans.py [FOLDER]

FOLDER may hold more sets, as CSV files of numbers whose last column is a label, with 0 for noise.
"""

import statistics
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from harness import duration, race, summarize, table
from r_tables import set_aside
from sklearn import cluster
from sklearn import datasets as bundled

import lib
from lib import datasets
from lib.synthetic import blobs

SEEDS = 3
SLOW = 0.2  # seconds of scikit-learn's time


def real_tables():
    measured = [
        datasets.old_faithful(),
        datasets.penguins(),
        datasets.ames_housing(),
        datasets.body_measurements(),
    ]
    tables = [lib.standardize(each.select_dtypes("number").dropna()) for each in measured]
    tables += [lib.standardize(bundled.load_diabetes().data), bundled.load_iris().data]
    tables += [datasets.digits().drop(columns="digit")]
    tables += [
        load().select_dtypes("number").dropna()
        for load in (datasets.yeast_alpha, datasets.yeast_brown, datasets.blood_cells)
    ]
    return [(X, k) for X in tables for k in (3, 5, 10, 25)]


def pictures():
    rng, grey = np.random.default_rng(0), datasets.astronaut().mean(axis=2)
    photos = datasets.coffee(), datasets.astronaut()
    tables = [rng.choice(photo.reshape(-1, 3), 30_000, replace=False) for photo in photos]
    tables += [grey.reshape(128, 4, 128, 4).swapaxes(1, 2).reshape(-1, 16)]  # 4 x 4 patches
    return [(X, k) for X in tables for k in (8, 48)]


def heavy_tails():
    for seed in range(100, 110):
        rng, n = np.random.default_rng(seed), 2000
        centers = rng.normal(0, 4, (4, 6))
        yield rng.choice(centers, n) + rng.standard_t(2, (n, 6)), 4
        yield rng.lognormal(0, 1.5, (n, 6)), 4
        yield rng.choice(centers, n, p=[0.9, 0.07, 0.02, 0.01]) + rng.normal(size=(n, 6)), 4


def scattered(n, d, k):
    rng = np.random.default_rng(0)
    return rng.permutation(blobs(rng.normal(0, 4 * k ** (1 / d), (k, d)), n // k, 1.0, rng)[0])


def many_blobs():
    return [(scattered(n, d, k), k) for n, d, k in [(7500, 2, 50), (20_000, 32, 64)]]


def labelled(folder):
    for file in sorted(Path(folder).glob("*.csv")):
        rows = np.genfromtxt(file, delimiter=",")
        rows = rows[~np.isnan(rows).any(axis=1)]  # the header, if there is one
        X, k = rows[:, :-1], len(set(rows[:, -1]) - {0})
        yield lib.standardize(X) if file.name.startswith("uci") else X, k


def fit_each(model, problems):
    """J and seconds, as two (problems, seeds) arrays."""
    time.sleep(0.2)  # let the other library's worker threads stop spinning
    results = np.empty((2, len(problems), SEEDS))
    for i, (X, k) in enumerate(problems):
        for seed in range(SEEDS):
            start = time.perf_counter()
            J = model.set_params(n_clusters=k, random_state=seed).fit(X).inertia_
            results[:, i, seed] = J, time.perf_counter() - start
    return results


def quality_row(name, problems, slow):
    problems = [(np.ascontiguousarray(X, dtype=float), k) for X, k in problems]
    ours, our_times = fit_each(lib.KMeans(), problems)
    theirs, their_times = fit_each(cluster.KMeans(n_init=10), problems)
    excess, peer = ours / theirs - 1, np.median(their_times, axis=1)
    ratios = peer / np.median(our_times, axis=1)
    for (X, k), ratio, seconds in zip(problems, ratios, peer, strict=True):
        if seconds > SLOW:
            slow[f"{len(X):,} x {X.shape[1]}, K = {k}"] = ratio
    shares = [f"{np.mean(side * excess > 1e-3):.1%}" for side in (1, -1)]
    speed_up = f"{statistics.geometric_mean(ratios):.1f}x"
    return name, excess.size, *shares, f"{excess.max():+.2%}", duration(np.median(peer)), speed_up


def embeddings(n, d):
    rng = np.random.default_rng(0)
    X = rng.choice(rng.normal(0, 0.6, (30, d)), n) + rng.normal(size=(n, d))
    return X / np.sqrt(np.arange(1, d + 1))


def categories(n, *levels):
    """One-hot columns in which a few levels are common and most are rare."""
    rng = np.random.default_rng(0)
    return np.hstack([np.eye(m)[rng.zipf(1.4, n) % m] for m in levels])


def wide_tables():
    patches = datasets.astronaut().reshape(64, 8, 64, 8, 3).swapaxes(1, 2).reshape(-1, 192)
    tables = patches, embeddings(3000, 768), categories(2500, 50, 100, 200)
    return [(X, k) for X in tables for k in (5, 10, 18)]


def hard_row(X, k):
    X = X.astype(np.float32)
    ours, theirs = lib.KMeans(k, random_state=0), cluster.KMeans(k, random_state=0)
    times, _ = race({"lib": lambda: ours.fit(X), "peer": lambda: theirs.fit(X)}, seconds=0.5)
    tracemalloc.start()
    ours.fit(X)
    peak = 1 + tracemalloc.get_traced_memory()[1] / X.nbytes
    tracemalloc.stop()
    predicts, _ = race({"lib": lambda: ours.predict(X), "peer": lambda: theirs.predict(X)}, 0.2)
    speed_up, excess = times["peer"] / times["lib"], ours.inertia_ / theirs.inertia_ - 1
    fit = f"{speed_up:.1f}x", f"{excess:+.2%}", f"{peak:.1f}x"
    predict = f"{predicts['peer'] / predicts['lib']:.1f}x", duration(predicts["lib"])
    return f"{len(X):,} x {X.shape[1]}", k, *fit, *predict


if __name__ == "__main__":
    groups = {
        "R's tables, K from 2 to 25": set_aside([2, 3, 4, 5, 6, 8, 10, 15, 25]),
        "Ten real tables, K = 3, 5, 10, 25": real_tables(),
        "Pixels and patches, K = 8, 48": pictures(),
        "Heavy tails and rare clusters": heavy_tails(),
        "192 to 768 columns, K = 5, 10, 18": wide_tables(),
        "50 and 64 blobs": many_blobs(),
    } | {folder: labelled(folder) for folder in sys.argv[1:]}
    slow = {}
    header = ["Fits", "J over 0.1% higher", "Over 0.1% lower", "Worst", "Their time", "Speed-up"]
    table(["Against ten restarts", *header], (quality_row(*g, slow) for g in groups.items()))
    summarize(f"Where ten restarts take over {SLOW} s", slow)
    hard = [
        (embeddings(5000, 768), 200),
        (embeddings(4000, 768), 8),
        (categories(2500, 50, 100, 200), 10),
        (scattered(40_000, 768, 8), 8),
        (np.random.default_rng(0).lognormal(size=(200_000, 5)), 8),
        (scattered(300_000, 10, 8), 8),
        (scattered(500_000, 3, 8), 8),
        (scattered(4_000_000, 3, 8), 8),
    ]
    header = [
        "float32, against one start",
        "K",
        "Speed-up",
        "J",
        "Peak over input",
        "predict",
        "in",
    ]
    table(header, (hard_row(*case) for case in hard))
