"""Turn columns into coordinates, without labels.

Every choice here depends only on the multiset of a column's values: never on the order of the
rows, and never on which of them are labelled. The bound's validity rests on that.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from wla.errors import InputError, option
from wla.spreadsheet.cells import (
    counted,
    fold,
    is_date,
    is_gap,
    is_gap_among_numbers,
    listed,
    quoted,
)
from wla.spreadsheet.columns import Column
from wla.spreadsheet.numbers import quantity

MOST_CATEGORIES = 50
MOST_COORDINATES = 50_000_000
_FEW = 10  # This many distinct values can pass for categories.
_FAR = 1000  # A value this many times further out than the one before it drowns the rest.
_SERIAL_1970 = 25569  # Spreadsheets store a date as a count of days.
_DATED = re.compile(r"(?<![a-z])(date|datum|timestamp|when)(?![a-z])", re.IGNORECASE)
_UNNAMED = re.compile(r"|unnamed: ?\d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key|no|nr|(bar)?code)\.?|id[\W_].*|#|index|idx|level_0"
    r"|(.*[\W_])?(id|code|serial|sample|record|case|account|order|invoice)[\W_]?(num|number|#)"
    r"|(row|line|serial|record|case|sample|patient|subject)[\W_]?(id|num|number|names?|index)?)"
    r"|.*[a-z](Id|ID)"
)


@dataclass(frozen=True)
class Input:
    """What became of one column."""

    name: str
    treatment: str
    coordinates: np.ndarray  # (rows, 0) if it is left out.
    gaps: np.ndarray
    categories: np.ndarray | None = None  # Each row's, if the column can be read that way.
    identifier: bool = False
    changes: dict[str, str] = field(default_factory=dict)  # For warnings: what, and to which cells.

    @property
    def used(self) -> bool:
        return self.coordinates.shape[1] > 0


def prepare(column: Column, basis: np.ndarray, *, keep: bool = False, files: int = 1) -> Input:
    """Coordinates for every row of `column`, by rules and constants from the rows in `basis`.

    `keep` overrules the test for identifiers. Row numbers may start again in each of the `files`.
    """
    numbers = column.numbers if column.plain else _as_numbers(column, basis)
    if numbers is None:
        known, values = None, _as_categories(column.cells, basis)
        gaps = np.array([not value for value in values])
        distinct = set(compress(values, basis)) - {""}
        count = len(distinct)
    else:
        gaps = np.isnan(numbers)
        known = np.sort(numbers[basis & ~gaps])  # So that not even rounding depends on row order.
        count = len(np.unique(known))

    def left_out(reason: str, identifier: bool = False) -> Input:
        nothing = np.empty((len(gaps), 0))
        return Input(column.name, f"left out: {reason}", nothing, gaps, identifier=identifier)

    if _UNNAMED.fullmatch(column.name):
        return left_out("a column without a name is taken for an index")
    if count == 0:
        return left_out("it is empty")
    if count == 1 and not gaps[basis].any():
        return left_out("it is constant")
    if not keep:
        if known is None:
            dated = 2 * sum(map(is_date, distinct)) > count
        else:
            dated = count > 1 and bool(_DATED.search(column.name)) and known[0] > _SERIAL_1970
        if dated:
            return left_out("it holds dates or times")
        if count > 1 and _is_identifier(column.name, known, count, np.sum(basis & ~gaps), files):
            return left_out("it looks like an identifier or free text", identifier=True)
    if numbers is None or known is None:
        return _indicate(column, values, basis)
    if count == 1:  # One number and gaps: a tick box.
        return _indicate(column, ["" if gap else "ticked" for gap in gaps], basis)
    return _standardise(column, numbers, known)


def coordinates(inputs: Sequence[Input]) -> np.ndarray:
    """All inputs side by side. With none in use, every row is the same point."""
    blocks = [each.coordinates for each in inputs if each.used]
    if sum(block.size for block in blocks) > MOST_COORDINATES:
        raise InputError(
            f"the table has more than {MOST_COORDINATES:,} values as coordinates, which is the "
            f"limit; leave out some text columns with {option('ignore')}"
        )
    return np.hstack(blocks, dtype=float) if blocks else np.zeros((len(inputs[0].gaps), 1))


def changes_made(inputs: Sequence[Input]) -> list[str]:
    """One warning for each kind of change to the cells, however many columns it touches."""
    places: dict[str, list[str]] = {}
    for each in inputs:
        for change, cells in each.changes.items():
            places.setdefault(change, []).append(f"{quoted(each.name)} ({cells})")
    return [f"{change}: {listed(columns, 6, str)}." for change, columns in places.items()]


def names_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def _as_numbers(column: Column, basis: np.ndarray) -> np.ndarray | None:
    """Measurements with a few stray words are numbers; 2, 4 and "more" are categories."""
    is_number = ~np.isnan(column.numbers)
    if not is_number[basis].any():
        return None
    found = {cell: q for cell in set(compress(column.cells, is_number)) if (q := quantity(cell))}
    units = Counter(found[cell].unit for cell in compress(column.cells, basis & is_number))
    usual = {"", *(unit for unit, count in units.items() if 2 * count > units.total())}
    is_number &= np.array([cell in found and found[cell].unit in usual for cell in column.cells])
    limits = is_number & np.array(
        [cell in found and found[cell].limit != "" for cell in column.cells]
    )

    others = compress(column.cells, basis & ~is_number)
    words = sum(n for cell, n in Counter(others).items() if not is_gap_among_numbers(fold(cell)))
    exact = column.numbers[basis & is_number & ~limits]
    varied = len(np.unique(exact)) > min(_FEW, (len(exact) + words) / 2)
    if varied and (len(exact) > 2 or not limits[basis].any()):
        numeric = np.sum(basis & is_number) > words
    else:  # Here <18 and >65 are bands, not measurements.
        numeric = len(exact) > 9 * (words + np.sum(basis & limits))
    return np.where(is_number, column.numbers, np.nan) if numeric else None


def _as_categories(cells: list[str], basis: np.ndarray) -> list[str]:
    """Each cell's category, which is "" for a gap."""
    folded = {cell: "" if is_gap(key := fold(cell)) else key for cell in set(cells)}
    if len({folded[cell] for cell in compress(cells, basis)} - {""}) == 1:
        # AA, Aa and aa: if spelling is all that differs, it is what the column records.
        return [folded[cell] and cell for cell in cells]
    return [folded[cell] for cell in cells]


