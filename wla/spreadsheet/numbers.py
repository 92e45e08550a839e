"""Numbers as people type them: 1,234.5 or 1.234,5, $3, 12 kg, (5) and <0.5."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wla.spreadsheet.cells import fold, is_gap_among_numbers
from wla.spreadsheet.sheet import Cells

_QUANTITY = re.compile(
    r"(?P<limit>(?:[<>]=?|[≤≥])?) ?(?P<sign>[-+]?) ?(?P<currency>[$€£¥₹]?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>e[-+]?\d+)?(?P<trailing>-?)"
    r" ?(?P<unit>(?:[%$€£¥₹°]|[^\W\d])(?:[^\W\d]|/){0,11}(?:(?<=m)[23])?)?"
)
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:{re.escape(mark)}(\d*))?"
    )
    for mark, group in ((".", ","), (",", r"\."))
}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_COMMON_GAPS = dict.fromkeys(["", "?", "NA", "N/A", "NULL"], "nan")


class Quantity(NamedTuple):
    """A number as read with a decimal point and with a decimal comma: NaN where it cannot be."""

    point: float
    comma: float
    unit: str
    limit: str  # The < of <0.5.


def quantity(text: str) -> Quantity | None:
    """The number in `text`, with its sign, grouping and unit written in any common way."""
    if text[:1].isalpha():  # The quick way out for words and identifiers.
        return None
    text = unicodedata.normalize("NFKC", text).lower()
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    parts = _QUANTITY.fullmatch(text)
    if parts is None:
        return None
    sign = "-" if "-" in (parts["sign"], parts["inner"], parts["trailing"]) else ""

    def read(mark: str) -> float:
        digits = _DIGITS[mark].fullmatch(parts["digits"])
        if digits is None:
            return math.nan
        whole = re.sub(r"\D", "", digits[1])
        if parts["exponent"] and whole != digits[1]:  # Nobody writes thousands marks with one.
            return math.nan
        value = float(f"{sign}0{whole}.{digits[2] or 0}{parts['exponent'] or ''}")
        if parts["limit"] in ("<", "<=", "≤") and value > 0:
            value /= 2  # The usual stand-in for a reading below the limit of detection.
        return value if math.isfinite(value) else math.nan

    point, comma = read("."), read(",")
    if math.isnan(point) and math.isnan(comma):
        return None
    return Quantity(point, comma, parts["currency"] or parts["unit"] or "", parts["limit"])


def all_numbers(cells: Iterable[str]) -> bool:
    """Whether there are numbers, and nothing else but gaps."""
    values = [cell for cell in cells if not is_gap_among_numbers(fold(cell))]
    return bool(values) and all(map(quantity, values))


def read_numbers(cells: Cells, decimal: str | None) -> tuple[np.ndarray, bool]:
    """A column's `readings`, and whether every cell is a bare number or a gap."""
    if isinstance(cells, np.ndarray):
        return np.array([cells, cells], float), True
    both = plain_readings(cells, decimal)
    return (readings(cells), False) if both is None else (both, True)


def readings(cells: Sequence[str]) -> np.ndarray:
    """Two rows: the `point` and the `comma` of each cell's quantity."""
    found = {cell: (quantity(cell) or (math.nan, math.nan))[:2] for cell in set(cells)}
    return np.array([found[cell] for cell in cells]).T


def plain_readings(cells: Sequence[str], decimal: str | None) -> np.ndarray | None:
    """`readings` in one call, if every cell is a bare number or a gap.

    Once one cell shows which mark is the decimal one, the other reading is left as NaN.
    """
    joined = "".join(cells)
    mark, name = (",", "comma") if "," in joined else (".", "point")
    if "_" in joined or (mark == "," and "." in joined):  # Python would read 1_0 as ten.
        return None
    digits = [cell.replace(",", ".") for cell in cells] if mark == "," else cells
    if not all(cells) or "?" in joined or "N" in joined:
        digits = list(map(_COMMON_GAPS.get, digits, digits))
    try:
        numbers = np.array(digits, float)
    except ValueError:
        return None
    if np.isinf(numbers).any():
        return None
    if mark not in joined:
        return np.array([numbers, numbers])
    settles = (mark in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)
    if decimal in (None, name) and any(settles):
        other = np.full(len(cells), np.nan)
    else:
        other = np.where([mark in cell for cell in cells], np.nan, numbers)
        doubtful = np.array([_THOUSANDS.fullmatch(cell) is not None for cell in cells])
        other[doubtful] = np.round(1000 * numbers[doubtful])
    return np.array([numbers, other] if mark == "." else [other, numbers])


def choose(both: np.ndarray, mark: str | None) -> np.ndarray:
    """The reading with the decimal `mark`, or the other where a cell has only that."""
    first, second = (both[1], both[0]) if mark == "comma" else (both[0], both[1])
    return np.where(np.isnan(first), second, first)
