"""CSV and TSV text, with any common separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice

from wla.errors import InputError
from wla.spreadsheet.formats.grid import TOP, Grid, collect, count_names


def read_delimited(source: str, text: str, wanted: Set[str]) -> Grid:
    """The rows of `text`. The `wanted` column names help to tell the separator."""
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max("\t;,| ", key=lambda mark: _fit(text[:1_000_000], mark, wanted))
    return Grid(source, collect(source, _records(source, text, separator)), separator)


def _fit(text: str, separator: str, wanted: Set[str]) -> tuple[bool, bool, int]:
    """How well `separator` makes a table: it frees the wanted names, and gives even rows."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [row for row in islice(reader, 2 * TOP) if len(row) > 1]
    except csv.Error:
        rows = []
    named = any(count_names(row[:5000], wanted) for row in rows)
    even = max(Counter(map(len, rows)).values(), default=0)
    if separator == " ":  # Titles and names hold spaces too, so this is the last resort.
        lines = len(text.splitlines()[: 2 * TOP])
        return named and even > 0.9 * lines, False, even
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
            yield number, list(map(str.strip, cells))
    except csv.Error as error:
        raise InputError(
            f"{source}, row {number + 1}: a quotation mark is out of place or never closed, "
            f"or a cell is too long ({error})"
        ) from None
