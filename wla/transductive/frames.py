"""Data frames and series of any library, through narwhals. Columns are matched by name."""

from typing import Any

import numpy as np

from wla.errors import InputError


def is_frame(rows: Any) -> bool:
    return not isinstance(rows, np.ndarray) and _narwhals().dependencies.is_into_dataframe(rows)


def is_series(rows: Any) -> bool:
    return not isinstance(rows, np.ndarray) and _narwhals().dependencies.is_into_series(rows)


def eager(name: str, rows: Any) -> Any:
    """Any table with named columns as a frame, so that none is read by position unnoticed."""
    nw = _narwhals()
    if is_frame(rows) or is_series(rows):
        return rows
    if isinstance(nw.from_native(rows, pass_through=True), nw.LazyFrame):
        raise InputError(f"{name} is a lazy frame; collect its rows first")
    if hasattr(rows, "__arrow_c_stream__"):  # Such as one of Arrow's record batches.
        return nw.from_arrow(rows, backend="pyarrow").to_native()
    return rows


def like(train: Any, work: Any) -> Any:
    """The frame `work`, in the library and the order of columns of the frame `train`."""
    nw, names, others = _narwhals(), _names(train), _names(work)
    if lacking := [name for name in names if name not in others]:
        extra = [name for name in others if name not in names]
        instead = f", and has {extra[0]!r} instead" if extra else ""
        raise InputError(f"X_work lacks the column {lacking[0]!r} of X_train{instead}")
    if extra := [name for name in others if name not in names]:
        raise InputError(f"X_work has the column {extra[0]!r}, which X_train lacks")
    if names != others:
        if repeated := [name for each in (names, others) for name in each if each.count(name) > 1]:
            raise InputError(
                f"the column name {repeated[0]!r} is repeated, so it cannot be matched"
            )
        work = work[names] if _is_pandas(work) else nw.from_native(work).select(names).to_native()
    if _is_pandas(train):
        return work if _is_pandas(work) else nw.from_native(work).to_pandas()
    library, work = nw.from_native(train).implementation, nw.from_native(work)
    if work.implementation is not library:
        work = nw.from_arrow(work, backend=library)
    return work.to_native()


def named_like(train: Any, work: np.ndarray) -> Any:
    """An array has no names, so its columns are those of the frame `train`, by position."""
    nw = _narwhals()
    if _is_pandas(train):
        return type(train)(work, columns=train.columns).infer_objects()
    library = nw.from_native(train).implementation
    columns = dict(zip(_names(train), work.T.tolist(), strict=True))
    return nw.from_dict(columns, backend=library).to_native()


def stack(train: Any, work: Any) -> Any:
    """One frame or series of both, whose types do not tell which rows came from which."""
    nw = _narwhals()
    if is_series(train):
        series = nw.from_native(train, series_only=True)
        values = [*series.to_list(), *items(work)]
        return nw.new_series(series.name, values, backend=series.implementation).to_native()
    if _is_pandas(train):
        return _stack_pandas(train, work)
    both = [nw.from_native(train), nw.from_native(work)]
    first, second = (frame.schema for frame in both)
    casts = [
        nw.col(name).cast(_common_type(kind, second[name]))
        for name, kind in first.items()
        if kind != second[name]
    ]
    return nw.concat([frame.with_columns(casts) if casts else frame for frame in both]).to_native()


def take(rows: Any, positions: np.ndarray) -> Any:
    """The rows at `positions`, without an index, which would give the split away."""
    if _is_pandas(rows):
        return rows.iloc[positions].reset_index(drop=True)
    return _narwhals().from_native(rows, allow_series=True)[positions].to_native()


def to_array(rows: Any) -> np.ndarray:
    if _is_pandas(rows):
        return rows.to_numpy()
    return _narwhals().from_native(rows, allow_series=True).to_numpy()


def items(rows: Any) -> list:
    """The rows as a list."""
    if is_frame(rows):
        raise InputError("X_work is a data frame, so X_train must be a table too")
    return _narwhals().from_native(rows, series_only=True).to_list() if is_series(rows) else [*rows]


def _stack_pandas(train: Any, work: Any) -> Any:
    """pandas would turn categoricals with different categories into text."""
    import pandas as pd

    stacked = pd.concat([train, work.set_axis(train.columns, axis=1)], ignore_index=True)
    for place, (kind, other) in enumerate(zip(train.dtypes, work.dtypes, strict=True)):
        if isinstance(kind, pd.CategoricalDtype) and kind != other:
            values = stacked.iloc[:, place]
            seen = pd.Categorical(work.iloc[:, place]).categories
            categories = _categories(list(kind.categories), list(seen))
            stacked.isetitem(place, pd.Categorical(values, categories, kind.ordered))
    return stacked


def _common_type(kind: Any, other: Any) -> Any:
    nw = _narwhals()
    if nw.Unknown in (kind, other):  # A column of gaps alone has no type.
        return other if kind == nw.Unknown else kind
    if kind == nw.Enum and other == nw.Enum:
        return nw.Enum(_categories(list(kind.categories), list(other.categories)))
    if all(each.is_numeric() or each == nw.Boolean for each in (kind, other)):
        return nw.Float64
    return nw.String if {kind.base_type(), other.base_type()} & {nw.String, nw.Enum} else kind


def _categories(some: list, others: list) -> list:
    """All of them, in a declared order if one list holds all, and otherwise sorted."""
    every = {*some, *others}
    whole = [each for each in (some, others) if len(each) == len(every)]
    return whole[0] if whole else sorted(every, key=lambda value: (isinstance(value, str), value))


def _names(frame: Any) -> list:
    return list(frame.columns) if _is_pandas(frame) else _narwhals().from_native(frame).columns


def _is_pandas(rows: Any) -> bool:
    """pandas allows names that narwhals does not, such as repeated ones."""
    checks = _narwhals().dependencies
    return checks.is_pandas_dataframe(rows) or checks.is_pandas_series(rows)


def _narwhals() -> Any:
    import narwhals

    return narwhals
