"""Turn columns into coordinates, without labels.

Every choice here depends only on the multiset of a column's values: never on the order of the
rows, and never on which of them are labelled. The bound's validity rests on that.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wla.errors import InputError
from wla.spreadsheet.cells import counted, is_date, listed
from wla.spreadsheet.columns import Column

MOST_CATEGORIES = 50
MOST_COORDINATES = 50_000_000
_FEW = 10  # This many distinct values can pass for categories.
_SERIAL_1970 = 25569  # Spreadsheets store a date as a count of days.
_DATED = re.compile(r"(?<![a-z])(date|datum|timestamp|when)(?![a-z])", re.IGNORECASE)
_UNNAMED = re.compile(r"|unnamed: ?\d+(\.\d+)?|\.\.\.\d+", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key|no|nr)\.?|id[\W_].*|#|index|idx|level_0|(row|line|serial|record"
    r"|case|sample|patient|subject)[\W_]?(id|num|number|names?|index)?)|.*[a-z](Id|ID)"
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

    @property
    def used(self) -> bool:
        return self.coordinates.shape[1] > 0


def prepare(column: Column, basis: np.ndarray, *, keep: bool = False, files: int = 1) -> Input:
    """Encode every row of `column`, by rules and constants taken from the rows in `basis`.

    `keep` overrules the test for identifiers. Row numbers may start again in each of the `files`.
    """
    gaps = column.codes == 0 if column.values[0] == "" else np.zeros(len(basis), bool)
    present = basis & ~gaps
    values = [column.values[code] for code in np.unique(column.codes[present])]
    numbers = np.sort(column.numbers[present & ~np.isnan(column.numbers)])
    numeric = _is_numeric(numbers, int(present.sum()))

    def left_out(reason: str, identifier: bool = False) -> Input:
        nothing = np.empty((len(gaps), 0))
        return Input(column.name, f"left out: {reason}", nothing, gaps, identifier=identifier)

    if _UNNAMED.fullmatch(column.name):
        return left_out("a column without a name is taken for an index")
    if not values:
        return left_out("it is empty")
    if numeric and numbers[0] == numbers[-1]:
        numeric, values = False, values[:1]  # With gaps, it is a tick box.
    if len(values) == 1 and not gaps[basis].any():
        return left_out("it is constant")
    if not keep:
        serial = numeric and _DATED.search(column.name) and numbers[0] > _SERIAL_1970
        if serial or 2 * sum(map(is_date, values)) > len(values):
            return left_out("it holds dates or times")
        if _is_identifier(column.name, numbers if numeric else None, values, present, files):
            return left_out("it looks like an identifier or free text", identifier=True)
    return _standardise(column, numbers, gaps) if numeric else _indicate(column, basis, gaps)


def coordinates(inputs: Sequence[Input]) -> np.ndarray:
    """All inputs side by side. With none in use, every row is the same point."""
    blocks = [each.coordinates for each in inputs if each.used]
    if sum(block.size for block in blocks) > MOST_COORDINATES:
        raise InputError(
            f"the encoded table has more than {MOST_COORDINATES:,} values, which is the limit; "
            "leave out some text columns with --ignore"
        )
    return np.hstack(blocks, dtype=float) if blocks else np.zeros((len(inputs[0].gaps), 1))


def names_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def _is_numeric(numbers: np.ndarray, cells: int) -> bool:
    """Measurements with a few stray words are numbers; 2, 4 and "more" are categories."""
    varied = len(np.unique(numbers)) > min(_FEW, cells / 2)
    return len(numbers) > cells * (0.5 if varied else 0.9)


def _is_identifier(
    name: str, numbers: np.ndarray | None, values: list[str], present: np.ndarray, files: int
) -> bool:
    cells = int(present.sum())
    named = names_identifier(name) and 2 * len(values) >= cells
    if numbers is None:
        return named or len(values) == cells > 2 or len(values) > max(_FEW, 0.8 * cells)
    if (numbers != np.round(numbers)).any() or np.abs(numbers).max() > 1e30:
        return False
    if named:
        return True
    distinct, copies = np.unique(numbers, return_counts=True)
    if copies.max() > files or (np.diff(copies) > 0).any():
        return False
    # Measurements this crowded would repeat (the birthday problem); serial numbers do not.
    span = distinct[-1] - distinct[0] + 1
    return bool(span == len(distinct) > 3 or len(distinct) ** 2 > 12 * span)


def _standardise(column: Column, known: np.ndarray, blank: np.ndarray) -> Input:
    gaps = np.isnan(column.numbers)
    size = np.abs(known).max()  # Divided out first, so that squares cannot overflow.
    known = known / size  # Sorted, so that not even rounding depends on the order of the rows.
    median = np.median(known)
    scaled = (np.where(gaps, median, column.numbers / size) - known.mean()) / known.std()
    treatment = "numbers, standardised"
    if gaps.any():
        missing = counted(int(gaps.sum()), "missing cell")
        treatment += f"; {missing} filled with the median, {median * size:g}"
    if strays := sorted({column.cells[i] for i in np.flatnonzero(gaps & ~blank)}):
        treatment += f" (not numbers, so counted as missing: {listed(strays, 3)})"
    distinct, codes = np.unique(column.numbers, return_inverse=True)
    graded = len(distinct) <= _FEW and not (distinct % 1 > 0).any()
    return Input(column.name, treatment, scaled[:, None], gaps, codes if graded else None)


def _indicate(column: Column, basis: np.ndarray, gaps: np.ndarray) -> Input:
    """One 0/1 coordinate a category: two rows that differ are then as far apart, squared, as two
    standardised numbers are on average."""
    counts = np.bincount(column.codes[basis])
    seen = np.count_nonzero(counts)
    common = np.argsort(-counts, kind="stable")[: min(seen, MOST_CATEGORIES)]
    treatment = f"text, as {seen} categories"
    if seen > MOST_CATEGORIES:
        treatment += f", of which all but the commonest {MOST_CATEGORIES} are pooled"
    if gaps.any():
        missing = counted(int(gaps.sum()), "missing cell")
        treatment += f"; {missing} filled with a category of their own"
    return Input(column.name, treatment, column.codes[:, None] == common, gaps, column.codes)
