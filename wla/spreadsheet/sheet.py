"""Find the table in a file: its header and data, without titles, units, totals and footnotes."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from wla.errors import InputError
from wla.spreadsheet.cells import counted, fold, fold_name, is_gap, listed, quantity, quoted
from wla.spreadsheet.delimited import read_delimited
from wla.spreadsheet.grid import MOST_BYTES, TOP, Grid, Row, check_limit

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|median|count)\b.{0,12}")
_REMARK = re.compile(r"```|[#*] |(source|notes?)\s*:|\(?\d+ rows")


@dataclass(frozen=True)
class Sheet:
    source: str
    names: list[str]  # "" for a column without one.
    columns: list[list[str]]
    rows: list[int]  # Each row's number in the file.
    separator: str | None
    notes: list[str]

    def find(self, name: str, option: str) -> int:
        """The position of the one column called `name`."""
        found = [j for j, other in enumerate(self.names) if other == name] or [
            j for j, other in enumerate(self.names) if fold_name(other) == fold_name(name)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{quoted(name)} ({option}); rename one"
            )
        close = get_close_matches(name, self.names, 1)
        raise InputError(
            f"{self.source} has no column {quoted(name)} ({option}); "
            + (f"did you mean {quoted(close[0])}? Its" if close else "its")
            + f" columns are {listed([other for other in self.names if other])}"
        )


def read_sheet(
    path: Path, names: Iterable[str], *, sheet: str | None = None, encoding: str | None = None
) -> Sheet:
    """The table in a CSV, TSV or xlsx file. Its header is the row that holds some of `names`."""
    wanted = {fold_name(name) for name in names if name}
    grid = _read_grid(path, wanted, sheet, encoding)
    if not grid.rows:
        raise InputError(f"{grid.source} is empty")
    top = _header_position(grid.rows[:TOP], wanted)
    header, below = grid.rows[top], grid.rows[top + 1 :]
    end = _end_of_data(below, header)
    heading = _is_second_heading(below[:end])
    data = [row for row in below[heading:end] if row.cells != header.cells]
    if not data:
        raise InputError(f"{grid.source} has no rows below its header (row {header.number})")

    notes = list(grid.notes)
    kept = {row.number for row in [header, *data]}
    if skipped := [row for row in grid.rows if row.number not in kept]:
        shown = (f"row {n} ({quoted(next(filter(None, cells)))})" for n, cells in skipped[:6])
        more = f" and {len(skipped) - 6} more" if len(skipped) > 6 else ""
        notes.append(f"Skipped as titles, units, totals or remarks: {', '.join(shown)}{more}.")
    cells = _aligned(grid, header, data)
    columns = [list(column) for column in zip(*cells, strict=True) if any(column)]
    names = [column.pop(0) for column in columns]
    return Sheet(grid.source, names, columns, [row.number for row in data], grid.separator, notes)


def _read_grid(path: Path, wanted: Set[str], sheet: str | None, encoding: str | None) -> Grid:
    source = str(path)
    try:
        check_limit(source, path.stat().st_size, MOST_BYTES, "bytes")
        with path.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    check_limit(source, len(data), MOST_BYTES, "bytes")
    if data.startswith(b"PK\x03\x04"):
        from wla.spreadsheet.workbook import read_workbook  # openpyxl is slow to import.

        return read_workbook(source, data, wanted, sheet)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{source} is an old or locked Excel file; save it as plain xlsx or CSV")
    if sheet is not None:
        raise InputError(f"--sheet is for xlsx workbooks, and {source} is a text file")
    return read_delimited(source, data, wanted, encoding)


def _header_position(rows: list[Row], wanted: Set[str]) -> int:
    """The first of the fullest rows, among those with the most wanted names."""
    left = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    filled = [sum(map(bool, row.cells[left + 1 :])) for row in rows]  # An index has no name.
    usual = sorted(filled)[len(filled) // 2]

    def fit(i: int) -> tuple[int, int, bool]:
        cells = rows[i].cells
        named = len(wanted & set(map(fold_name, cells)))
        grouped = named > 0 and len(set(cells)) <= len(cells) / 2  # Group names repeat.
        return named, min(filled[i], usual), not grouped

    best = max(range(len(rows)), key=fit)
    # A class may share its column's name, and its row be fuller than a header with blanks.
    for i in range(best):
        if fit(i)[0] == fit(best)[0] and filled[i] and _is_data(rows[best]):
            numbers = [j for j, cell in enumerate(rows[best].cells) if quantity(cell)]
            if len(rows[i].cells) > max(numbers) and 2 * filled[i] >= usual:
                return i
    return best


def _is_data(row: Row) -> bool:
    return any(map(quantity, row.cells))


def _is_second_heading(rows: list[Row]) -> bool:
    """Whether the first row holds units or descriptions: new words above most numeric columns."""
    if len(rows) < 4 or _is_data(rows[0]):
        return False
    above_numbers = []
    for j, cell in enumerate(rows[0].cells):
        below = {fold(row.cells[j]) for row in rows[1:TOP] if j < len(row.cells)}
        below = {value for value in below if not is_gap(value)}
        if fold(cell) in below:
            return False
        if below and all(map(quantity, below)):
            above_numbers.append(not is_gap(fold(cell)))
    return any(above_numbers)


def _end_of_data(rows: list[Row], header: Row) -> int:
    """How many rows come before the totals and remarks at the foot."""
    end = len(rows)
    for i in reversed(range(max(1, len(rows) - 20), len(rows))):
        filled = [(j, cell) for j, cell in enumerate(rows[i].cells) if cell]
        j, first = filled[0]
        alone = len(filled) == 1 and quantity(first) is None
        if (alone or _SUMMARY.fullmatch(fold(first))) and any(
            row.cells[j : j + 1] == [first] for row in rows[:i]
        ):
            break  # A value that the column holds elsewhere.
        if _is_summary(rows, i) or (alone and _REMARK.match(fold(first))):
            end = i
        elif not alone:
            break
        elif rows[i].number > rows[i - 1].number + 1 and sum(map(bool, header.cells)) > 2:
            end = i  # Lone words, set off by a blank row.
    return end


def _is_summary(rows: list[Row], i: int) -> bool:
    """Whether row `i` is a word such as "Total" followed by numbers, or holds only sums."""
    filled = [(j, cell) for j, cell in enumerate(rows[i].cells) if cell]
    if _SUMMARY.fullmatch(fold(filled[0][1])):
        return all(quantity(cell) or is_gap(fold(cell)) for _, cell in filled[1:])

    def is_sum(j: int, cell: str) -> bool:
        if (total := quantity(cell)) is None:
            return False
        above = [q for row in rows[:i] if j < len(row.cells) and (q := quantity(row.cells[j]))]
        return sum(q.point != 0 for q in above) > 4 and (
            math.isclose(total.point, sum(q.point for q in above))
            or math.isclose(total.comma, sum(q.comma for q in above))
        )

    return all(is_sum(j, cell) for j, cell in filled)


def _aligned(grid: Grid, header: Row, data: list[Row]) -> list[list[str]]:
    """The header and the data, all of one length."""
    names = header.cells
    numbered = all(row.cells[0] == str(i) for i, row in enumerate(data, 1))
    if (
        grid.separator is not None
        and numbered
        and all(len(row.cells) == len(names) + 1 for row in data)
        and any(row.cells[-1] for row in data)
    ):
        names = ["", *names]  # R gives its row numbers no header cell.
    named = max(j for j, name in enumerate(names) if name) + 1
    if grid.separator is not None:
        lengths = Counter(len(row.cells) for row in data)
        usual = lengths.most_common(1)[0][0]
        # Cells under no name are a column if all rows have them. In one row they are a spill.
        last = len(names) if lengths.keys() == {len(names)} else named
        for number, cells in data:
            if len(cells) not in (named, len(names), max(usual, named)) or any(cells[last:]):
                fix = (
                    f"put quotes around any value that holds {grid.separator!r}"
                    if len(cells) > named
                    else "write every separator, even before an empty cell"
                )
                raise InputError(
                    f"{grid.source}, row {number}: {counted(len(cells), 'cell')}, but the header "
                    f"(row {header.number}) has {named}; {fix}"
                )
    rows = [names, *(row.cells for row in data)]
    width = max(map(len, rows))
    return [cells + [""] * (width - len(cells)) for cells in rows]
