"""Named columns of cells: the small data frame that every format is read into.

It is ours, and not pandas', so that a quick command need not import a slow library.
"""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import compress

import numpy as np

from wla.errors import InputError
from wla.spreadsheet.cells import as_cell, fold_name, listed, quoted, visible

MOST_BYTES = 200_000_000
MOST_ROWS = 200_000
MOST_COLUMNS = 2_000
MOST_CELLS = 5_000_000

Cells = list[str] | np.ndarray  # Text, or numbers that came typed, with NaN for a gap.


@dataclass(frozen=True)
class Sheet:
    source: str
    names: list[str]  # "" for a column without one.
    columns: list[Cells]
    rows: np.ndarray  # Each row's number, as a spreadsheet program shows it.
    separator: str | None = None  # Of a text file.
    declared: dict[str, list[str]] = field(default_factory=dict)  # A column's possible values.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubted: frozenset[str] = frozenset()  # The places of rows that a warning already questions.
    second_source: str = ""  # Of working rows that were joined on below,
    second_rows: int = 0  # and how many of them there are.

    @property
    def own_rows(self) -> int:
        return len(self.rows) - self.second_rows

    def place(self, i: int) -> str:
        """Where row `i` is, for a message."""
        return f"{self.source if i < self.own_rows else self.second_source}, row {self.rows[i]}"

    def in_use(self) -> list[int]:
        """The columns that have a name or a value."""
        return [j for j, cells in enumerate(self.columns) if self.names[j] or filled(cells).any()]

    def find(self, name: str | int, why: str) -> int:
        """The position of the one column called `name`, or else of the one with that number."""
        name = visible(str(name)).strip()
        found = [j for j, other in enumerate(self.names) if other == name] or [
            j for j, other in enumerate(self.names) if fold_name(other) == fold_name(name)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{quoted(name)} ({why}); rename one"
            )
        if name.isdecimal() and 1 <= float(name) <= len(self.names):
            return int(name) - 1
        close = get_close_matches(name, self.names, 1)
        raise InputError(
            f"{self.source} has no column {quoted(name)} ({why}); "
            + (f"did you mean {quoted(close[0])}? Its" if close else "its")
            + f" columns are {listed([other for other in self.names if other])}"
            + "".join(f". {warning[:-1]}" for warning in self.warnings)  # One may be the cause.
        )

    def only(self, kept: np.ndarray, warning: str) -> "Sheet":
        """The rows where `kept` is true, with a `warning` about the others if there are any."""
        if kept.all():
            return self
        flags = kept.tolist()
        columns: list[Cells] = [
            cells[kept] if isinstance(cells, np.ndarray) else list(compress(cells, flags))
            for cells in self.columns
        ]
        warnings = [*self.warnings, warning]
        rows, second = self.rows[kept], sum(flags[self.own_rows :])
        return replace(self, columns=columns, rows=rows, second_rows=second, warnings=warnings)


def texts(cells: Cells) -> list[str]:
    return list(map(as_cell, cells.tolist())) if isinstance(cells, np.ndarray) else cells


def filled(cells: Cells) -> np.ndarray:
    if isinstance(cells, np.ndarray):
        return ~np.isnan(cells)
    return np.fromiter(map(bool, cells), bool, len(cells))


def check_limit(source: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"{source} has more than {most:,} {what}, which is the limit; use a part of it"
        )


def check_size(source: str, rows: int, columns: int, cells: int) -> None:
    check_limit(source, rows, MOST_ROWS, "rows")
    check_limit(source, columns, MOST_COLUMNS, "columns")
    check_limit(source, cells, MOST_CELLS, "cells")
