"""Rows of text, as any file format yields them, and the limits on their size."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from wla.errors import InputError
from wla.spreadsheet.cells import tidy

MOST_BYTES = 200_000_000
MOST_ROWS = 200_000
MOST_COLUMNS = 2_000
MOST_CELLS = 5_000_000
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


def check_limit(source: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"{source} has more than {most:,} {what}, which is the limit; use a part of it"
        )


def collect(source: str, rows: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """Tidy the rows and drop the blank ones, stopping as soon as a limit is passed."""
    kept: list[Row] = []
    size = 0
    for number, cells in rows:
        if not "".join(cells).strip():
            continue
        size += len(cells)
        check_limit(source, len(cells), MOST_COLUMNS, "columns")
        check_limit(source, size, MOST_CELLS, "cells")
        check_limit(source, len(kept), MOST_ROWS, "rows")
        kept.append(Row(number, cells))
    tidied = (Row(number, [tidy(cell) for cell in cells]) for number, cells in kept)
    return [row for row in tidied if any(row.cells)]