def _is_identifier(
    name: str, numbers: np.ndarray | None, distinct: int, cells: int, files: int
) -> bool:
    named = names_identifier(name) and 2 * distinct >= cells
    if numbers is None:
        return named or distinct == cells > 2 or distinct > max(_FEW, 0.8 * cells)
    if (numbers != np.round(numbers)).any() or np.abs(numbers).max() > 1e30:
        return False
    if named:
        return True
    values, copies = np.unique(numbers, return_counts=True)
    if copies.max() > files or (np.diff(copies) > 0).any():
        return False
    # Measurements this crowded would repeat (the birthday problem); serial numbers do not.
    span = values[-1] - values[0] + 1
    return bool(span == len(values) > 3 or len(values) ** 2 > 12 * span)


def _standardise(column: Column, numbers: np.ndarray, known: np.ndarray) -> Input:
    gaps = np.isnan(numbers)
    changes = _filled(column, gaps)
    treatment = "numbers, standardised"
    distinct = np.unique(known)
    graded = len(distinct) <= _FEW and not (distinct % 1 > 0).any()
    codes = np.unique(numbers, return_inverse=True)[1] if graded else None

    low, high = _ordinary_range(distinct)
    if far := distinct[(distinct < low) | (distinct > high)].tolist():
        values = listed(far, 3, "{:g}".format)
        treatment += f"; extreme values ({values}) moved in to between {low:g} and {high:g}"
        changes["Moved in extreme values, which would drown the rest of their column"] = values
        numbers, known = np.clip(numbers, low, high), np.clip(known, low, high)
    size = np.abs(known).max()  # Divided out first, so that squares cannot overflow.
    known = known / size
    median = np.median(known)
    with np.errstate(over="ignore"):  # Rows outside the basis may lie anywhere.
        scaled = (np.where(gaps, median, numbers / size) - known.mean()) / known.std()
    if gaps.any():
        missing = counted(int(gaps.sum()), "missing cell")
        treatment += f"; {missing} filled with the median, {median * size:g}"
    if not column.plain:
        cells = {gap: sorted(set(compress(column.cells, gaps == gap))) for gap in (True, False)}
        if strays := [cell for cell in cells[True] if not is_gap(fold(cell))]:
            treatment += f" (not numbers, so counted as missing: {listed(strays, 3)})"
        if limits := [cell for cell in cells[False] if cell[0] in "<>≤≥"]:
            changes["Read <x as half of x, and >x as x"] = listed(limits, 3)
    scaled = np.clip(scaled, -1e6, 1e6)[:, None]
    return Input(column.name, treatment, scaled, gaps, codes, changes=changes)


def _ordinary_range(distinct: np.ndarray) -> tuple[float, float]:
    """A range that holds all values but those far beyond the others, such as one 1e300."""
    values = distinct / 4  # So that no difference overflows.
    centre = values[(len(values) - 1) // 2]
    outer = np.sort(np.abs(values - centre))[max(1, (len(values) - 1) // 2) :]
    jumps = np.flatnonzero((outer[1:] / _FAR > outer[:-1]) & (outer[:-1] > 0))
    if not len(jumps):
        return -np.inf, np.inf
    reach = 2 * outer[jumps[0]]
    return 4 * float(centre - reach), 4 * float(centre + reach)


def _indicate(column: Column, values: list[str], basis: np.ndarray) -> Input:
    """One 0/1 coordinate a category: two rows that differ are then as far apart, squared, as two
    standardised numbers are on average."""
    code = {value: k for k, value in enumerate(sorted(set(values)))}
    codes = np.array([code[value] for value in values])
    gaps = codes == code.get("")
    counts = np.bincount(codes[basis])
    seen = np.count_nonzero(counts)
    common = np.argsort(-counts, kind="stable")[: min(seen, MOST_CATEGORIES)]

    changes = _filled(column, gaps)
    treatment = f"text, as {seen} categories"
    if seen > MOST_CATEGORIES:
        treatment += f", of which all but the commonest {MOST_CATEGORIES} are pooled"
        changes["Pooled the rarer categories"] = f"{seen - MOST_CATEGORIES} of {seen}"
    if gaps.any():
        missing = counted(int(gaps.sum()), "missing cell")
        treatment += f"; {missing} filled with a category of their own"
    spellings = sorted(set(compress(zip(values, column.cells, strict=True), ~gaps)))
    copies = Counter(value for value, _ in spellings)
    if merged := [cell for value, cell in spellings if copies[value] > 1]:
        changes["Merged spellings of one category"] = listed(merged, 4)
    return Input(column.name, treatment, codes[:, None] == common, gaps, codes, changes=changes)


def _filled(column: Column, gaps: np.ndarray) -> dict[str, str]:
    if not gaps.any():
        return {}
    typed = isinstance(column.content, np.ndarray)
    marks = [] if typed else sorted(set(compress(column.cells, gaps)) - {""})
    written = f", written {listed(marks, 3)}" if marks else ""
    return {"Filled in missing cells": f"{gaps.sum():,}{written}"}
