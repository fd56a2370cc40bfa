import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import neighbors as peer

from lib import KNeighborsClassifier, KNeighborsRegressor, synthetic
from lib.neighbors import Index, neighbor_average, search


@pytest.mark.parametrize("d", [2, 30])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_agrees_with_scikit_learn_without_ties(d, metric, weights):
    rng = np.random.default_rng(d)
    X, Q, y = rng.normal(size=(300, d)), rng.normal(size=(60, d)), rng.integers(0, 2, 300)
    settings = {"n_neighbors": 7, "metric": metric, "weights": weights}
    ours = KNeighborsClassifier(**settings).fit(X, y)
    theirs = peer.KNeighborsClassifier(**settings).fit(X, y)
    assert_allclose(ours.predict_proba(Q), theirs.predict_proba(Q))
    assert_allclose(ours.kneighbors(Q), theirs.kneighbors(Q), atol=1e-12)
    assert ours.score(Q, y[:60]) == theirs.score(Q, y[:60])
    ours = KNeighborsRegressor(**settings).fit(X, X[:, :2])
    theirs = peer.KNeighborsRegressor(**settings).fit(X, X[:, :2])
    assert_allclose(ours.predict(Q), theirs.predict(Q))
    assert_allclose(ours.score(Q, Q[:, :2]), theirs.score(Q, Q[:, :2]))


@pytest.mark.parametrize("d", [1, 3, 12])
@pytest.mark.parametrize("k", [1, 4, 50, 200])
def test_equals_the_plain_version_on_ties_and_copies(d, k):
    rng = np.random.default_rng(k)
    X, Q = rng.integers(0, 3, (200, d)), rng.integers(0, 5, (80, d)) / 2
    y = rng.integers(0, 3, 200)
    model = KNeighborsClassifier(k).fit(X, y)
    assert_allclose(model.predict_proba(Q), neighbor_average(X, np.eye(3)[y], Q, k))
    assert_allclose(KNeighborsRegressor(k).fit(X, y).predict(Q), neighbor_average(X, y, Q, k))
    distances, rows = model.kneighbors(Q)
    assert_allclose(distances, np.sort(cdist(Q, X))[:, :k])
    assert_allclose(distances, np.take_along_axis(cdist(Q, X), rows, axis=1))
    assert all(len(set(row)) == k for row in rows)


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_tied_vote_goes_to_the_nearer_class(names):
    assert KNeighborsClassifier(2).fit([1, 9], list(names)).predict([0])[0] == names[0]


@pytest.mark.parametrize("d", [2, 10])
@pytest.mark.parametrize("seed", range(6))
def test_names_order_units_and_origin_never_decide(d, seed):
    rng = np.random.default_rng(seed)
    X, Q, y = rng.integers(0, 4, (30, d)), rng.integers(0, 4, (200, d)), np.arange(30) % 3
    model = KNeighborsClassifier(1 + seed)
    expected = model.fit(X, y).predict(Q)
    assert_array_equal(model.predict_proba(Q).argmax(axis=1), expected)
    order, names = rng.permutation(30), np.array(["z", "a", "m"])
    assert_array_equal(model.fit(X[order], names[y[order]]).predict(Q), names[expected])
    for change in (
        lambda A: A * 1e-5,
        lambda A: A * 1e80,
        lambda A: A + 1.7e9,
        lambda A: (A + 1e5).astype(np.float32),
        lambda A: np.asfortranarray(A * 80, dtype=np.uint8),
    ):
        assert_array_equal(model.fit(change(X), y).predict(change(Q)), expected)


@pytest.mark.parametrize("far", [1e3, 1e9, 1e30, 1e90])
def test_the_screen_is_exact_beside_far_points(far):
    X = np.random.default_rng(0).normal(size=(900, 20))
    X[0, 0] = far
    X[500:] += min(far, 1e9)
    assert_allclose(Index(X).nearest(X, 4)[0], np.sort(cdist(X, X))[:, :4], rtol=1e-12)
    assert_allclose(Index(X[1:99]).nearest(X, 4)[0], np.sort(cdist(X, X[1:99]))[:, :4], rtol=1e-12)


