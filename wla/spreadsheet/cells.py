"""What the text of one cell means (a name, a gap or a date), and how a message shows it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

# Control characters, with a terminal's colour codes.
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff](?:(?<=\x1b)\\[[0-9;]*m)?")
_WHOLE = re.compile(r"(-?\d+)[.,]00?")
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
# Not "none" or "-": either may be a class. Among numbers they are gaps all the same.
_GAP = re.compile(r"|\?+|<?na>?|n\.a|#?n/a|nan|null|#(div/0|value|ref|num|null)!|#name\?")
_DASH = re.compile(r"[-\u2010-\u2015\u2212]+|\.")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([ t]{_CLOCK})?|{_CLOCK}"
)


def visible(text: str) -> str:
    """`text` without the characters that its author cannot see."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def as_cell(value: object) -> str:
    """A value from a workbook or a data frame, as a saved file would show it."""
    if not isinstance(value, float):
        return "" if value is None else visible(str(value)).strip()
    if value != value:
        return ""
    # The added zero keeps 1.234 from being taken for thousands.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(float(value)).removesuffix(".0"))


def fold(text: str) -> str:
    """What spellings of one value share, whatever their case, spacing or final full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if folded.endswith("0") and (whole := _WHOLE.fullmatch(folded)):
        return whole[1]
    return folded.removesuffix(".") or folded


def fold_name(name: str) -> str:
    """What spellings of one column name share: `Sample ID` is `sample_id`."""
    folded = _HYPHEN.sub("", fold(name)) if "-" in name[1:] else fold(name)
    return folded.replace(" ", "").replace("_", "")


def is_gap(folded: str) -> bool:
    return _GAP.fullmatch(folded) is not None


def is_gap_among_numbers(folded: str) -> bool:
    return is_gap(folded) or _DASH.fullmatch(folded) is not None


def is_date(folded: str) -> bool:
    return _DATE.fullmatch(folded) is not None


def quoted(text: str) -> str:
    """A user's text, cut to fit in a one-line message."""
    short = text if len(text) <= 60 else text[:57] + "..."
    return f"'{short}'" if short.isprintable() else repr(short)


def listed(things: Sequence[Any], most: int = 12, show: Callable[[Any], str] = quoted) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(show, things[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
