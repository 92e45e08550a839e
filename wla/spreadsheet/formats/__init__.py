"""Read a text file, a workbook, an ARFF file or a data frame into a `Sheet`."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold_name, visible
from wla.spreadsheet.footer import without_footer
from wla.spreadsheet.formats.delimited import read_delimited
from wla.spreadsheet.formats.grid import find_sheet
from wla.spreadsheet.formats.header import check_header
from wla.spreadsheet.sheet import MOST_BYTES, Sheet, check_limit

_UNICODE = ["utf-8", "utf-8-sig", *(f"utf-{n}{e}" for n in (16, 32) for e in ("", "-le", "-be"))]
# The code pages of Windows. A few Western accents would often pass for cp1250, big5 or mac_roman.
_ENCODINGS = [*_UNICODE, *(f"cp{page}" for page in (*range(1251, 1257), 932, 949)), "gb18030"]
_ARFF = re.compile(r"(\s*%[^\r\n]*[\r\n])*\s*@relation\s", re.IGNORECASE)


def read_sheet(
    source: Any,
    label: str | None,
    *,
    alike: Sheet | None = None,
    header: bool = True,
    footer: int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Sheet:
    """The table in a file or a data frame.

    A file's header is the row that holds the `label`, or the names of a table that it is `alike`.
    """
    second = alike is not None
    trim = partial(without_footer, footer=footer, second=second)
    choice = option("working_sheet" if second else "sheet")
    # The libraries for frames, workbooks and ARFF are slow to import, so each waits its turn.
    if not isinstance(source, str | os.PathLike):
        from wla.spreadsheet.formats.frame import read_frame

        name = "the working data frame" if second else "the data frame"
        _refuse_sheet(sheet, choice, name)
        return trim(read_frame(name, source, header))

    name, data = os.fspath(source), _read_bytes(source)
    names = [label or ""] if alike is None else alike.names
    # A name that is a number would be found in the data too.
    wanted = {fold_name(each) for each in names if header and each and not each.isdecimal()}
    if data.startswith(b"PK\x03\x04"):
        from wla.spreadsheet.formats.workbook import read_workbook

        grid = read_workbook(name, data, wanted, sheet, choice)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or locked Excel file; save it as plain xlsx or CSV")
    else:
        _refuse_sheet(sheet, choice, name)
        text, warnings = _decode(name, data, encoding)
        if _ARFF.match(text):
            from wla.spreadsheet.formats.arff import read_arff

            found = replace(read_arff(name, text), warnings=warnings)
            return trim(found) if footer and not second else found
        grid = replace(read_delimited(name, text, wanted), warnings=warnings)
    found = find_sheet(grid, wanted, header, trim)
    if header and not second:
        check_header(found, label)
    return found


def _refuse_sheet(sheet: str | int | None, choice: str, source: str) -> None:
    if sheet is not None:
        raise InputError(f"{choice} is for xlsx workbooks, and {source} is not one")


def _read_bytes(source: str | os.PathLike) -> bytes:
    path, name = Path(source), os.fspath(source)
    try:
        check_limit(name, path.stat().st_size, MOST_BYTES, "bytes")
        with path.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    check_limit(name, len(data), MOST_BYTES, "bytes")
    return data


def _decode(source: str, data: bytes, given: str | None) -> tuple[str, list[str]]:
    from chardet import detect

    flag = option("encoding")
    encoding = given or detect(data, max_bytes=MOST_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{source} is not a text file; save it as CSV or xlsx, or give {flag}")
    try:
        text = visible(data.decode(encoding))
    except LookupError:
        raise InputError(f"{option('encoding', given)} is unknown; try utf-8 or cp1252") from None
    except UnicodeError as error:
        raise InputError(f"{source} is not in {encoding} ({error}); give {flag}") from None
    if given or encoding.lower() in _UNICODE or data.isascii():
        return text, []
    return text, [f"{source} was read as {encoding}; if letters look wrong, give {flag}."]
