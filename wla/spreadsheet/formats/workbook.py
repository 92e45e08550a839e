"""The sheet of an xlsx workbook that holds the table."""

import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter

from wla.errors import InputError
from wla.progress import shown
from wla.spreadsheet.cells import as_cell, counted, fold_name, listed, quoted
from wla.spreadsheet.formats.grid import TOP, Grid, Row, collect, count_names
from wla.spreadsheet.sheet import MOST_BYTES, check_limit, check_size

_SIGNS_OF_LAYOUT = (b"<f", b":f", b"mergeCell", b"hidden")


def read_workbook(
    source: str, data: bytes, wanted: Set[str], sheet: str | int | None, choice: str
) -> Grid:
    """The rows of `sheet`: by default, of the only one with a `wanted` column name.

    `choice` is the option that chooses it, for messages.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions that we do not read.
            return _read(source, data, wanted, sheet, choice)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or cell layer.
        raise InputError(
            f"{source} is damaged or is no xlsx workbook ({type(error).__name__}); "
            "save it again as xlsx or CSV"
        ) from error


def _read(source: str, data: bytes, wanted: Set[str], name: str | int | None, choice: str) -> Grid:
    has_layout = _survey(source, data)
    sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record them wrongly.
    if name is None:
        sheet = _likeliest(source, sheets, wanted, choice)
    else:
        sheet = _named(source, sheets, str(name), choice)
    notes = [f"Read sheet {quoted(sheet.title)} of {source}."] if len(sheets) > 1 else []
    blanks: list[Any] = []
    rows = collect(source, _rows(sheet, blanks))
    if not has_layout:
        return Grid(source, rows, notes=notes)

    # Streaming gives the saved values. Only a slow, whole load shows formulas and layout.
    layout = openpyxl.load_workbook(_Watched(data), keep_links=False)[sheet.title]
    _fill_merged(rows, layout)
    last = rows[-1].number if rows else 0
    found = [*_blank_formulas(source, blanks, layout, last), *_hidden(source, rows, layout)]
    return Grid(source, rows, notes=notes, warnings=found)


def _survey(source: str, data: bytes) -> bool:
    """Check the limits before parsing. Returns whether formulas, merges or hiding may occur."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(source, unpacked, MOST_BYTES, "bytes when unpacked")
        parts = [
            archive.read(name)
            for name in archive.namelist()
            if name.rpartition("/")[0].endswith("worksheets")
        ]
    rows = min((part.count(b"</c></row>") for part in parts), default=0)
    check_size(source, rows - 1, 0, sum(part.count(b"</c>") for part in parts))
    return not parts or any(sign in part for part in parts for sign in _SIGNS_OF_LAYOUT)


class _Watched(io.BytesIO):
    """A file in memory that shows how far it has been read."""

    STEP = 2**16

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        steps = len(data) // self.STEP
        self._steps, self._unshown = shown(range(steps), "Reading the layout", steps), 0

    def read(self, size: int | None = -1) -> bytes:
        chunk = super().read(size)
        steps, self._unshown = divmod(self._unshown + len(chunk), self.STEP)
        for _ in range(steps):
            next(self._steps, None)
        return chunk


def _named(source: str, sheets: list[Any], name: str, choice: str) -> Any:
    for sheet in sheets:
        if fold_name(sheet.title) == fold_name(name):
            return sheet
    if name.isdecimal() and 1 <= int(name) <= len(sheets):
        return sheets[int(name) - 1]
    titles = listed([sheet.title for sheet in sheets])
    raise InputError(f"{source} has no sheet {quoted(name)}; {choice} may be {titles}")


def _likeliest(source: str, sheets: list[Any], wanted: Set[str], choice: str) -> Any:
    def fit(sheet: Any) -> tuple[bool, bool, bool]:
        top = [cells for _, cells in islice(_rows(sheet, []), TOP) if sum(map(bool, cells)) > 1]
        named = any(count_names(cells, wanted) for cells in top)
        return named, len(top) > 1, sheet.sheet_state == "visible"

    fits = [fit(sheet) for sheet in sheets]
    best = [sheet for sheet, score in zip(sheets, fits, strict=True) if score == max(fits)]
    if len(best) > 1 and max(fits)[1]:
        titles = listed([sheet.title for sheet in best])
        raise InputError(f"{source} has tables in the sheets {titles}; choose one with {choice}")
    return best[0]


def _rows(sheet: Any, blanks: list[Any]) -> Iterator[tuple[int, list[str]]]:
    """The rows as text. Cells that are stored without a value are added to `blanks`."""
    for number, row in enumerate(sheet.iter_rows(), 1):
        blanks += [cell for cell in row if cell is not EMPTY_CELL and cell.value is None]
        cells = [_text(cell.value) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(value: object) -> str:
    # Fifteen digits, as a spreadsheet shows and exports them.
    return as_cell(float(f"{value:.15g}") if isinstance(value, float) else value)


def _fill_merged(rows: list[Row], layout: Any) -> None:
    """A cell merged down a column stands for each of its rows."""
    cells = dict(rows)
    for column, top, _, bottom in (merged.bounds for merged in layout.merged_cells.ranges):
        if len(cells.get(top, ())) >= column:
            for number in filter(cells.__contains__, range(top + 1, bottom + 1)):
                cells[number] += [""] * (column - len(cells[number]))
                cells[number][column - 1] = cells[top][column - 1]


def _blank_formulas(source: str, blanks: list[Any], layout: Any, last: int) -> list[str]:
    """A formula that was never calculated reads as blank, which would pass for a missing label."""
    formulas = [cell for cell in blanks if layout.cell(cell.row, cell.column).data_type == "f"]
    # Empty text, as from =IF(A2="", "", B2), is a saved value. It is believed if it has the type
    # of text, and the formula can give it or the column's other formulas have values.
    for column, count in Counter(cell.column for cell in formulas).items():
        calculated = (
            sum(layout.cell(n, column).data_type == "f" for n in range(1, last + 1)) > count
        )
        for cell in (each for each in formulas if each.column == column):
            can_be_empty = '""' in str(layout.cell(cell.row, column).value)
            if cell.data_type != "str" or not (calculated or can_be_empty):
                raise InputError(
                    f"{source}, cell {cell.coordinate}: the formula has no saved value; open the "
                    "workbook in a spreadsheet program and save it, or clear the cell"
                )
    places = listed([cell.coordinate for cell in formulas], 6, str)
    return [f"Read as blank, as their formulas give empty text: {places}."] if formulas else []


def _hidden(source: str, rows: list[Row], layout: Any) -> list[str]:
    folded = {number for number, row in layout.row_dimensions.items() if row.hidden}
    spans = [each for each in layout.column_dimensions.values() if each.hidden]
    numbers = [row.number for row in rows if row.number in folded]
    letters = [
        get_column_letter(j + 1)
        for j in range(max((len(row.cells) for row in rows), default=0))
        if any(span.min <= j + 1 <= span.max for span in spans)
        and any(any(row.cells[j : j + 1]) for row in rows)
    ]
    return [
        f"{source} has {counted(len(places), f'hidden {what}')} ({listed(places, 6, str)}), "
        "used like any other."
        for what, places in (("row", numbers), ("column", letters))
        if places
    ]
