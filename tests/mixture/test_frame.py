"""The units and the floor that a fit reads from its data."""

import numpy as np
import pytest

from lib import synthetic
from lib.mixture.frame import find_frame


@pytest.mark.parametrize("gap", [10, 1e6])
def test_a_unit_stops_growing_after_three_clusters(gap):
    columns = (synthetic.blobs(gap * np.arange(k), 2400 // k)[0] for k in (1, 2, 3, 6, 24))
    units = find_frame(np.hstack([*columns]), 3, False, None).units
    np.testing.assert_allclose(units, 2.5 * np.array([1, 2, 3, 3, 3]), rtol=0.25)


@pytest.mark.parametrize("n", [50, 50_000])
def test_a_column_is_measured_as_if_it_stood_alone(n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 40)) * np.geomspace(2, 1e3, 40)
    X[:, ::2], X[rng.random(X.shape) < 0.1] = X[:, ::2].round(), np.nan
    X[:, 5], X[1:4, 5] = 7, [8, 9, 11]  # a sample of the rows may see only one value
    alone = [np.ravel(find_frame(column[:, None], 1, False, None)) for column in X.T]
    np.testing.assert_array_equal(np.transpose(find_frame(X, 1, False, None)), alone)


@pytest.mark.parametrize("scale", [0.1, 2.54])
def test_the_units_of_rounded_clusters_follow_a_change_of_scale(scale):
    rng = np.random.default_rng(0)
    X = rng.normal(rng.normal(0, 40, (8, 1000)).repeat(20, axis=0), 3).round()
    before, after = (find_frame(X * s, 8, False, None).units for s in (1, scale))
    np.testing.assert_allclose(after, before * scale)
