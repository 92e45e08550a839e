"""What a column is. Only the multiset of its cells counts: never their order, nor any label."""

import re
from collections import Counter
from enum import Enum

import numpy as np
import pyarrow.compute as pc

from wla.spreadsheet.cells import fold, is_gap_among_numbers
from wla.spreadsheet.column import Column
from wla.spreadsheet.content import Content, matching

FEW = 10  # This many distinct values can pass for categories.
_UNNAMED = re.compile(r"|unnamed: ?\d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key|no|nr|(bar)?code)\.?|id[\W_].*|#|index|idx|level_0"
    r"|(.*[\W_])?(id|code|serial|sample|record|case|account|order|invoice)[\W_]?(num|number|#)"
    r"|(row|line|serial|record|case|sample|patient|subject)[\W_]?(id|num|number|names?|index)?)"
    r"|.*[a-z](Id|ID)"
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}"  # About one word.


class Kind(Enum):
    NUMBERS = "numbers"
    CATEGORIES = "categories"
    WORDS = "words"
    DATES = "dates"
    IDENTIFIER = "identifier"
    RUNNING = "running number"
    CONSTANT = "constant"
    EMPTY = "empty"
    UNNAMED = "unnamed"


def kind_of(column: Column, keep: bool = False) -> Kind:
    """With `keep`, no column is taken for dates, identifiers or running numbers."""
    if _UNNAMED.fullmatch(column.name):
        return Kind.UNNAMED
    numbers = _measurements(column)
    gaps = column.gaps if numbers is None else np.isnan(numbers)
    values = column.distinct(~gaps) if numbers is None else np.unique(numbers[~gaps])
    if len(values) <= 1:  # One value and gaps make a tick box.
        return Kind.EMPTY if gaps.all() else Kind.CATEGORIES if gaps.any() else Kind.CONSTANT
    if column.dated and not keep:
        return Kind.DATES
    cells = int(np.sum(~gaps))
    named = names_identifier(column.name) and 2 * len(values) >= cells
    if numbers is not None:
        if keep or (values % 1 != 0).any() or np.abs(values).max() > 1e30:
            return Kind.NUMBERS
        if _is_running(numbers[~gaps], column.files):
            return Kind.RUNNING
        return Kind.IDENTIFIER if named else Kind.NUMBERS
    unique = named or len(values) == cells > 2 or len(values) > max(FEW, 0.8 * cells)
    varied = unique or len(values) > max(FEW, min(50, cells / 2))
    if varied and (keep or not named) and not column.dated and _are_sentences(values, keep):
        return Kind.WORDS
    return Kind.IDENTIFIER if unique and not keep else Kind.CATEGORIES


def names_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def usual_unit(column: Column) -> str:
    """The unit or currency that most of the numbers have, if any."""
    known = ~np.isnan(column.numbers)
    units = Counter(column.units[known & (column.units != "")].tolist())
    return next((unit for unit, count in units.items() if 2 * count > known.sum()), "")


def in_unit(column: Column, unit: str) -> np.ndarray:
    """The column's numbers, with NaN for those that are written in another unit."""
    return np.where((column.units == "") | (column.units == unit), column.numbers, np.nan)


def _measurements(column: Column) -> np.ndarray | None:
    """Measurements with a few stray words are numbers; 2, 4 and "more" are categories."""
    if np.isnan(column.numbers).all() or _are_codes(column) or _are_choices(column):
        return None
    numbers = in_unit(column, usual_unit(column))
    known = ~np.isnan(numbers)
    limits, others = known & column.limits, ~known & ~column.gaps
    if not (limits | others).any():
        return numbers
    words = np.sum(column.each(lambda cell: not is_gap_among_numbers(fold(cell)), others))
    exact = numbers[known & ~limits]
    varied = len(np.unique(exact)) > min(FEW, (len(exact) + words) / 2)
    if varied and (len(exact) > 2 or not limits.any()):
        return numbers if known.sum() > words else None
    # Here <18 and >65 are bands, not measurements.
    return numbers if len(exact) > 9 * (words + limits.sum()) else None


def _are_codes(column: Column) -> bool:
    """Whole numbers with more digits than a float holds."""
    long = np.abs(column.numbers) > 2**53
    return bool(2 * long.sum() > np.sum(~column.gaps) and matching(column.text, r"\d+")[long].all())


def _are_choices(column: Column) -> bool:
    """Answers to a multiple choice: in `1,3`, the 3 is an answer that also occurs by itself."""
    with_point = ~np.isnan(column.both[0])  # No such answer is a number with a decimal point.
    if (with_point | column.gaps).all() or np.nanmax(column.numbers) >= 100:
        return False
    cells = column.distinct(~column.gaps)
    if len(cells) > 1000 or not matching(cells, r"[1-9]\d?(, ?[1-9]\d?)*").all():
        return False
    answers = [list(map(int, cell.split(","))) for cell in cells.to_pylist()]
    if any(len(answer) > 2 for answer in answers):
        return True
    first, later = {answer[0] for answer in answers}, {n for each in answers for n in each[1:]}
    rising = all(answer == sorted(set(answer)) for answer in answers)
    fractions = later == {5} or column.reading.decimal == "comma"  # Such as 1,5 and 2,5.
    return rising and not fractions and 2 * len(later & first) > len(later)


def _are_sentences(cells: Content, keep: bool) -> bool:
    """Names, titles and addresses have few words, and most of those have capitals."""

    def mean(pattern: str) -> float:
        return pc.mean(pc.count_substring_regex(sample, pattern)).as_py()

    # Sorted first, so that the order of the rows has no say.
    sample = cells if len(cells) < 2000 else cells.sort()[:: len(cells) // 1000]
    words, small = mean(rf"\s\pL|{_UNSPACED}") + 1, mean(rf"\s[\p{{Ll}}\p{{Lo}}]|{_UNSPACED}")
    return words > 1.5 if keep else words >= 6 or (words >= 3 and 2 * small >= words)


def _is_running(numbers: np.ndarray, files: int) -> bool:
    values, copies = np.unique(numbers, return_counts=True)
    if copies.max() > files or (np.diff(copies) > 0).any():
        return False
    # Measurements this crowded would repeat (the birthday problem); serial numbers do not.
    span = values[-1] - values[0] + 1
    return bool(span == len(values) > 3 or len(values) ** 2 > 12 * span)
