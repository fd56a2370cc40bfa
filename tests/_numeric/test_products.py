import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lib._numeric.products import ACCURACY, DistancesTo
from lib.distance import squared_distances


@pytest.mark.parametrize("d", [1, 2, 7, 130])
def test_products_are_accurate_wherever_the_points_lie(place, d):
    X = place(np.random.default_rng(d).standard_normal((200, d)))
    expected = cdist(X[::2], X, "sqeuclidean")
    np.testing.assert_allclose(DistancesTo(X)(X[::2]), expected, rtol=ACCURACY, atol=0)
    np.testing.assert_allclose(squared_distances(X[::2], X), expected, rtol=1e-13, atol=0)


def test_integers_do_not_wrap():
    assert squared_distances(np.uint8([[8]]), np.uint8([[40]])) == 32**2


@pytest.mark.parametrize("d", [1, 2, 7, 300])
def test_float32_products_keep_their_promises(place, d):
    X = place(np.random.default_rng(d).standard_normal((200, d)))
    to = DistancesTo(X, np.float32)
    expected, rough = (
        cdist(X[::2], X, "sqeuclidean") * to.scale**2,
        to.factors(X[::2]) @ to.rows.T,
    )
    assert (np.abs(rough - expected) <= to.slack(rough, to.rows)).all()
    np.testing.assert_allclose(to(X[::2]), expected, rtol=to.accuracy, atol=to.underflow)
