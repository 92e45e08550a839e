"""The record of a draw, which stands on every row of its sheet.

This is a stored format: people pay for a filled sheet, so every later release must read it.
docs/draw.md describes it. Format 1 is `wla1-UNIT-COUNT-SEED-POOL-CELLS`.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wla.errors import InputError
from wla.spreadsheet import Column, Sheet
from wla.spreadsheet.groups import group_numbers

ROW, TICKET = "row", "draw"  # The sheet's own columns.
FORMAT = 1
_TICKET = re.compile(r"wla1-(rows|groups)-(\d{1,9})-([0-9a-f]{8})-([0-9a-f]{8})-([0-9a-f]{8})")


@dataclass(frozen=True)
class Ticket:
    unit: str  # What was drawn: "rows" or "groups",
    count: int  # and how many.
    seed: int
    pool: str  # A checksum of the numbers and the groups of the rows that could be drawn,
    cells: str  # and one of their cells.

    def __str__(self) -> str:
        return f"wla{FORMAT}-{self.unit}-{self.count}-{self.seed:08x}-{self.pool}-{self.cells}"

    @classmethod
    def read(cls, text: str, place: str) -> "Ticket":
        if found := _TICKET.fullmatch(text):
            return cls(found[1], int(found[2]), int(found[3], 16), found[4], found[5])
        if (later := re.match(r"wla(\d{1,3})-", text)) and int(later[1]) > FORMAT:
            raise InputError(f"{place}: this sheet is from a later release of wla; upgrade")
        raise InputError(
            f"{place}: this row was added, or its cell in the column '{TICKET}' was changed; "
            "only the rows that were drawn may be in the sheet"
        )


@dataclass(frozen=True)
class Urn:
    """The unlabelled rows of a table."""

    table: Sheet
    positions: np.ndarray
    units: np.ndarray  # For each of them, numbered from 0 as they first appear.

    @classmethod
    def of(cls, table: Sheet, rows: np.ndarray, group: Column | None) -> "Urn":
        positions = np.flatnonzero(rows)
        if group is None:
            return cls(table, positions, np.arange(len(positions)))
        groups = group_numbers(group, table)[positions]
        _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
        return cls(table, positions, np.argsort(np.argsort(first))[inverse])

    def __len__(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    def drawn(self, count: int, seed: int) -> np.ndarray:
        """Positions in the table. NumPy promises never to change this generator's numbers."""
        chosen = np.random.RandomState(seed).permutation(len(self))[:count]
        return self.positions[np.isin(self.units, chosen)]

    def checksum(self) -> str:
        return _checksum([np.array([self.table.numbers[self.positions], self.units], "<i8").data])

    def checksum_of_cells(self, label: Column | None) -> str:
        """The same in any format and order of columns, unless a cell is written another way."""
        parts = (
            column.take(self.positions) for column in self.table.columns if column is not label
        )
        contents = (_content(part) for part in parts if not part.gaps.all())
        return _checksum(sorted(hashlib.sha256(content).digest() for content in contents))


def _content(column: Column) -> bytes:
    if (np.isnan(column.numbers) != column.gaps).any():
        return "\0".join(column.cells).encode(errors="replace")
    with np.errstate(over="ignore"):
        return np.nan_to_num(column.numbers, nan=np.inf).astype("<f4").tobytes()


def _checksum(parts: Iterable[bytes | memoryview]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:8]


def shown_as(name: str) -> str:
    """The name in the sheet of a column of the table."""
    return f"{name} in table" if name.casefold() in (ROW, TICKET) else name
