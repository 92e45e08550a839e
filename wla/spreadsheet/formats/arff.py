"""Weka's ARFF files."""

import html
import io
import re

import numpy as np
from scipy.io.arff import loadarff

from wla.errors import InputError
from wla.progress import shown
from wla.spreadsheet.sheet import Cells, Sheet, check_size

_QUOTED = re.compile("'[^']*'|\"[^\"]*\"")


class _Lines(io.TextIOBase):
    """A file of these lines that shows how far it has been read."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = shown(lines, "Reading rows", len(lines))

    def __next__(self) -> str:  # type: ignore[override]
        return next(self._lines) + "\n"


def read_arff(source: str, text: str) -> Sheet:
    """Rows are numbered by their line in the file."""
    # SciPy stores categories as ASCII, so other letters travel as character references.
    escaped = text.replace("&", "&amp;").encode("ascii", "xmlcharrefreplace").decode()
    stripped = (line.strip() for line in io.StringIO(escaped, newline=None))
    lines = {n: line for n, line in enumerate(stripped, 1) if line and line[0] != "%"}
    rows = [n for n, line in lines.items() if line[0] != "@"]
    width = len(lines) - len(rows) - 2  # All declarations but @relation and @data.
    check_size(source, len(rows), width, len(rows) * width)
    if not rows:
        raise InputError(f"{source} has no rows below @data")
    # SciPy would drop the extra values of a long row in silence.
    for number in rows:
        line = _QUOTED.sub("", lines[number])
        if line.count("," if "," in line else "\t") != width - 1:
            raise InputError(
                f"{source}, line {number} lacks one value for each of the {width} attributes; "
                "sparse rows are not supported"
            )
    try:
        records, meta = loadarff(_Lines(list(lines.values())))
    except Exception as error:  # SciPy raises a different class for each kind of fault.
        raise InputError(
            f"{source} cannot be read as ARFF ({str(error) or 'it is cut off'}); if it has "
            "string attributes, save it as CSV"
        ) from None

    names = [html.unescape(name).strip("'\"") for name in meta.names()]
    columns: list[Cells] = []
    declared = {}
    for name, key in zip(names, meta.names(), strict=True):
        kind, values = meta[key]
        if kind == "nominal":
            declared[name] = [html.unescape(value).strip() for value in values]
        if kind == "numeric":
            columns.append(np.where(np.isinf(records[key]), np.nan, records[key]))
        else:
            cells = records[key].astype(str).tolist()
            columns.append(["" if c in ("?", "NaT") else html.unescape(c).strip() for c in cells])
    return Sheet(source, names, columns, np.array(rows), declared=declared)
