"""The sheet of an xlsx workbook that holds the table."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Set
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from wla.errors import InputError
from wla.spreadsheet.cells import fold_name, listed, quoted, tidy
from wla.spreadsheet.grid import (
    MOST_BYTES,
    MOST_CELLS,
    MOST_ROWS,
    TOP,
    Grid,
    Row,
    check_limit,
    collect,
)


def read_workbook(source: str, data: bytes, wanted: Set[str], sheet: str | None) -> Grid:
    """The rows of `sheet`: by default, of the only one with a `wanted` column name."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions that we do not read.
            return _read(source, data, wanted, sheet)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or cell layer.
        raise InputError(
            f"{source} is damaged or is no xlsx workbook ({type(error).__name__}); "
            "save it again as xlsx or CSV"
        ) from error


def _read(source: str, data: bytes, wanted: Set[str], name: str | None) -> Grid:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_limit(source, unpacked, MOST_BYTES, "bytes when unpacked")
    sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record them wrongly.
    sheet = _named(source, sheets, name) if name else _likeliest(source, sheets, wanted)
    notes = [f"Read sheet {quoted(sheet.title)} of {source}."] if len(sheets) > 1 else []

    # Streaming hides merged cells and formulas, so they are looked up in the sheet's own text.
    with sheet._get_source() as stream:
        xml = stream.read()
    check_limit(source, xml.count(b"</c>"), MOST_CELLS, "cells")
    check_limit(source, xml.count(b"</c></row>") - 1, MOST_ROWS, "rows")
    _check_formulas(source, xml)
    rows = collect(source, _rows(sheet))
    _fill_merged(rows, xml)
    return Grid(source, rows, notes=notes)


def _named(source: str, sheets: list[Any], name: str) -> Any:
    for sheet in sheets:
        if fold_name(sheet.title) == fold_name(name):
            return sheet
    if name.isdecimal() and 1 <= int(name) <= len(sheets):
        return sheets[int(name) - 1]
    titles = listed([sheet.title for sheet in sheets])
    raise InputError(f"{source} has no sheet {quoted(name)}; --sheet may be {titles}")


def _likeliest(source: str, sheets: list[Any], wanted: Set[str]) -> Any:
    def fit(sheet: Any) -> tuple[bool, bool, bool]:
        top = [cells for _, cells in islice(_rows(sheet), TOP) if sum(map(bool, cells)) > 1]
        named = any(fold_name(tidy(cell)) in wanted for cells in top for cell in cells)
        return named, len(top) > 1, sheet.sheet_state == "visible"

    fits = [fit(sheet) for sheet in sheets]
    best = [sheet for sheet, score in zip(sheets, fits, strict=True) if score == max(fits)]
    if len(best) > 1 and max(fits)[1]:
        titles = listed([sheet.title for sheet in best])
        raise InputError(f"{source} has tables in the sheets {titles}; choose one with --sheet")
    return best[0]


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        # Fifteen digits, as a spreadsheet shows and exports them. The added zero keeps 1.234
        # from being taken for thousands.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:.15g}")
    return "" if value is None else str(value)


def _check_formulas(source: str, xml: bytes) -> None:
    """A formula that was never calculated reads as blank, which would pass for a missing label."""
    unsaved = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
    if cell := re.search(unsaved, xml):
        raise InputError(
            f"{source}, cell {cell[1].decode()}: the formula has no saved value; "
            "open the workbook in a spreadsheet program and save it"
        )


def _fill_merged(rows: list[Row], xml: bytes) -> None:
    """A cell merged down a column stands for each of its rows."""
    cells = dict(rows)
    for merged in re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml):
        column, top, _, bottom = range_boundaries(merged.decode())
        if len(cells.get(top, ())) >= column:
            for number in cells.keys() & range(top + 1, min(bottom, rows[-1].number) + 1):
                cells[number] += [""] * (column - len(cells[number]))
                cells[number][column - 1] = cells[top][column - 1]
