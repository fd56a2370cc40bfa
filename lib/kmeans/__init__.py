"""K-means: its two steps, its starts, and the estimator built from them.

The functions named here check their input, and so take lists and DataFrames as well as arrays.
"""

from lib._base.door import checked
from lib.kmeans import starts, steps, stochastic
from lib.kmeans.estimator import KMeans
from lib.kmeans.fast.nearest import fast_assign
from lib.kmeans.refine import Relocation
from lib.kmeans.starts import Seeding
from lib.kmeans.steps import Fit, State

_door = checked("X", "centers", weights="weights")
assign = _door(steps.assign)
update = _door(steps.update)
squared_errors = _door(steps.squared_errors)
distortion = _door(steps.distortion)
fill_empty = _door(steps.fill_empty)
lloyd = _door(steps.lloyd)
mini_batch = _door(stochastic.mini_batch)
random_points = _door(starts.random_points)
random_partition = _door(starts.random_partition)
plus_plus_states = _door(starts.plus_plus_states)
kmeans_plus_plus = _door(starts.kmeans_plus_plus)

__all__ = [
    "Fit",
    "KMeans",
    "Relocation",
    "Seeding",
    "State",
    "assign",
    "distortion",
    "fast_assign",
    "fill_empty",
    "kmeans_plus_plus",
    "lloyd",
    "mini_batch",
    "plus_plus_states",
    "random_partition",
    "random_points",
    "squared_errors",
    "update",
]