def test_an_exact_match_takes_the_whole_weighted_vote():
    model = KNeighborsRegressor(3, weights="distance").fit([0, 0, 1], [2, 4, 100])
    assert_allclose(model.predict([0]), [3])


def test_columns_are_matched_by_name_and_the_input_is_not_kept():
    X, y = synthetic.blobs([[0, 10], [10, 0]])
    table = pd.DataFrame(X.copy(), columns=["a", "b"])
    assert_array_equal(KNeighborsClassifier().fit(table, y).predict(table[["b", "a"]]), y)
    model = KNeighborsClassifier().fit(X, y)
    X[:] = 0
    assert_array_equal(model.predict(table), y)


def test_many_copies_cost_little():
    X = np.random.default_rng(0).integers(0, 2, (50_000, 2))
    assert KNeighborsClassifier().fit(X, X[:, 0]).score(X, X[:, 0]) == 1


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (KNeighborsClassifier(4), [0, 1, 0], "at most 3"),
        (KNeighborsClassifier(1), [0.5, 1, 0], "KNeighborsRegressor"),
        (KNeighborsClassifier(1), [0, 1], "2 entries for 3 rows"),
        (KNeighborsRegressor(1), [0, np.nan, 1], "row 1"),
        (KNeighborsRegressor(1, metric="cosine"), [0, 1, 2], "Row 0 of X is all zeros"),
    ],
)
def test_bad_input_is_named(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit([0, 1, 2], y)


def test_refuses_a_search_past_the_limit(monkeypatch):
    monkeypatch.setattr(search, "MAX_PAIRS", 100)
    with pytest.raises(ValueError, match="lib.PCA"):
        KNeighborsRegressor().fit(np.eye(20), range(20)).predict(np.eye(20))
    with pytest.raises(ValueError, match="Lower n_neighbors"):
        KNeighborsRegressor().fit(range(6000), range(6000)).kneighbors(range(6000), 6000)


def test_training_rows_get_their_neighbours_among_the_others():
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[:8] = X[0]  # more copies than there are places
    distances, rows = KNeighborsRegressor(4).fit(X, X[:, 0]).kneighbors()
    table = np.linalg.norm(X[:, None] - X, axis=2) + np.diag(np.full(40, np.inf))
    assert np.allclose(distances, np.sort(table)[:, :4])
    assert np.allclose(distances, np.take_along_axis(table, rows, axis=1))


def test_scoring_text_against_numbers_is_refused():
    with pytest.raises(ValueError, match="such as '0', but fit saw such as 0"):
        KNeighborsClassifier(1).fit([0, 1], [0, 1]).score([0, 1], ["0", "1"])


@pytest.mark.parametrize("unit", [1, 0.3, 1001])
@pytest.mark.parametrize("levels", [(8, 8, 8), (150, 150)])
def test_one_hot_columns_equal_the_plain_version(unit, levels):
    rng = np.random.default_rng(0)
    X = unit * np.hstack([np.eye(m)[rng.integers(m, size=1550)] for m in levels])
    X, Q, y = X[:1500], X[1500:], rng.normal(size=1500)
    assert_allclose(KNeighborsRegressor().fit(X, y).predict(Q), neighbor_average(X, y, Q, 5))


INTERRUPTED = """
import signal, threading
import numpy as np
from lib._base import blocks
from lib.neighbors import Index

signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(100_000, 8))
index = Index(X)
press = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
try:
    press.start()
    while True:
        index.links(X, 20)
except KeyboardInterrupt:
    press.join()
# The pool's threads outlive every call, and hold on to the arrays that they use. SciPy's do not.
print(sum(not thread.name.startswith(blocks.__name__) for thread in threading.enumerate()))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs pthread_kill")
def test_ctrl_c_leaves_no_thread_writing_to_freed_memory():
    result = subprocess.run(
        [sys.executable, "-c", INTERRUPTED],
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "2"},
    )
    assert (result.returncode, result.stdout) == (0, "1\n"), result.stderr
