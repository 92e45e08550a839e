"""Find the table among a file's rows: its header and its data, without titles or units."""

from collections import Counter
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from wla.errors import InputError, option
from wla.progress import shown
from wla.spreadsheet.cells import counted, fold_name, listed, quoted
from wla.spreadsheet.formats.header import holds_units, looks_like_data
from wla.spreadsheet.numbers import quantity
from wla.spreadsheet.sheet import Cells, Sheet, check_size

TOP = 100  # The header is among this many rows.


class Row(NamedTuple):
    number: int  # As a spreadsheet program shows it.
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """The rows of a file or sheet that are not blank."""

    source: str
    rows: list[Row]
    separator: str | None = None  # None in a workbook, whose rows may stop at their last value.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def collect(source: str, rows: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """Drop the blank rows, stopping as soon as a limit is passed."""
    kept: list[Row] = []
    size = 0
    for number, cells in shown(rows, "Reading rows"):
        if any(cells):
            size += len(cells)
            check_size(source, len(kept), len(cells), size)  # One row is the header.
            kept.append(Row(number, cells))
    return kept


def count_names(cells: list[str], wanted: Set[str]) -> int:
    if not any(name[:1] in "-0123456789" for name in wanted):  # Then numbers can be passed over.
        cells = [cell for cell in cells if cell[:1] not in "-0123456789"]
    return len(wanted & set(map(fold_name, cells)))


def find_sheet(grid: Grid, wanted: Set[str], header: bool, trim: Callable[[Sheet], Sheet]) -> Sheet:
    """The table in `grid`. Without a `header`, the columns are named 1, 2, 3 and so on.

    `trim` removes the footer, whose rows may be of any length.
    """
    if not grid.rows:
        raise InputError(f"{grid.source} is empty")
    if header:
        top = _header_position(grid.rows[:TOP], wanted)
        head, below = grid.rows[top], grid.rows[top + 1 :]
        sample = [row.cells for row in below[:TOP]]
        for number, cells in grid.rows[:top]:
            if looks_like_data(cells, sample) and not looks_like_data(head.cells, sample):
                raise InputError(
                    f"{grid.source}, row {number} looks like data, but is above the header (row "
                    f"{head.number}); move the header to the top, or delete the row"
                )
        units = len(below) > 3 and holds_units(f"{grid.source}, row {below[0].number}", sample)
        data = [row for row in below[units:] if row.cells != head.cells]
        if not data:
            raise InputError(f"{grid.source} has no rows below its header (row {head.number})")
    else:
        widths = Counter(len(row.cells) for row in grid.rows)
        width = widths.most_common(1)[0][0] if grid.separator else max(widths)
        head, data = Row(0, [str(j + 1) for j in range(width)]), grid.rows

    warnings = list(grid.warnings)
    kept = {row.number for row in [head, *data]}
    if skipped := [row for row in grid.rows if row.number not in kept]:
        rows = listed(skipped, 6, lambda r: f"row {r.number} ({quoted(max(r.cells, key=bool))})")
        warnings.append(f"Skipped as titles, units or repeated headers: {rows}.")
    names = ["", *head.cells] if grid.separator and _has_row_names(head, data) else head.cells
    columns: list[Cells] = list(
        map(list, zip_longest(names, *(row.cells for row in data), fillvalue=""))
    )
    padded = [column.pop(0) for column in columns if isinstance(column, list)]
    numbers = np.array([row.number for row in data])
    sheet = Sheet(grid.source, padded, columns, numbers, grid.separator, {}, grid.notes, warnings)
    sheet = trim(sheet)
    if grid.separator is not None:
        kept = set(sheet.rows.tolist())
        _check_even(grid, Row(head.number, names), [row for row in data if row.number in kept])
    return sheet


def _header_position(rows: list[Row], wanted: Set[str]) -> int:
    """The first of the fullest rows, among those with the most wanted names."""
    left = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    filled = [sum(map(bool, row.cells[left + 1 :])) for row in rows]  # An index has no name.
    usual = sorted(filled)[len(filled) // 2]
    named = [count_names(row.cells, wanted) for row in rows]

    def fit(i: int) -> tuple[int, int, bool]:
        cells = rows[i].cells
        grouped = named[i] > 0 and len(set(cells)) <= len(cells) / 2  # Group names repeat.
        return named[i], min(filled[i], usual), not grouped

    best = max(range(len(rows)), key=fit)
    # A class may share its column's name, and its row be fuller than a header with blanks.
    if numbers := [j for j, cell in enumerate(rows[best].cells) if quantity(cell)]:
        for i in range(best):
            wide = len(rows[i].cells) > max(numbers) and 2 * filled[i] >= usual
            if named[i] == named[best] and filled[i] and wide:
                return i
    return best


def _has_row_names(header: Row, data: list[Row]) -> bool:
    """R numbers the rows and gives that column no header cell."""
    width = len(header.cells) + 1
    numbered = (len(cells) == width and cells[0] == str(i) for i, (_, cells) in enumerate(data, 1))
    return all(numbered) and any(row.cells[-1] for row in data)


def _check_even(grid: Grid, header: Row, data: list[Row]) -> None:
    """In a row of another length, cells may stand under the wrong names."""
    names = header.cells
    named = max(j for j, name in enumerate(names) if name) + 1
    lengths = Counter(len(row.cells) for row in data)
    allowed = (named, len(names), max(lengths.most_common(1)[0][0], named))
    # Cells under no name are a column if all rows have them. In one row they are a spill.
    last = len(names) if lengths.keys() == {len(names)} else named
    for number, cells in data:
        if len(cells) not in allowed or any(cells[last:]):
            fix = (
                f"put quotes around any value that holds {grid.separator!r}"
                if len(cells) > named
                else "write every separator, even before an empty cell"
            )
            others = (
                f"the header (row {header.number}) has {named}"
                if header.number
                else f"most rows have {named}, and {option('header', False)} skips no title"
            )
            raise InputError(
                f"{grid.source}, row {number}: {counted(len(cells), 'cell')}, but {others}; {fix}"
            )
