"""What the text of one cell means: a name, a gap, a date or a number."""

import math
import re
import unicodedata
from typing import NamedTuple

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff]")
# Not "none" or "-": either may be a class. Among numbers they are gaps all the same.
_GAP = re.compile(r"|\?+|<?na>?|n\.a|#?n/a|nan|null|#(div/0|value|ref|num|null)!|#name\?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([ t]{_CLOCK})?|{_CLOCK}"
)
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥₹]?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>e[-+]?\d+)?(?P<trailing>-?)"
    r" ?(?P<unit>(?:[%$€£¥₹°]|[^\W\d])(?:[^\W\d]|/){0,11}(?:(?<=m)[23])?)?"
)
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:{re.escape(mark)}(\d*))?"
    )
    for mark, group in ((".", ","), (",", r"\."))
}


class Quantity(NamedTuple):
    """A number as read with a decimal point and with a decimal comma: NaN where it cannot be."""

    point: float
    comma: float
    unit: str


def tidy(text: str) -> str:
    """`text` without what its author cannot see."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def fold(text: str) -> str:
    """What spellings of one value share, whatever their case, spacing or final full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if whole := re.fullmatch(r"(-?\d+)[.,]00?", folded):
        return whole[1]
    return folded.removesuffix(".") or folded


def fold_name(name: str) -> str:
    """What spellings of one column name share: `Sample ID` is `sample_id`."""
    return re.sub(r"[ _]|(?<=\w)-(?=\w)", "", fold(name))


def is_gap(folded: str) -> bool:
    return _GAP.fullmatch(folded) is not None


def is_date(folded: str) -> bool:
    return _DATE.fullmatch(folded) is not None


def quantity(text: str) -> Quantity | None:
    """The number in `text`, with its sign, grouping and unit written in any common way."""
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
        value = float(f"{sign}0{whole}.{digits[2] or 0}{parts['exponent'] or ''}")
        return value if math.isfinite(value) else math.nan

    point, comma = read("."), read(",")
    if math.isnan(point) and math.isnan(comma):
        return None
    return Quantity(point, comma, parts["currency"] or parts["unit"] or "")


def quoted(text: str) -> str:
    """A user's text, cut to fit in a one-line message."""
    short = text if len(text) <= 60 else text[:57] + "..."
    return f"'{short}'" if short.isprintable() else repr(short)


def listed(texts: list[str], most: int = 12) -> str:
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
