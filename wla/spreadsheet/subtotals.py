"""Subtotals among the data. Having no label, they would pass for working rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from wla.errors import InputError, option
from wla.spreadsheet.cells import listed, quoted
from wla.spreadsheet.columns import Column
from wla.spreadsheet.footer import SUMMARY_WORD
from wla.spreadsheet.sheet import Cells, Sheet

_SUBTOTAL = re.compile(r"(.* )?sub[- ]?totals?\b.*|.+ totals?:?|totals? for .+", re.IGNORECASE)
_HEADING = re.compile(rf"{SUMMARY_WORD} ?([:(].*)?|{_SUBTOTAL.pattern}", re.IGNORECASE)


def find_subtotals(
    table: Sheet, labels: np.ndarray, columns: Sequence[Column], unread: Sequence[Cells], ask: bool
) -> list[str]:
    """A warning on the rows that are named or add up like subtotals. None is ever dropped.

    If `ask`, a row that does both is refused. The `unread` columns are no inputs.
    """
    texts = [column.content for column in columns if not column.plain] + list(unread)
    named = dict(_named(labels, [cells for cells in texts if isinstance(cells, list)]))
    parts = np.split(np.arange(len(labels)), [table.own_rows])  # One for each table.
    sums = [i for part in parts for i in part[_adds_up(columns, part)].tolist()]
    if ask and (both := [i for i in sums if i in named]):
        raise InputError(
            f"{table.place(both[0])} ({quoted(named[both[0]])}) may be data, but holds the sums of "
            f"the rows above it; delete every subtotal, or give {option('footer', 0)} if it is data"
        )
    suspects = sorted({*named, *(i for i in sums if labels[i] == "")})
    rows = [
        f"row {table.rows[i]} ({quoted(named[i]) if i in named else 'the sum of the rows above'})"
        for i in suspects
        if table.place(i) not in table.doubted
    ]
    return [f"Kept as data: {listed(rows, 6, str)}. Delete any that is a subtotal."] if rows else []


def _named(labels: np.ndarray, texts: list[list[str]]) -> Iterator[tuple[int, str]]:
    """Each row with a heading such as `North Total`, unless labelled rows show it to be a value."""
    working = labels == ""
    for cells in texts:
        if headings := set(filter(_HEADING.fullmatch, set(compress(cells, working)))):
            headings -= set(compress(cells, ~working))
            yield from ((i, cell) for i, cell in enumerate(cells) if cell in headings)
    for heading in filter(_SUBTOTAL.fullmatch, set(labels.tolist())):
        yield from ((i, heading) for i in np.flatnonzero(labels == heading).tolist())


def _adds_up(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Whether most of a row's numbers are the sums of all rows above, as a first subtotal's are."""
    numbers, sums = np.zeros((2, len(rows)), int)
    for column in columns:
        values = np.nan_to_num(column.numbers[rows])
        with np.errstate(all="ignore"):
            equal = np.abs(np.cumsum(values) - 2 * values) < 1e-3 * np.abs(values)
        largest = np.abs(values) >= np.maximum.accumulate(np.abs(values))
        sums += equal & largest & (np.cumsum(values != 0) > 3)  # 1, 2, 3 is no sum.
        numbers += values != 0
    return 2 * sums > numbers
