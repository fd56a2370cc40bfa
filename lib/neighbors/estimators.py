"""Classification and regression by the k nearest neighbours."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib._base.arrays import (
    Floats,
    Ints,
    as_classes,
    as_column,
    as_labels,
    as_points,
    as_weights,
    check_choice,
    check_count,
)
from lib._base.estimator import Estimator
from lib._base.frames import column_names, match_columns, match_rows
from lib._numeric.groups import distinct_rows
from lib.dissimilarity import directions
from lib.neighbors.search import Index, Links
from lib.neighbors.voting import TIE


@dataclass(eq=False, repr=False)
class _Neighbors(Estimator):
    """What both estimators share. Identical rows are stored once, with a count."""

    n_neighbors: int = 5
    _: KW_ONLY
    weights: str = "uniform"
    metric: str = "euclidean"

    def _training_points(self, X: ArrayLike, y: ArrayLike | None) -> Floats:
        check_choice(self.weights, "weights", ("uniform", "distance"))
        check_choice(self.metric, "metric", ("euclidean", "manhattan", "cosine"))
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        points = self._fit_points(X)
        self._k = _check_neighbors(self.n_neighbors, len(points))
        self._cosine, self._by_distance = self.metric == "cosine", self.weights == "distance"
        return directions(points) if self._cosine else points

    def _store(self, points: Floats) -> None:
        distinct, self._places, copies = distinct_rows(points)
        self._index = Index(distinct, copies, manhattan=self.metric == "manhattan")
        self._rows = np.argsort(self._places)  # the training rows, grouped by distinct point
        self.n_samples_fit_ = len(points)

    def _queries(self, X: ArrayLike) -> Floats:
        points = self._new_points(X)
        return directions(points) if self._cosine else points

    def _in_blocks(self, X: ArrayLike, answer: Callable[[Floats], Floats]) -> Floats:
        """Answer the rows of X a block at a time, so that their links are never all in memory."""
        queries = self._queries(X)
        blocks = self._index.blocks(queries, self._k)
        return np.vstack([answer(queries[block]) for block in blocks])

    def _links(self, queries: Floats, k: int) -> Links:
        links = self._index.links(queries, k)
        # Between unit vectors, one minus the cosine is half the squared distance.
        return links._replace(distances=links.distances**2 / 2) if self._cosine else links

    def _ballots(self, queries: Floats) -> Links:
        """Links whose shares are the weights of the vote, summing to 1 over a query's rows."""
        links = self._links(queries, self._k)
        shares, distances = links.shares, links.distances
        if self._by_distance:
            exact = distances == 0  # an exact match outweighs everything else
            has_exact = np.bincount(links.queries, exact)[links.queries] > 0
            shares = shares * np.where(has_exact, exact, 1 / np.where(exact, 1, distances))
        totals = np.bincount(links.queries, shares * self._index.copies[links.points])
        return links._replace(shares=shares / totals[links.queries])

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[Floats, Ints] | Ints:
        """Distances (m, k) and training rows (m, k) of each row's neighbours, nearest first.

        Exactly k are listed, although predictions count all that tie for the last place.
        Without X, each training row gets its neighbours among the other rows.
        """
        self._check_fitted()
        n, wanted = self.n_samples_fit_, self._k if n_neighbors is None else n_neighbors
        if X is not None:
            distances, rows = self._nearest_rows(self._queries(X), _check_neighbors(wanted, n))
        else:
            k = _check_neighbors(wanted, n - 1)
            distances, rows = self._nearest_rows(self._index.points, k + 1)
            distances, rows = distances[self._places], rows[self._places]
            others = rows != np.arange(n)[:, None]
            others[others.all(axis=1), -1] = False  # a row's copies may have crowded it out
            distances, rows = distances[others].reshape(n, k), rows[others].reshape(n, k)
        return (distances, rows) if return_distance else rows

    def _nearest_rows(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        links, copies = self._links(queries, k), self._index.copies
        link, entry = _expand(links.points, copies, most=k)
        order = np.lexsort((links.distances[link], links.queries[link]))
        starts = np.searchsorted(links.queries[link][order], np.arange(len(queries)))
        best = order[starts[:, None] + np.arange(k)]
        return links.distances[link[best]], self._rows[entry[best]]


class KNeighborsClassifier(_Neighbors):
    """Predict the commonest class among the nearest training points.

    Points that tie for the last place share it. A tied vote goes to the class whose voters are
    nearer on average, then to the larger class, then to the class whose points come first in
    the order of their coordinates. Class names and row order play no part, unless two classes
    hold exactly the same points.

    Args:
        n_neighbors: How many training points vote.
        weights: "uniform", or "distance" to weight each vote by one over its distance.
        metric: "euclidean", "manhattan" or "cosine".

    Attributes:
        classes_: The sorted class labels, in the order of the columns of `predict_proba`.
        n_samples_fit_: The number of training rows.
    """

    _kind = "classifier"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the points X (n, d) and their classes y (n,)."""
        points = self._training_points(X, y)
        classes, codes = as_classes(y, X)
        self._store(points)
        self.classes_ = classes
        # One entry for each class present at each distinct point.
        entries, self._counts = np.unique(self._places * len(classes) + codes, return_counts=True)
        places, self._codes = np.divmod(entries, len(classes))
        self._entries_per_point = np.bincount(places)
        self._precedence = _precedence(self._places, codes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the vote, as (m, C).

        The winner of a tie is ahead in the last binary digit, so that `argmax` finds it.
        """
        return self._in_blocks(X, self._vote)

    def _vote(self, queries: Floats) -> Floats:
        ballots, shape = self._ballots(queries), (len(queries), len(self.classes_))
        link, entry = _expand(ballots.points, self._entries_per_point)
        cells = ballots.queries[link] * shape[1] + self._codes[entry]
        weights = ballots.shares[link] * self._counts[entry]

        def tally(amounts: Floats) -> Floats:
            totals = np.bincount(cells, amounts, shape[0] * shape[1])
            return totals.reshape(shape).astype(float, copy=False)

        votes, remoteness = tally(weights), tally(weights * ballots.distances[link])
        return _break_ties(votes / votes.sum(axis=1, keepdims=True), remoteness, self._precedence)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The winning class for each row of X."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy: the fraction of rows classified rightly."""
        predicted = self.predict(X)
        classes, codes = as_labels(y, X, "y")
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"y holds labels such as {classes.tolist()[0]!r}, but fit saw such as "
                f"{self.classes_.tolist()[0]!r}. Use text in both, or numbers in both."
            )
        weights = as_weights(sample_weight, X)
        return float(np.average(predicted == classes[codes], weights=weights))


