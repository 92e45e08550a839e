"""Users' own tables: file -> grid of text -> table -> columns -> coordinates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wla.spreadsheet.cells import counted, quoted
from wla.spreadsheet.inputs import coordinates
from wla.spreadsheet.rows import read_rows


def labelled_rows(
    path: str | Path,
    label: str | None,
    *,
    ignore: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The encoded inputs and the labels of a file's labelled rows, and notes on what was done."""
    rows = read_rows(
        Path(path), label, ignore=ignore, sheet=sheet, encoding=encoding, decimal=decimal
    )
    inputs = rows.inputs()
    notes = rows.notes + [f"Column {quoted(each.name)}: {each.treatment}." for each in inputs]
    if rows.working.any():
        notes.append(f"Left out {counted(int(rows.working.sum()), 'row')} without a label.")
    return coordinates(inputs)[~rows.working], rows.labels[~rows.working], notes
