"""Rows in groups: the distinct rows of a table, and the sum or mean of each cluster."""

from typing import NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.blocks import add_blocks, row_blocks
from lib._numeric.products import Reals


class Distinct(NamedTuple):
    """The m different rows of a table X (n, d).

    Attributes:
        rows: Those rows, (m, d), sorted.
        places: Where each row of X is among them, (n,), so that `rows[places]` equals X.
        counts: How often each occurs, (m,).
    """

    rows: Floats
    places: Ints
    counts: Ints


def sorted_rows(X: Floats) -> Ints:
    """The order of the rows of X by first column, then by second, and so on."""
    order = X[:, 0].argsort()
    if np.diff(X[order, 0]).all():
        return order
    # Recode the numbers so that their bytes sort as they do; one sort then settles every column.
    keys = np.empty(X.shape, ">i8")
    for rows in row_blocks(*X.shape):
        bits = np.add(X[rows], 0.0, dtype=float).view(np.int64)  # adding 0 turns -0.0 into 0.0
        keys[rows] = bits ^ ((bits >> 63) | np.iinfo(np.int64).min)
    return keys.view(f"V{keys[0].nbytes}")[:, 0].argsort(kind="stable")


def distinct_rows(X: Floats) -> Distinct:
    """What `np.unique(X, axis=0)` gives, with its inverse and counts, but quicker."""
    order = sorted_rows(X)
    rows = X[order]
    is_new = np.ones(len(X), dtype=bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    places = np.empty(len(X), dtype=np.intp)
    places[order] = is_new.cumsum() - 1
    return Distinct(rows if is_new.all() else rows[is_new], places, np.bincount(places))


def cluster_sums(values: Reals, labels: Ints, k: int, weights: Reals) -> tuple[Floats, Floats]:
    """The weighted sum (k, d) of the rows of values (n, d) in each cluster, and its weight (k,)."""
    n, d = values.shape
    if k > 4 * d:  # a pass for each column is then less work than a product
        sums = [np.bincount(labels, column, k) for column in values.T * weights]
        return np.array(sums, float).T, np.bincount(labels, weights, k).astype(float)
    membership = np.zeros((k, n))
    membership.ravel()[labels * n + np.arange(n)] = weights
    return membership @ values, np.add.reduce(membership, axis=1)


def cluster_means(X: Reals, labels: Ints, k: int, weights: Reals) -> tuple[Floats, Floats]:
    """The weighted mean (k, d) of each cluster of X (n, d), and its weight (k,), which may be 0.

    Points are measured from a member of their cluster. So no digits are lost far from the origin,
    and the mean of identical points is exactly that point.
    """
    n, d = X.shape
    blocks, members = row_blocks(n, d + min(k, 4 * d), max(2**17, 4 * k * d)), np.full(k, -1)
    for block in blocks:
        rows = weights[block].nonzero()[0] + block.start
        members[labels.take(rows)] = rows
        if members.min() >= 0:
            break
    anchors = X.take(members, axis=0).astype(float)

    def add_up(block: slice) -> tuple[Floats, Floats]:
        own = labels[block].astype(np.intp)
        offsets = anchors.take(own, axis=0)
        return cluster_sums(np.subtract(X[block], offsets, out=offsets), own, k, weights[block])

    sums, sizes = add_blocks(add_up, blocks)
    return anchors + sums / np.where(sizes, sizes, 1)[:, None], sizes
