"""Lloyd's algorithm from the same start to the same fixed point, beside scikit-learn's two.

Usage: python benchmarks/lloyd.py [WORD ...], to run only the cases whose name holds a word.
"""

import sys
from functools import partial

import numpy as np
from harness import duration, race, summarize, table
from numpy.lib.stride_tricks import sliding_window_view
from sklearn import cluster

import lib
from lib import datasets
from lib.kmeans import random_points
from lib.synthetic import blobs


def overlapping(n, d, k):
    """Unit blobs whose centres are typically 8 apart in any dimension, in shuffled rows."""
    rng = np.random.default_rng(0)
    centers = rng.standard_normal((k, d)) * 8 / np.sqrt(2 * d)
    return rng.permutation(blobs(centers, n // k, 1.0, rng)[0])


def pixels():
    """A photograph's colours, jittered: ties between whole numbers may be broken either way."""
    colors = datasets.coffee().reshape(-1, 3)
    return colors + np.random.default_rng(0).random(colors.shape)


def patches(picture, size, stride):
    """Square patches of a photograph, jittered like `pixels`."""
    windows = sliding_window_view(picture(), (size, size, 3))[::stride, ::stride]
    rows = windows.reshape(-1, 3 * size**2)
    return rows + np.random.default_rng(0).random(rows.shape)


def drawn(law, *arguments):
    return getattr(np.random.default_rng(0), law)(*arguments)


SET_ASIDE = {  # never used in tuning
    "set aside: 2 x 2 patches": (partial(patches, datasets.astronaut, 2, 2), 32),
    "set aside: 8 x 8 patches": (partial(patches, datasets.coffee, 8, 3), 12),
    "set aside: exponential 150,000 x 7": (partial(drawn, "exponential", 1, (150_000, 7)), 20),
    "set aside: Gaussian 300,000 x 3": (partial(drawn, "normal", 0, 1, (300_000, 3)), 6),
    "set aside: Laplace 30,000 x 40": (partial(drawn, "laplace", 0, 1, (30_000, 40)), 25),
    "set aside: blobs 200,000 x 20": (partial(overlapping, 200_000, 20, 40), 40),
    "set aside: blobs 2,000,000 x 4": (partial(overlapping, 2_000_000, 4, 5), 5),
}
CASES = {
    f"blobs {n:,} x {d}": (partial(overlapping, n, d, k), k)
    for n, d, k in [
        (10_000, 128, 20), (30_000, 8, 50), (50_000, 32, 20), (100_000, 2, 100), (100_000, 128, 10),
        (1_000_000, 2, 4), (500_000, 10, 8),
    ]
} | {"pixels 240,000 x 3": (pixels, 16)} | SET_ASIDE  # fmt: skip


def measure(name, ratios, slow):
    load, k = CASES[name]
    X = np.ascontiguousarray(load())
    start = random_points(X, k, np.random.default_rng(0))
    theirs = partial(cluster.KMeans, k, init=start, tol=0, max_iter=10_000)
    times, fits = race(
        {
            "lib": lambda: lib.KMeans(k, start, refine=False).fit(X),
            "lloyd": lambda: theirs(algorithm="lloyd").fit(X),
            "elkan": lambda: theirs(algorithm="elkan").fit(X),
        },
        seconds=0.4,
    )
    if all((fit.labels_ == fits["lib"].labels_).all() for fit in fits.values()):
        peer = min(times["lloyd"], times["elkan"])
        ratios[name] = peer / times["lib"]
        if peer > 0.05:
            slow[name] = ratios[name]
        verdict = f"{ratios[name]:.2f}x"
    else:
        verdict = "labels differ"
    return name, k, fits["lib"].n_iter_, *map(duration, times.values()), verdict


if __name__ == "__main__":
    names = [name for name in CASES if any(word in name for word in sys.argv[1:] or [""])]
    ratios, slow = {}, {}
    table(
        ["Data", "K", "Iterations", "lib", "scikit-learn lloyd", "scikit-learn elkan", "Speed-up"],
        (measure(name, ratios, slow) for name in names),
    )
    for title, aside in [("Where the quicker takes over 50 ms", False), ("Set aside", True)]:
        summarize(title, {name: x for name, x in slow.items() if (name in SET_ASIDE) == aside})
    print(f"The labels agree in {len(ratios)} of {len(names)} cases.")
