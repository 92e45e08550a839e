"""Data frames and series of any library, through narwhals. Columns are matched by name."""

from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np
from narwhals import dependencies

from wla.errors import InputError


def is_frame(rows: Any) -> bool:
    return not isinstance(rows, np.ndarray) and dependencies.is_into_dataframe(rows)


def is_series(rows: Any) -> bool:
    return not isinstance(rows, np.ndarray) and dependencies.is_into_series(rows)


def eager(name: str, rows: Any) -> Any:
    """Any table with named columns as a frame, so that none is read by position unnoticed."""
    if is_frame(rows) or is_series(rows):
        return rows
    if isinstance(nw.from_native(rows, pass_through=True), nw.LazyFrame):
        raise InputError(f"{name} is a lazy frame; collect its rows first")
    if hasattr(rows, "__arrow_c_stream__"):  # Such as one of Arrow's record batches.
        return nw.from_arrow(rows, backend="pyarrow").to_native()
    return rows


def like(train: Any, work: Any) -> Any:
    """The frame `work`, in the library and the order of columns of the frame `train`."""
    names, others = _names(train), _names(work)
    unnamed = [*range(len(names))] in (names, others)  # pandas numbers columns that have no name.
    if unnamed and len(names) == len(others) and not set(names) & set(others):
        return named_like(train, to_array(work))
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
    if _is_pandas(train):
        return type(train)(work, columns=train.columns).infer_objects()
    library = nw.from_native(train).implementation
    columns = dict(zip(_names(train), work.T.tolist(), strict=True))
    return nw.from_dict(columns, backend=library).to_native()


def stack(train: Any, work: Any) -> Any:
    """One frame or series of both, whose types do not tell which rows came from which."""
    if is_series(train):
        series = nw.from_native(train, series_only=True)
        values = [*series.to_list(), *items(work)]
        return nw.new_series(series.name, values, backend=series.implementation).to_native()
    if _is_pandas(train):
        return _stack_pandas(train, work)
    train, work = nw.from_native(train), nw.from_native(work)
    stacked = {name: _stack_column(train[name], work[name]).to_native() for name in train.columns}
    return nw.from_dict(stacked, backend=train.implementation).to_native()


def take(rows: Any, positions: np.ndarray) -> Any:
    """The rows at `positions`, without an index, which would give the split away."""
    if _is_pandas(rows):
        return rows.iloc[positions].reset_index(drop=True)
    return nw.from_native(rows, allow_series=True)[positions].to_native()


def to_array(rows: Any) -> np.ndarray:
    if _is_pandas(rows):
        return rows.to_numpy()
    return nw.from_native(rows, allow_series=True).to_numpy()


def items(rows: Any) -> list:
    """The rows as a list."""
    if is_frame(rows):
        raise InputError("X_work is a data frame, so X_train must be a table too")
    return nw.from_native(rows, series_only=True).to_list() if is_series(rows) else [*rows]


def _stack_pandas(train: Any, work: Any) -> Any:
    """Where two columns differ in type, pandas alone would often fall back on objects."""
    pd = dependencies.get_pandas()
    stacked = pd.concat([train, work.set_axis(train.columns, axis=1)], ignore_index=True)
    for place, (kind, other) in enumerate(zip(train.dtypes, work.dtypes, strict=True)):
        if kind == other:
            continue
        values = stacked.iloc[:, place]
        if isinstance(kind, pd.CategoricalDtype):
            seen = pd.Categorical(work.iloc[:, place]).categories
            categories = _categories(list(kind.categories), list(seen))
            stacked.isetitem(place, pd.Categorical(values, categories, kind.ordered))
        elif values.dtype == object and pd.api.types.is_numeric_dtype(kind):
            with suppress(TypeError, ValueError):
                stacked.isetitem(place, values.astype(float))
    return stacked


def _stack_column(first: Any, second: Any) -> Any:
    """Two narwhals series as one."""
    library, kinds = first.implementation, (first.dtype, second.dtype)
    if first.dtype in (nw.Categorical, nw.Enum):
        return _stack_categories(first, second)
    numeric = all(kind.is_numeric() or kind == nw.Boolean for kind in kinds)
    if kinds[0] != kinds[1] and not numeric:  # Perhaps one of them holds only gaps.
        return nw.new_series(first.name, first.to_list() + second.to_list(), backend=library)
    if kinds[0] != kinds[1]:
        first, second = first.cast(nw.Float64), second.cast(nw.Float64)
    if not library.is_pyarrow():
        return nw.concat([first.to_frame(), second.to_frame()])[first.name]
    import pyarrow as pa

    first, second = first.to_native(), second.to_native()  # Arrow has several types of text.
    joined = pa.chunked_array([*first.chunks, *second.cast(first.type).chunks], first.type)
    return nw.from_native(joined, series_only=True)


def _stack_categories(first: Any, second: Any) -> Any:
    """Codes are given out as values appear, training rows first, so they are given out anew."""
    values = first.to_list() + second.to_list()
    some, others = (
        list(each.dtype.categories) if each.dtype == nw.Enum else sorted({*each.to_list()} - {None})
        for each in (first, second)
    )
    categories = _categories(some, others)
    if not first.implementation.is_pyarrow():
        return nw.new_series(first.name, values, nw.Enum(categories), backend=first.implementation)
    import pyarrow as pa

    codes = map({value: code for code, value in enumerate(categories)}.get, values)
    joined = pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32()), categories)
    return nw.from_native(pa.chunked_array([joined]), series_only=True)


def _categories(some: list, others: list) -> list:
    """All of them, in a declared order if one list holds all, and otherwise sorted."""
    every = {*some, *others}
    whole = [each for each in (some, others) if len(each) == len(every)]
    return whole[0] if whole else sorted(every, key=lambda value: (isinstance(value, str), value))


def _names(frame: Any) -> list:
    return list(frame.columns) if _is_pandas(frame) else nw.from_native(frame).columns


def _is_pandas(rows: Any) -> bool:
    """pandas allows names that narwhals does not, such as repeated ones."""
    return dependencies.is_pandas_dataframe(rows) or dependencies.is_pandas_series(rows)
