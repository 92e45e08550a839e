"""Columns whose values sort the rows into groups or slices."""

import numpy as np
import pandas as pd

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold
from wla.spreadsheet.column import Column
from wla.spreadsheet.sheet import Sheet


def spelled_alike(column: Column) -> pd.Categorical:
    """The cells, with one spelling for those that differ only in case or spacing."""
    first: dict[str, str] = {}
    names = [first.setdefault(fold(cell), cell) for cell in column.cells.categories]
    return pd.Categorical(np.array(names, object)[column.cells.codes])


def group_numbers(column: Column, sheet: Sheet) -> np.ndarray:
    if column.gaps.any():
        raise InputError(
            f"{sheet.place(int(column.gaps.argmax()))}: {option('group', column.name)} is missing "
            "there; give each row its group"
        )
    return spelled_alike(column).codes.astype(np.int64)
