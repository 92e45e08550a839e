"""Users' own tables: a file or a data frame -> a `Sheet` -> `Rows` -> coordinates."""

from pathlib import Path
from typing import Any

import numpy as np

from wla.spreadsheet.cells import counted, quoted
from wla.spreadsheet.inputs import coordinates
from wla.spreadsheet.rows import read_rows


def labelled_rows(
    path: str | Path, label: str | int | None, **options: Any
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The coordinates and labels of a file's labelled rows, and notes on what was done."""
    rows = read_rows(path, label, **options)
    inputs = rows.inputs()
    notes = rows.notes + rows.warnings
    notes += [f"Column {quoted(each.name)}: {each.treatment}." for each in inputs]
    if rows.working.any():
        notes.append(f"Left out {counted(int(rows.working.sum()), 'row')} without a label.")
    return coordinates(inputs)[~rows.working], rows.labels[~rows.working], notes
