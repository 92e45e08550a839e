"""A column's cells as numbers and as categories, before deciding which they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wla.errors import InputError
from wla.spreadsheet.cells import Quantity, fold, is_gap, quantity, quoted


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    values: list[str]  # The distinct folded cells, sorted; "" stands for every kind of gap.
    codes: np.ndarray  # Each row's position in `values`.
    numbers: np.ndarray  # NaN where a cell is no number.


def read_columns(
    named: Sequence[tuple[str, list[str]]],
    places: Sequence[str],
    *,
    decimal: str | None,
    separator: str | None,
) -> list[Column]:
    """Parse each (name, cells).

    Whether 1,234 is about one or about a thousand is settled by `decimal`, else by the rest of
    its column, else by the other columns, else by what goes with the file's `separator`.
    """
    quantities = [_quantities(cells) for _, cells in named]
    marks = [_marks_in_use(found) for found in quantities]
    shown = set().union(*marks)
    usual = None if separator == ";" else "point"
    elsewhere = next(iter(shown)) if len(shown) == 1 else usual
    columns = []
    for (name, cells), found, own in zip(named, quantities, marks, strict=True):
        mark = decimal or (next(iter(own)) if len(own) == 1 else None)
        doubtful = {cell for cell, q in found.items() if abs(q.point - q.comma) > 0}
        if mark is None and doubtful:
            mark = _settle(found, doubtful, elsewhere, separator)
            if mark is None:
                i = next(i for i, cell in enumerate(cells) if cell in doubtful)
                q = found[cells[i]]
                raise InputError(
                    f"{places[i]}, column {quoted(name)}: {quoted(cells[i])} may be {q.point:g} or "
                    f"{q.comma:g}; give --decimal point or --decimal comma"
                )
        number = {cell: _value(q, mark) for cell, q in found.items()}
        folded = {cell: "" if is_gap(key := fold(cell)) else key for cell in set(cells)}
        values = sorted(set(folded.values()))
        code = {value: k for k, value in enumerate(values)}
        codes = np.array([code[folded[cell]] for cell in cells])
        numbers = np.array([number.get(cell, np.nan) for cell in cells])
        columns.append(Column(name, cells, values, codes, numbers))
    return columns


def _quantities(cells: list[str]) -> dict[str, Quantity]:
    """The cells that are plain numbers, or numbers in the unit that most of them carry."""
    counts = Counter(cells)
    found = {cell: q for cell in counts if (q := quantity(cell))}
    units = Counter(found[cell].unit for cell in cells if cell in found)
    usual = {unit for unit, count in units.items() if 2 * count > units.total()}
    return {cell: q for cell, q in found.items() if not q.unit or q.unit in usual}


def _marks_in_use(found: dict[str, Quantity]) -> set[str]:
    return {
        "comma" if np.isnan(q.point) else "point"
        for q in found.values()
        if np.isnan(q.point + q.comma)
    }


def _settle(
    found: dict[str, Quantity], doubtful: set[str], elsewhere: str | None, separator: str | None
) -> str | None:
    """The decimal mark of a column whose own cells do not show it, or None if it is in doubt."""
    written = {"point" if "." in cell else "comma" for cell in doubtful}
    if len(doubtful) == len(found) and len(written) == 1:
        return written.pop()  # The readings differ by one factor, which standardising removes.
    if elsewhere in written and (elsewhere, separator) != ("point", ","):
        # 883 beside 1.260 suggests thousands, whatever the other columns say.
        plain = [abs(q.point) for cell, q in found.items() if cell not in doubtful]
        small = [abs(_value(found[cell], elsewhere)) for cell in doubtful]
        if plain and np.median(plain) > 10 * np.median(small):
            return None
    return elsewhere


def _value(q: Quantity, mark: str | None) -> float:
    first, second = (q.comma, q.point) if mark == "comma" else (q.point, q.comma)
    return second if np.isnan(first) else first
