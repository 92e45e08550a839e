"""Read a file of any format, or a data frame, into a `Sheet`."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import chardet

from wla.errors import InputError, option
from wla.spreadsheet.cells import as_cell, fold_name
from wla.spreadsheet.formats import frame, workbook
from wla.spreadsheet.formats.arff import read_arff
from wla.spreadsheet.formats.decimals import read_apart, with_reading
from wla.spreadsheet.formats.delimited import read_delimited
from wla.spreadsheet.formats.footer import without_footer
from wla.spreadsheet.formats.grid import find_sheet
from wla.spreadsheet.formats.header import check_header
from wla.spreadsheet.formats.joining import joined
from wla.spreadsheet.formats.source import FRAMES, WORKBOOKS, read_bytes, unread
from wla.spreadsheet.notes import Note
from wla.spreadsheet.reading import AS_USUAL, Name, Reading
from wla.spreadsheet.sheet import Sheet, Source

_UNICODE = ["utf-8", "utf-8-sig", *(f"utf-{n}{e}" for n in (16, 32) for e in ("", "-le", "-be"))]
# The code pages of Windows. A few Western accents would often pass for cp1250, big5 or mac_roman.
_ENCODINGS = [*_UNICODE, *(f"cp{page}" for page in (*range(1251, 1257), 932, 949)), "gb18030"]
_ARFF = re.compile(r"(\s*%.*\n)*\s*@relation\s", re.IGNORECASE)
_JSON = re.compile(r'(\s*(//|```).*\n)*\s*(\{\s*["}]|\[\s*[{\[\]])')
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)


def read_sheet(
    source: Any,
    wanted: Sequence[Name | None],
    reading: Reading = AS_USUAL,
    working: Any = None,
    *,
    every_row: bool = False,
) -> Sheet:
    """The table in a file or a data frame, with the rows of a `working` one below it.

    A file's header is the row that holds the `wanted` names, of which the first is the label's.
    With `every_row`, rows of blank cells are kept.
    """
    names = [as_cell(name) for name in wanted]
    sheet = _read(source, names, reading, second=False, blanks=every_row)
    if working is not None or reading.working_sheet is not None:
        table = source if working is None else working
        other = _read(table, sheet.names, reading, second=True, blanks=False)
        if reading.decimal is None:
            sheet, other = read_apart(sheet, other)
        sheet = joined(sheet, other, None if reading.header else names[0])
    return with_reading(sheet, reading)


def _read(table: Any, names: list[str], reading: Reading, second: bool, blanks: bool) -> Sheet:
    trim = partial(without_footer, footer=reading.footer, second=second)
    sheet = reading.working_sheet if second else reading.sheet
    choice = option("working_sheet" if second else "sheet")
    # A name that is a number would be found in the data too.
    wanted = {fold_name(name) for name in names if reading.header and name and not name.isdecimal()}
    is_file = isinstance(table, str | os.PathLike)
    name = "the working data frame" if second else "the data frame"
    source, data = read_bytes(table) if is_file else (Source(name, "", False), b"")

    if data.startswith(WORKBOOKS):
        grid = workbook.read_workbook(source, data, wanted, sheet, choice)
    elif sheet is not None:
        raise InputError(f"{choice} is for workbooks, and {source.name} is not one")
    elif not is_file or data.startswith(FRAMES):
        native = frame.load(source, data) if is_file else table
        return trim(frame.read_frame(source, native, reading.header, blanks))
    else:
        source, text, notes = _decode(source, data, reading.encoding)
        del data
        if _ARFF.match(text) or _JSON.match(text):  # Neither has room for a footer.
            read = frame.read_json_lines if _JSON.match(text) else read_arff
            found = replace(read(source, text), notes=notes)
            return trim(found) if reading.footer and not second else found
        if _MARKUP.match(text):
            raise unread(source.name, "HTML or XML")
        grid = read_delimited(source, text, wanted)
        grid = replace(grid, notes=notes + grid.notes)
        del text
    found = find_sheet(grid, wanted, reading.header, trim, blanks)
    if reading.header and not second and not blanks:
        check_header(found, names[0] if names else "")
    return found


def _decode(source: Source, data: bytes, given: str | None) -> tuple[Source, str, list[Note]]:
    """The text, with accents composed and every line ending in a line feed alone."""
    name, flag = source.name, option("encoding")
    guess: Any = {"encoding": given}
    if given is None:
        guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if (encoding := guess["encoding"]) is None:
        raise InputError(f"{name} is not a text file; save it as CSV or xlsx, or give {flag}")
    try:
        text = unicodedata.normalize("NFC", data.decode(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise InputError(f"{option('encoding', given)} is unknown; try utf-8 or cp1252") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in {encoding} ({error}); give {flag}") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if given or encoding.lower() in _UNICODE or text.isascii():
        return source, text, []
    if guess["confidence"] < chardet.MINIMUM_THRESHOLD:
        source = replace(source, guess=encoding.lower())
    note = Note(f"{name} was read as {encoding}; if letters look wrong, give {flag}.", warning=True)
    return source, text, [note]
