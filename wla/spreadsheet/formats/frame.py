"""A data frame of pandas, polars or Arrow. Its index is no column."""

from typing import Any

import narwhals as nw
import numpy as np

from wla.errors import InputError
from wla.progress import shown
from wla.spreadsheet.cells import as_cell, listed
from wla.spreadsheet.sheet import Cells, Sheet, check_size, filled


def read_frame(source: str, native: Any, header: bool) -> Sheet:
    """Rows are numbered as in the file that saving the frame would give."""
    try:
        frame = nw.from_native(native, eager_only=True)
    except TypeError:
        raise InputError(
            f"expected a file's path, or a data frame of pandas, polars or Arrow (collect a lazy "
            f"one first), not {type(native).__name__}"
        ) from None
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"{source}: {' '.join(str(error).split())}") from None
    rows, width = frame.shape
    check_size(source, rows, width, rows * width)
    columns = [_cells(series) for series in shown(frame.iter_columns(), "Reading columns", width)]
    names = [as_cell(name if header else j) for j, name in enumerate(frame.columns, 1)]
    used = np.any([filled(cells) for cells in columns], axis=0)
    if not used.any():
        raise InputError(f"{source} is empty")
    numbers = np.arange(rows) + 1 + header
    blank = numbers[~used].tolist()
    warning = f"Left out of {source}, as wholly blank: {listed(blank, 6, 'row {}'.format)}."
    return Sheet(source, names, columns, numbers).only(used, warning)


def _cells(series: nw.Series) -> Cells:
    if series.dtype.is_integer() or series.dtype.is_float():
        numbers = series.to_numpy()
        if numbers.dtype.kind == "f" and numbers.itemsize < 8:
            # The decimals that it shows: widened as it is, 0.1 would be 0.10000000149.
            numbers = numbers.astype(str).astype(float)
        if numbers.dtype.kind in "fiu" and not np.isinf(numbers).any():
            return numbers
    values = series.to_list()
    if any(isinstance(value, list | dict | np.ndarray) for value in values[:100]):
        raise InputError(
            f"the column {series.name!r} holds several values in each cell; "
            "give each value a column of its own, or drop the column"
        )
    gaps = series.is_null().to_list()
    return ["" if gap else as_cell(value) for value, gap in zip(values, gaps, strict=True)]
