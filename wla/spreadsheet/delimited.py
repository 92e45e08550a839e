"""CSV and TSV files, in any common encoding and with any common separator."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice

from wla.errors import InputError
from wla.spreadsheet.cells import fold_name, tidy
from wla.spreadsheet.grid import TOP, Grid, collect

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # Before UTF-16, whose mark it starts with.
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What spreadsheet programs write when they do not write Unicode.
_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman"),
    *("cp932", "gb18030", "cp949", "big5"),
]
# Other code pages read as Western give runs of accents, or symbols and capitals inside words.
_NOT_WESTERN = re.compile(
    "[^\x00-\x7f]{4}|(^| )[·À-ÿ]{2,}( |$)|[a-z][À-ÞŠŒŽŸ]|[£¥³¹¿¯][a-zà-ÿ]|[ƒ†‡¤¦¨¬\ufffd]"
)
_MAC_ACCENT = re.compile(rb"[a-z][\x87-\x90]|[\x87-\x89\x90][a-z]")


def read_delimited(source: str, data: bytes, wanted: Set[str], encoding: str | None) -> Grid:
    """The rows of `data`. The `wanted` column names help to tell the separator."""
    text, notes = _decode(source, data, encoding)
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max("\t;,| ", key=lambda mark: _fit(text[:1_000_000], mark, wanted))
    return Grid(source, collect(source, _records(source, text, separator)), separator, notes)


def _decode(source: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    notes = []
    encoding = encoding or _unicode_form(data)
    if encoding is None:
        encoding = _code_page(source, data)
        notes.append(f"{source} was read as {encoding}; if letters look wrong, give --encoding.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is unknown; try utf-8 or cp1252") from None
    except UnicodeError as error:
        raise InputError(f"{source} is not in {encoding} ({error}); give --encoding") from None
    if len(re.findall("[\x01-\x08\x0e-\x19]", text[:2000])) > 10:
        raise InputError(f"{source} is not a text file; save the table as CSV or xlsx")
    return text, notes


def _unicode_form(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if abs(even - odd) > len(data[:2000]) / 8:  # UTF-16 pads digits and separators with zeros.
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return None
    return "utf-8"


def _code_page(source: str, data: bytes) -> str:
    # Only the cells with foreign letters: among many digits, a detector sees too little of them.
    cells = dict.fromkeys(re.split(rb"[\r\n\t,;]", data))
    sample = b" ".join(islice((cell for cell in cells if not cell.isascii()), 2000))
    if not _NOT_WESTERN.search(sample.decode("cp1252", "replace")):
        return "cp1252"
    if _MAC_ACCENT.search(sample) and 2 * len(re.findall(b"[a-z]", sample)) > len(sample):
        return "mac_roman"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_CODE_PAGES, threshold=1.0).best()
    if best is None:
        raise InputError(f"{source} is in no common encoding; give --encoding, or save it as xlsx")
    return best.encoding


def _fit(text: str, separator: str, wanted: Set[str]) -> tuple[bool, bool, int]:
    """How well `separator` makes a table: it frees the wanted names, and gives even rows."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [row for row in islice(reader, 2 * TOP) if len(row) > 1]
    except csv.Error:
        rows = []
    named = any(fold_name(tidy(cell)) in wanted for row in rows for cell in row[:5000])
    even = max(Counter(map(len, rows)).values(), default=0)
    if separator == " ":  # Titles and names hold spaces too, so this is the last resort.
        return named and even > len(text.splitlines()[: 2 * TOP]) * 0.9, False, even
    return named, even > 0, even


def _records(source: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict parsing finds a quote left open, which would swallow rows. It also objects to
    # spaces after a closing quote, which are harmless.
    if separator != " " and '" ' in text:
        text = re.sub(rf'(?<!")" +(?=[{re.escape(separator)}\r\n]|$)', '"', text)
    lines = io.StringIO(text, newline=None)
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{source}, row {number + 1}: a quotation mark is out of place or never closed, "
            f"or a cell is too long ({error})"
        ) from None
