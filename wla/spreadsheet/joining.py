"""Put the rows of a second table, of working rows, below those of the first."""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold_name, listed, quoted
from wla.spreadsheet.inputs import names_identifier
from wla.spreadsheet.sheet import Cells, Sheet, filled, texts


def joined(sheet: Sheet, other: Sheet, optional: Set[str], strict: bool) -> Sheet:
    """Columns are matched by name, and either table may lack the `optional` ones.

    If `strict`, the `other` must have every input.
    """
    spare = set(map(fold_name, optional))
    ours, theirs = set(map(fold_name, sheet.names)), set(map(fold_name, other.names))
    names, unmatched = [], []
    columns: list[Cells] = []

    def add(name: str, upper: Cells, lower: Cells) -> None:
        names.append(name)
        if isinstance(upper, np.ndarray) and isinstance(lower, np.ndarray):
            columns.append(np.concatenate([upper, lower]))
        else:
            columns.append(texts(upper) + texts(lower))

    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        if not name or fold_name(name) in spare - theirs:
            add(name, cells, [""] * len(other.rows))
        elif fold_name(name) in theirs:
            add(name, cells, other.columns[other.find(name, f"as in {sheet.source}")])
        elif strict and not names_identifier(name) and filled(cells).any():
            raise InputError(
                f"{other.source} has no column {quoted(name)}, which {sheet.source} has; add it, "
                f"or use {option('ignore')}. Its columns are {listed(other.names)}"
            )
        else:
            unmatched.append(name)
    for name, cells in zip(other.names, other.columns, strict=True):
        if fold_name(name) in spare - ours:
            add(name, [""] * len(sheet.rows), cells)
        elif name and fold_name(name) not in ours:
            unmatched.append(name)

    warnings = sheet.warnings + other.warnings
    if unmatched and strict:
        warnings.append(f"Left out, as only one of the two tables has them: {listed(unmatched)}.")
    rows, notes = np.concatenate([sheet.rows, other.rows]), sheet.notes + other.notes
    return replace(
        sheet,
        names=names,
        columns=columns,
        rows=rows,
        notes=notes,
        warnings=warnings,
        doubted=sheet.doubted | other.doubted,
        second_source=other.source,
        second_rows=len(other.rows),
    )
