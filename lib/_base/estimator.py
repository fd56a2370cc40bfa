"""What the estimators share: scikit-learn's conventions, without importing it."""

from __future__ import annotations

import inspect
import sys
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib._base.arrays import Floats, Ints, as_new_points, as_points, check_choice, check_flag
from lib._base.frames import column_names, row_names


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`. Catching scikit-learn's `NotFittedError` catches it too."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _not_fitted, self.args  # worker processes send their errors back by pickle


def _not_fitted(message: str) -> NotFittedError:
    # Code that catches scikit-learn's class has imported it, so there is no need to do so here.
    peer = sys.modules.get("sklearn.exceptions")
    if peer is None:
        return NotFittedError(message)
    return type("NotFittedError", (NotFittedError, peer.NotFittedError), {})(message)


class ConvergenceWarning(UserWarning):
    """A fit ran out of iterations before it settled."""


class Estimator:
    """A model whose settings are its constructor's arguments, stored under the same names.

    Declare them as the fields of a dataclass, with `eq=False` and `repr=False`.
    """

    _kind: ClassVar[str | None] = None  # scikit-learn's estimator type, such as "clusterer"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change settings. They take effect at the next `fit`."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise ValueError(f"{type(self).__name__} has no {name!r}; it has {list(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _fit_points(self, X: ArrayLike, keep_float32: bool = False) -> Floats:
        """Forget any earlier fit, check X, and remember its columns."""
        points = as_points(X, allow_missing=self._takes_gaps(), keep_float32=keep_float32)
        self._start_fit(X, points.shape[1])
        return points

    def _start_fit(self, X: object, width: int) -> None:
        """Forget any earlier fit, and remember the columns of X."""
        for name in self._fitted_attributes():
            delattr(self, name)
        self.n_features_in_ = width
        if (columns := column_names(X)) is not None:
            self.feature_names_in_ = np.fromiter(columns, dtype=object)

    def _new_points(self, X: ArrayLike, keep_float32: bool = False) -> Floats:
        """Check X against the columns seen by `fit`."""
        self._check_fitted()
        columns = getattr(self, "feature_names_in_", None)
        return as_new_points(
            X,
            self.n_features_in_,
            columns,
            model=type(self).__name__,
            allow_missing=self._takes_gaps(),
            keep_float32=keep_float32,
        )

    def _takes_gaps(self) -> bool:
        return check_flag(getattr(self, "allow_missing", False), "allow_missing")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _fitted_attributes(self) -> set[str]:
        return {name for name in vars(self) if name.endswith("_") and not name.startswith("_")}

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._fitted_attributes() - {"n_features_in_", "feature_names_in_"})

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this method

        metric = getattr(self, "metric", None)
        return utils.Tags(
            input_tags=utils.InputTags(
                pairwise=metric == "precomputed", allow_nan=self._takes_gaps() or metric == "gower"
            ),
            estimator_type=self._kind,
            target_tags=utils.TargetTags(required=self._kind in ("classifier", "regressor")),
            transformer_tags=utils.TransformerTags() if hasattr(self, "transform") else None,
            classifier_tags=utils.ClassifierTags() if self._kind == "classifier" else None,
            regressor_tags=utils.RegressorTags() if self._kind == "regressor" else None,
        )


class Clusterer(Estimator):
    """An estimator whose `fit` sets `labels_`."""

    _kind = "clusterer"
    labels_: Ints

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        raise NotImplementedError

    def fit_predict(self, X: ArrayLike, y: object = None, **fit_params: Any) -> Ints:
        """Fit, and return each row's cluster."""
        return self.fit(X, y, **fit_params).labels_


class Transformer(Estimator):
    """An estimator whose `transform` makes new columns, and returns them through `_output`."""

    def _width(self) -> int:
        """How many columns `transform` makes."""
        raise NotImplementedError

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Names for the columns of `transform`, such as "pca0". `input_features` is ignored."""
        self._check_fitted()
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{j}" for j in range(self._width())], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have `transform` return a DataFrame ("pandas") or an array ("default")."""
        if transform is not None:
            check_choice(transform, "transform", ("default", "pandas"))
            self._sklearn_output_config = {"transform": transform}  # the name that `clone` copies
        return self

    def _output(self, columns: Floats, X: Any) -> Any:
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return columns
        import pandas as pd

        return pd.DataFrame(columns, row_names(X), self.get_feature_names_out())


def canonical_order(centers: Floats) -> Ints:
    """The order in which clusters are numbered: by first coordinate, then second, and so on."""
    tied = len(set(centers[:, 0].tolist())) < len(centers)
    return np.lexsort(centers.T[::-1]) if tied else centers[:, 0].argsort()


def canonical_labels(X: Floats, labels: Ints) -> Ints:
    """Renumber labels 0..K-1 so that the clusters' means are in canonical order."""
    sums = np.column_stack([np.bincount(labels, column) for column in (X - X[0]).T])
    return np.argsort(canonical_order(sums / np.bincount(labels)[:, None]))[labels]
