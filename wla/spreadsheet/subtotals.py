"""Subtotals among the data. Having no label, they would pass for working rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from wla.errors import InputError, option
from wla.phrases import quoted
from wla.spreadsheet.column import Column
from wla.spreadsheet.content import matching
from wla.spreadsheet.formats.footer import SUMMARY_WORD
from wla.spreadsheet.notes import Note, warn_of_rows
from wla.spreadsheet.sheet import Sheet

_LONGEST = 80  # A longer cell is a text, and no heading.
_SUBTOTAL = r"(.* )?sub[- ]?totals?\b.*|.+ totals?:?|totals? for .+"
_HEADING = rf"{SUMMARY_WORD} ?([:(].*)?|{_SUBTOTAL}"


def find_subtotals(
    sheet: Sheet, label: Column, working: np.ndarray, inputs: list[Column], ignored: list[Column]
) -> list[Note]:
    """A warning on the rows that are named or add up like subtotals. None is ever dropped.

    A row that does both is refused, unless the footer was given.
    """
    named = dict(_named(label, working, inputs + ignored))
    parts = np.flatnonzero(~sheet.second), np.flatnonzero(sheet.second)
    sums = [i for part in parts if len(part) for i in part[_adds_up(inputs, part)].tolist()]
    if sheet.reading.footer is None and (both := [i for i in sums if i in named]):
        raise InputError(
            f"{sheet.place(both[0])} ({quoted(named[both[0]])}) may be data, but holds the sums of "
            f"the rows above it; delete every subtotal, or give {option('footer', 0)} if it is data"
        )
    suspects = sorted({*named, *(i for i in sums if working[i])})
    cells = {sheet.numbers[i]: named.get(i, "") for i in suspects}
    return warn_of_rows("Kept as data: {}. Delete any that is a total or a subtotal.", cells)


def _named(label: Column, working: np.ndarray, others: list[Column]) -> Iterator[tuple[int, str]]:
    """Each row with a heading such as `North Total`, unless labelled rows show it to be a value."""
    for column in [*others, label]:
        if (found := column.worded).any():
            found &= pc.binary_length(column.text).to_numpy() <= _LONGEST
            pattern = _SUBTOTAL if column is label else _HEADING
            found[found] = matching(column.text.filter(found), pattern)
            values = set() if column is label else set(column.values(found & ~working))
            cells = {i: column.text[i].as_py() for i in np.flatnonzero(found).tolist()}
            yield from ((i, cell) for i, cell in cells.items() if cell not in values)


def _adds_up(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Whether most of a row's numbers are the sums of all rows above, as a first subtotal's are."""
    numbers, sums = np.zeros((2, len(rows)), np.int32)
    for column in columns:
        values = np.nan_to_num(column.numbers[rows], copy=False)
        sizes = np.abs(values)
        with np.errstate(all="ignore"):
            equal = np.abs(np.cumsum(values) - 2 * values) < 1e-3 * sizes
        equal[np.flatnonzero(sizes)[:3]] = False  # 1, 2, 3 is no sum.
        if equal.any():
            sums += equal & (sizes >= np.maximum.accumulate(sizes))
        numbers += sizes > 0
    return 2 * sums > numbers
