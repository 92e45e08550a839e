"""Numbers as people type them: 1,234.5 or 1.234,5, $3, 12 kg, (5) and <0.5."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wla.spreadsheet.cells import fold, is_gap_among_numbers, visible
from wla.spreadsheet.content import TEXT, Content, filled, is_text, matching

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
_THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_BARE = r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?"
# Every quantity has this outline, and few other cells do.
_OUTLINE = r"[^\pL\pN]*\pN[\pN.,'\x{2019}\pZ]*(e[-+]?\d+)?\D{0,16}[23]?\)?|.*\x1b.*"
_COMMON_GAPS = pa.array(["", "?", "NA", "N/A", "NULL", "NaN", "nan"], TEXT)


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
    text = unicodedata.normalize("NFKC", visible(text)).lower()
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
    values = (quantity(cell) for cell in cells if not is_gap_among_numbers(fold(cell)))
    return bool(next(values, None)) and all(values)


def read_numbers(content: Content) -> tuple[np.ndarray, bool]:
    """Two rows, of each cell's `point` and `comma`, and whether all are bare numbers or gaps."""
    if not is_text(content):
        numbers = np.asarray(content, float)
        finite = ~np.isinf(numbers)
        return np.tile(np.where(finite, numbers, np.nan), (2, 1)), bool(finite.all())
    if (both := _bare_numbers(content)) is not None:
        return both, True
    # No number begins with a letter, and comparing is much quicker than matching.
    lettered = pc.and_(pc.greater_equal(content, "A"), pc.less(content, "{"))
    rows = np.flatnonzero(~np.asarray(lettered) & filled(content))
    both = np.full((2, len(content)), np.nan)
    both[:, rows] = _mixed_numbers(content.take(rows))
    return both, False


def _mixed_numbers(text: Content) -> np.ndarray:
    """Both readings: of the bare numbers at once, and of the others once for each spelling."""
    both, bare = np.full((2, len(text)), np.nan), matching(text, _BARE)
    if (quick := _bare_numbers(text.filter(bare))) is None:
        bare[:] = False
    else:
        both[:, bare] = quick
    if (others := ~bare & matching(text, _OUTLINE)).any():
        coded = text.filter(others).dictionary_encode()
        found = [(quantity(cell) or (np.nan, np.nan))[:2] for cell in coded.dictionary.to_pylist()]
        both[:, others] = np.array(found)[coded.indices.to_numpy()].T
    return both


def _bare_numbers(text: Content) -> np.ndarray | None:
    """Both readings in a few calls, if every cell is a gap or a bare number with the same mark."""
    digits = pc.if_else(pc.is_in(text, _COMMON_GAPS), None, text)
    head = digits.drop_null()[:20].to_pylist()
    if any(cell[0].isalpha() for cell in head):
        return None  # A cast is slow to fail.
    mark = "," if any("," in cell for cell in head) else "."
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        digits = pc.replace_substring(digits, ",", ".")
    try:
        numbers = np.asarray(digits.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if np.isinf(numbers).any():
        return None
    # With the other mark as the decimal one, 1.234 is a whole number and 1.23 is none.
    places = pc.find_substring(text, mark).to_numpy()
    other = np.where(places < 0, numbers, np.nan)
    three = (
        (places > 0) & (places == pc.binary_length(text).to_numpy() - 4) & (np.abs(numbers) >= 1)
    )
    if three.any():
        three[three] = matching(text.filter(three), _THOUSANDS)
        other[three] = np.round(1000 * numbers[three])
    return np.array([numbers, other] if mark == "." else [other, numbers])


def choose(both: np.ndarray, mark: str | None) -> np.ndarray:
    """The reading with the decimal `mark`, or the other where a cell has only that."""
    first, second = (both[1], both[0]) if mark == "comma" else (both[0], both[1])
    return np.where(np.isnan(first), second, first)
