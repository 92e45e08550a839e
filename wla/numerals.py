"""One way to write numbers. Counts have thousands marks, and a bound is never rounded inwards."""

import math
import re
from decimal import Decimal
from fractions import Fraction

_PERCENTAGE = re.compile(r"\s*(\d{1,3}(?:[.,]\d{1,9})?)\s*%\s*")


def percent(fraction: float | Fraction) -> str:
    """A fraction that the user chose, as it was typed."""
    return _percent(Decimal(repr(float(fraction))))


def confidence(delta: float) -> str:
    return _percent(1 - Decimal(repr(delta)))


def rounded_up(rate: float | Fraction) -> str:
    return f"{math.ceil(1000 * rate) / 10:g}%"


def rounded_down(rate: float | Fraction) -> str:
    return f"{math.floor(1000 * rate) / 10:g}%"


def read_percentage(text: object) -> Fraction | None:
    """The fraction that a text such as "5%" stands for, if it is one."""
    found = _PERCENTAGE.fullmatch(text) if isinstance(text, str) else None
    return found and Fraction(found[1].replace(",", ".")) / 100


def _percent(fraction: Decimal) -> str:
    return f"{(100 * fraction).normalize():f}%"
