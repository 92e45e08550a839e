"""A column's cells as numbers and as text, before deciding which they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wla.errors import InputError, option
from wla.progress import shown
from wla.spreadsheet.cells import quoted
from wla.spreadsheet.numbers import choose, read_numbers
from wla.spreadsheet.sheet import Cells, texts


@dataclass(frozen=True)
class Column:
    name: str
    content: Cells
    numbers: np.ndarray  # NaN where a cell is no number.
    plain: bool  # Every cell is a bare number or a gap, so its text need not be looked at.

    @cached_property
    def cells(self) -> list[str]:
        return texts(self.content)


def read_columns(
    named: Sequence[tuple[str, Cells]],
    place: Callable[[int], str],
    *,
    decimal: str | None,
    separator: str | None,
) -> list[Column]:
    """Parse each (name, cells). `place` says where a row is, for a message.

    Whether 1,234 is about one or about a thousand is settled by `decimal`, else by the rest of
    its column, else by the other columns, else by what goes with the file's `separator`.
    """
    steps = shown(named, "Reading columns", len(named))
    parsed = [read_numbers(cells, decimal) for _, cells in steps]
    marks = [_marks_in_use(both) for both, _ in parsed]
    in_use = set().union(*marks)
    usual = None if separator == ";" else "point"
    elsewhere = in_use.pop() if len(in_use) == 1 else usual
    columns = []
    for (name, cells), (both, plain), own in zip(named, parsed, marks, strict=True):
        mark = decimal or (own.pop() if len(own) == 1 else None)
        doubtful = np.abs(both[0] - both[1]) > 0
        if mark is None and doubtful.any():
            mark = _settle(both, doubtful, elsewhere, separator)
            if mark is None:
                i = int(doubtful.argmax())
                raise InputError(
                    f"{place(i)}, column {quoted(name)}: {quoted(cells[i])} may be {both[0, i]:g} "
                    f"or {both[1, i]:g}; give {option('decimal', 'point')} or "
                    f"{option('decimal', 'comma')}"
                )
        columns.append(Column(name, cells, choose(both, mark), plain))
    return columns


def _marks_in_use(both: np.ndarray) -> set[str]:
    point, comma = ~np.isnan(both)
    alone = {"point": point & ~comma, "comma": comma & ~point}
    return {mark for mark, cells in alone.items() if cells.any()}


def _settle(
    both: np.ndarray, doubtful: np.ndarray, elsewhere: str | None, separator: str | None
) -> str | None:
    """The decimal mark of a column whose own cells do not show it, or None if it is in doubt."""
    point, comma = np.abs(both[:, doubtful])
    written = set(np.where(point < comma, "point", "comma").tolist())
    sure = np.abs(choose(both, None)[~doubtful])
    sure = sure[~np.isnan(sure)]
    if not len(sure) and len(written) == 1:
        return written.pop()  # The readings differ by one factor, which standardising removes.
    if elsewhere in written and (elsewhere, separator) != ("point", ",") and len(sure):
        # 883 beside 1.260 suggests thousands, whatever the other columns say.
        small = comma if elsewhere == "comma" else point
        return None if np.median(sure) > 10 * np.median(small) else elsewhere
    return elsewhere
