"""The parts that messages are made of: users' text, lists, counts and other errors."""

from collections.abc import Callable, Sequence
from math import log10
from typing import Any


def escaped(text: str) -> str:
    """`text` with its control and direction characters spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def quoted(text: str) -> str:
    """A user's text, cut to fit in a one-line message."""
    return f"'{escaped(text if len(text) <= 60 else text[:57] + '...')}'"


def listed(things: Sequence[Any], most: int = 12, show: Callable[[Any], str] = quoted) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(show, things[:most])) + more


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows", however many digits the count has."""
    number = f"{count:,}" if count < 10**12 else f"about 10^{round(log10(count))}"
    return f"{number} {noun}{'' if count == 1 else 's'}"


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def described(error: BaseException) -> str:
    """Another library's error, as part of one of ours."""
    return one_line(f"{type(error).__name__}: {error}")
