import numpy as np
import pytest

from lib._numeric.groups import cluster_means, cluster_sums, distinct_rows


def test_distinct_rows_rebuild_the_table_whatever_its_order():
    rng = np.random.default_rng(0)
    X = rng.integers(-1, 2, (500, 3)) * rng.choice([-1.0, 1.0], (500, 3))  # zeros of both signs
    rows, places, counts = distinct_rows(X)
    assert (rows == np.unique(X + 0.0, axis=0)).all()
    assert (rows[places] == X).all()
    assert (counts == np.bincount(places)).all()
    assert (distinct_rows(X[::-1]).rows == rows).all()


@pytest.mark.parametrize("n, d, k", [(50, 1, 7), (50, 9, 3), (40_000, 2, 30), (9000, 40, 5)])
def test_sums_and_means_are_numpys(n, d, k):
    rng = np.random.default_rng(0)
    X, labels, weights = rng.random((n, d)), rng.permutation(n) % k, rng.random(n)
    sums = [X[labels == j].sum(axis=0) for j in range(k)]
    means = [np.average(X, axis=0, weights=weights * (labels == j)) for j in range(k)]
    np.testing.assert_allclose(cluster_sums(X, labels, k, np.ones(n))[0], sums)
    found, sizes = cluster_means(X, labels, k + 1, weights)  # the last cluster is empty
    np.testing.assert_allclose(found[:k], means)
    np.testing.assert_allclose(sizes, np.bincount(labels, weights, k + 1))


def test_the_mean_of_copies_is_exact_beside_a_weightless_outlier():
    X, weights = np.array([[0.1]] * 7 + [[1e30]]), np.array([1.0] * 7 + [0])
    assert cluster_means(X, np.zeros(8, int), 1, weights)[0] == 0.1