class KNeighborsRegressor(_Neighbors):
    """Predict the mean target of the nearest training points.

    Points that tie for the last place share it, so row order plays no part.

    Args:
        n_neighbors: How many training points are averaged.
        weights: "uniform", or "distance" to weight each by one over its distance.
        metric: "euclidean", "manhattan" or "cosine".

    Attributes:
        n_samples_fit_: The number of training rows.
    """

    _kind = "regressor"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the points X (n, d) and their targets y, (n,) or (n, t)."""
        points = self._training_points(X, y)
        targets = _target_columns(y, X)
        self._store(points)
        self._sums = [np.bincount(self._places, column) for column in targets]
        self._flat, self._targets = np.asarray(y).ndim == 1, column_names(y)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The neighbours' mean target for each row of X."""
        means = self._in_blocks(X, self._average)
        return means[:, 0] if self._flat else means

    def _average(self, queries: Floats) -> NDArray[Any]:
        asking, points, _, weights = self._ballots(queries)
        return np.column_stack([np.bincount(asking, weights * sums[points]) for sums in self._sums])

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R squared: 1 for perfect predictions, 0 for always predicting the mean of y."""
        predicted = self.predict(X)
        weights, scores = as_weights(sample_weight, X), []
        targets = _target_columns(match_columns(y, self._targets, "y"), X)
        if len(targets) != len(self._sums):
            raise ValueError(f"y has {len(targets)} columns, but fit saw {len(self._sums)}.")
        for truth, guess in zip(targets, predicted.reshape(len(predicted), -1).T, strict=True):
            shifted = truth - truth[0]  # a constant target becomes exactly zero
            spread = weights @ (shifted - np.average(shifted, weights=weights)) ** 2
            error = weights @ (truth - guess) ** 2
            scores.append(1 - error / spread if spread else np.allclose(guess, truth, TIE, 0))
        return float(np.mean(scores))


def _check_neighbors(n_neighbors: int, n: int) -> int:
    if check_count(n_neighbors, "n_neighbors") > n:
        raise ValueError(
            f"n_neighbors={n_neighbors} is more than the training rows (n_samples={n}). "
            f"Ask for at most {n}."
        )
    return int(n_neighbors)


def _target_columns(y: ArrayLike, X: ArrayLike) -> list[Floats]:
    return [as_column(column, X, "y") for column in as_points(match_rows(y, X, "y"), "y").T]


def _expand(points: Ints, sizes: Ints, most: int | None = None) -> tuple[Ints, Ints]:
    """Point p owns a run of sizes[p] entries. Pair each link with its point's first `most`."""
    lengths = sizes[points] if most is None else np.minimum(sizes[points], most)
    link = np.arange(len(points)).repeat(lengths)
    offsets = (sizes.cumsum() - sizes)[points] - (lengths.cumsum() - lengths)
    return link, np.arange(len(link)) + offsets[link]


def _break_ties(votes: Floats, remoteness: Floats, precedence: Ints) -> Floats:
    """Put one class just ahead in each row of votes (m, C) whose lead is shared, in place."""
    most = votes.max(axis=1, keepdims=True)
    leading = votes >= most * (1 - TIE)
    tied = np.flatnonzero(leading.sum(axis=1) > 1)
    remoteness = np.where(leading[tied], remoteness[tied], np.inf)
    nearest = remoteness <= remoteness.min(axis=1, keepdims=True) * (1 + TIE)
    winners = precedence[nearest[:, precedence].argmax(axis=1)]
    votes[tied, winners] = np.nextafter(most[tied, 0], 1)
    return votes


def _precedence(places: Ints, codes: Ints) -> Ints:
    """The classes in the order that settles a dead heat: by size, then by their sorted points."""
    n = len(places)
    by_class = (np.sort(codes * n + places) % n).astype(">i8")  # these bytes sort as numbers do
    members = np.split(by_class, np.bincount(codes).cumsum()[:-1])
    keys = [(-len(own), own.tobytes()) for own in members]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))
