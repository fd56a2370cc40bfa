"""The one place where input is checked and turned into arrays."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib._base.blocks import extremes
from lib._base.frames import Rows, check_length, column_names, count_rows, match_columns, match_rows

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Seed = int | np.random.Generator | np.random.RandomState | None

# Sums of squares of numbers in this range neither overflow nor vanish in float64.
LARGEST, SMALLEST = 1e100, 1e-100
NOISE = -1  # the label of a point that belongs to no cluster


def as_points(
    X: ArrayLike, name: str = "X", *, allow_missing: bool = False, keep_float32: bool = False
) -> Floats:
    """Return X as an (n, d) float64 array with one row per point, or say what is wrong with it.

    A flat list is n points on a line. The result may share memory with X, so never write to it.
    With `keep_float32`, single precision is left as it is, which saves a copy twice the size.
    """
    columns = column_names(X)
    table = _as_table(X, name)
    single = keep_float32 and table.dtype == np.float32
    points = np.ascontiguousarray(table) if single else _as_floats(table, name, columns)
    _check_values(points, name, columns, allow_missing)
    return points


def _as_table(X: Any, name: str) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray() instead.")
    if hasattr(type(X), "filled"):  # a masked array; asking numpy.ma would be a slow import
        X = np.ma.filled(X.astype(float), np.nan)
    elif hasattr(X, "iloc") and X.ndim == 2 and all(kind.kind in "biuf" for kind in X.dtypes):
        X = X.to_numpy(float)  # left to NumPy, mixed columns would become Python objects
    try:
        table = np.asarray(X)
    except ValueError as error:
        raise ValueError(
            f"The rows of {name} differ in length. Give every row one number per column."
        ) from error
    if table.ndim == 0:
        raise ValueError(
            f"{name} must be an array, a list or a DataFrame with one row per point, "
            f"not {type(X).__name__}. Load or convert it first."
        )
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2:
        raise ValueError(
            f"{name} must be a table with one row per point, but its shape is {table.shape}. "
            "Reshape it to (points, features)."
        )
    if table.size == 0:
        lacking = "rows" if len(table) == 0 else "columns"
        raise ValueError(f"{name} has no {lacking}. Check the step that loaded or filtered it.")
    return table


def _as_floats(table: NDArray[Any], name: str, columns: list[Any] | None) -> Floats:
    if table.dtype.kind in "biuf":
        return np.ascontiguousarray(table, dtype=np.float64)
    if table.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split {name} into real and imaginary parts.")
    if table.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations. Convert them to numbers, such as days.")
    points = np.empty(table.shape)
    for j, column in enumerate(table.T):
        try:
            points[:, j] = column
        except (TypeError, ValueError):
            where = f"{_column(j, columns)} of {name}"
            points[:, j] = [_as_number(value, where, i) for i, value in enumerate(column.tolist())]
    return points


def is_missing(value: Any) -> bool:
    """Whether one value is None, NaN, NaT or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _as_number(value: Any, where: str, row: int) -> float:
    try:
        return np.nan if is_missing(value) else float(value)
    except (TypeError, ValueError):
        raise ValueError(
            f"The {where} is not numeric: row {row} holds {value!r}. "
            "Drop that column, or turn it into numbers."
        ) from None


def _check_values(
    points: Floats, name: str, columns: list[Any] | None, allow_missing: bool
) -> None:
    size = max(map(abs, extremes(points)))  # these show NaN and infinity too
    if 0 < size < SMALLEST:
        raise ValueError(f"Every value of {name} is below {SMALLEST:g}. Use smaller units.")
    if size <= LARGEST:
        return
    sizes = np.abs(points, dtype=float)
    bad = sizes > LARGEST if allow_missing else ~(sizes <= LARGEST)
    if not bad.any():
        return
    i, j = np.unravel_index(bad.argmax(), bad.shape)
    where = f"in row {i}, {_column(int(j), columns)}"
    if np.isnan(points[i, j]):
        raise ValueError(
            f"{name} has a missing value (NaN) {where}. Drop the rows with gaps, or fill them."
        )
    if np.isinf(points[i, j]):
        raise ValueError(
            f"{name} has an infinite value (inf) {where}. Drop that row, or mend the step that "
            "made it, often a division by zero or the logarithm of zero."
        )
    raise ValueError(
        f"{name} holds {points[i, j]:g} {where}, past the limit of {LARGEST:g}. Use larger units."
    )


def _column(j: int, columns: list[Any] | None) -> str:
    return f"column {columns[j]!r}" if columns else f"column {j}"


def as_new_points(
    X: Any,
    width: int,
    columns: Sequence[Any] | None,
    name: str = "X",
    model: str = "the model",
    **options: bool,
) -> Floats:
    """Return X with the columns that a model was fitted on, matched by name if both have names."""
    points = as_points(match_columns(X, columns, name), name, **options)
    if points.shape[1] != width:
        remedy = (
            "Reshape your data: one point is written [[a, b, ...]], or table.iloc[[i]]."
            if np.ndim(X) == 1
            else "Pass the same columns as to fit."
        )
        raise ValueError(
            f"{name} has {points.shape[1]} features, but {model} is expecting {width} features "
            f"as input. {remedy}"
        )
    return points


