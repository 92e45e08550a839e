"""Find the table among a file's rows: its header and its data, without titles or units."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from wla.errors import InputError, option
from wla.progress import shown
from wla.spreadsheet.cells import counted, fold, fold_name, is_gap_among_numbers, listed, quoted
from wla.spreadsheet.footer import without_footer
from wla.spreadsheet.numbers import all_numbers, quantity
from wla.spreadsheet.sheet import Cells, Sheet, check_size

TOP = 100  # The header is among this many rows.
_UNIT = re.compile(
    r"[(\[].*[)\]]|(in )?(.*[%‰°$€£¥₹/^].*|[kmμncdh]?(m[23]?|g|l|s|mol|pa|hz|[vwj]|cal|bar)"
    r"|[hdkcf]|min|sec|hrs?|yrs?|(second|minute|hour|day|week|month|year|unit|point|count)s?"
    r"|pp[mb]|bpm|mmhg|in|ft|lbs?|oz|usd|eur|gbp|percent|deg(rees)?)"
)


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
    return len(wanted & set(map(fold_name, cells))) if wanted else 0


def find_sheet(grid: Grid, wanted: Set[str], header: bool, footer: int | None) -> Sheet:
    """The table in `grid`. Without a `header`, the columns are named 1, 2, 3 and so on."""
    if not grid.rows:
        raise InputError(f"{grid.source} is empty")
    if header:
        top = _header_position(grid.rows[:TOP], wanted)
        head, below = grid.rows[top], grid.rows[top + 1 :]
        units = _starts_with_units(grid.source, below)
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
    sheet = without_footer(sheet, footer)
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


def _starts_with_units(source: str, rows: list[Row]) -> bool:
    """Whether the first row holds units. Other words in place of every number are in doubt."""
    if len(rows) < 4 or any(map(quantity, rows[0].cells)):
        return False
    words = []
    for j, cell in enumerate(map(fold, rows[0].cells)):
        if is_gap_among_numbers(cell):
            continue
        below = {fold(row.cells[j]) for row in rows[1:TOP] if j < len(row.cells)}
        if cell in below:
            return False
        if all_numbers(below):
            words.append(cell)
    if 2 * sum(_UNIT.fullmatch(word) is not None for word in words) < len(words):
        raise InputError(
            f"{source}, row {rows[0].number} has words such as {quoted(words[0])} in place of "
            "numbers; delete it if it describes the columns, or blank those cells if it is data"
        )
    return bool(words)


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