def as_column(values: ArrayLike, rows: Rows, name: str) -> Floats:
    """Return one finite number for each of the rows, as an (n,) array."""
    column = as_points(match_rows(values, rows, name), name)
    if column.shape[1] != 1:
        raise ValueError(f"{name} must be one number per row, but its shape is {column.shape}.")
    check_length(len(column), rows, name)
    return column[:, 0]


def as_weights(sample_weight: ArrayLike | None, rows: Rows) -> Floats:
    """Return one non-negative weight per point; all ones when none are given."""
    if sample_weight is None:
        return np.ones(count_rows(rows))
    weights = as_column(sample_weight, rows, "sample_weight")
    if weights.min() < 0:
        row = weights.argmin()
        raise ValueError(f"sample_weight is {weights[row]:g} in row {row}. Weights must be >= 0.")
    if weights.max() == 0:
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights


def as_labels(
    labels: ArrayLike, rows: Rows = None, name: str = "labels"
) -> tuple[NDArray[Any], Ints]:
    """Return the sorted distinct labels, and each point's position among them."""
    labels = match_rows(labels, rows, name)
    values = np.asarray(labels)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or len(values) == 0:
        raise ValueError(f"{name} must be one label per row, but its shape is {values.shape}.")
    check_length(len(values), rows, name)
    if values.dtype.kind in "OUS":
        # From a list, NumPy has made text of everything, so look at what was given.
        given = values if hasattr(labels, "dtype") else np.asarray(labels, dtype=object)
        names, codes = _code_objects(given.ravel().tolist(), name)
        return np.fromiter(names, values.dtype), codes
    if (missing := values != values).any():
        raise _missing_label(name, int(missing.argmax()))
    return np.unique(values, return_inverse=True)


def _code_objects(cells: list[Any], name: str) -> tuple[list[Any], Ints]:
    """What `np.unique` returns, but only the distinct labels are examined and sorted."""
    distinct = set(cells)
    if any(map(is_missing, distinct)):
        raise _missing_label(name, list(map(is_missing, cells)).index(True))
    try:
        positions = {label: i for i, label in enumerate(sorted(distinct))}
    except TypeError:
        raise ValueError(f"{name} mixes text and numbers. Convert it with astype(str).") from None
    return list(positions), np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))


def _missing_label(name: str, row: int) -> ValueError:
    return ValueError(f"{name} is missing (NaN) in row {row}. Drop or label that row.")


def as_clusters(labels: ArrayLike, rows: Rows = None, name: str = "labels") -> Ints:
    """Return each point's cluster as 0..K-1, in the order of the labels. Noise stays -1."""
    names, codes = as_labels(labels, rows, name)
    is_cluster = np.array([label != NOISE for label in names.tolist()])
    return np.where(is_cluster, is_cluster.cumsum() - 1, NOISE)[codes]


def as_classes(y: ArrayLike, rows: Rows) -> tuple[NDArray[Any], Ints]:
    """`as_labels` for a classifier's targets, which must not be measurements."""
    classes, codes = as_labels(y, rows, "y")
    if classes.dtype.kind == "f" and not np.all(
        np.isfinite(classes) & (classes == classes.round())
    ):
        raise ValueError(
            "Unknown label type: y holds continuous values, not classes. "
            "Use regression, such as KNeighborsRegressor, or convert y with astype(str)."
        )
    return classes, codes


def check_count(value: Any, name: str, minimum: int = 1) -> int:
    """Return value if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def check_number(value: Any, name: str, low: float = 0, high: float = LARGEST) -> float:
    """Return value if it is a number from `low` to `high`."""
    if not isinstance(value, Real) or not low <= float(value) <= high:
        allowed = f"of at least {low:g}" if high == LARGEST else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a number {allowed}, not {value!r}.")
    return float(value)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return value if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_flag(value: Any, name: str) -> bool:
    """Return value if it is True or False. Python itself would take "no" for True."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def check_distinct(X: Floats, k: int, name: str = "n_clusters") -> None:
    """Refuse to make k groups from fewer than k distinct points."""
    rows = 4 * k  # the first few rows nearly always settle it
    while True:
        head = np.add(X[:rows], 0.0, order="C")  # adding zero turns -0.0 into 0.0
        # Asked for counts, np.unique does without a slow import of numpy.ma.
        distinct = len(np.unique(head.view(f"V{head[0].nbytes}"), return_counts=True)[1])
        if distinct >= k:
            return
        if rows >= len(X):
            raise ValueError(
                f"{name}={k}, but there {'is' if distinct == 1 else 'are'} only {distinct} "
                f"distinct point{'s' * (distinct != 1)} (n_samples={len(X)}). "
                f"Ask for at most {distinct}."
            )
        rows *= 8


def as_generator(random_state: Seed) -> np.random.Generator:
    """Return a random generator for a seed, a generator or None."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31 - 1))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_count(random_state, "random_state", minimum=0)
    return np.random.default_rng(random_state)
