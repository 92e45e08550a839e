"""The options of `certify`: which go together, and how to give them again."""

import math
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

from wla.errors import InputError, option

# Each pair that is refused, and why.
_CLASHES = {
    ("audit", "predictions"): "the first is for a model that never saw these labels, and the "
    "second for one that may have",
    ("audit", "classifier"): "an audit trains no classifier",
    ("audit", "filter"): "an audit has one exact bound, and no filter to choose",
    ("audit", "review"): "an audited model's predictions come with no confidence to sort them by",
    ("true_error", "predictions"): "your model may have seen the labelled rows; if it has not, use "
    "{audit}, or else count its errors on rows that it has not seen and call wla.holdout_bound",
}
_SHARE = re.compile(r"\s*(\d{1,3}(?:\.\d{1,9})?)\s*%\s*")
_COUNT = re.compile(r"\s*\d{1,18}\s*")


def chosen(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The options that differ from their defaults."""
    return {
        name: value
        for name, value in options.items()
        if not (isinstance(value, list | tuple) and not value)
        and not (
            name in defaults and type(value) is type(defaults[name]) and value == defaults[name]
        )
    }


def check_together(options: Mapping[str, Any]) -> None:
    for (one, other), reason in _CLASHES.items():
        if one in options and other in options:
            why = reason.format(audit=option("audit"))
            raise InputError(f"{option(one)} cannot be used with {option(other)}: {why}")


def review_count(review: Any, w: int) -> int:
    """How many of the w working rows to review, from a count or a percentage, rounded up."""
    if isinstance(review, str) and (share := _SHARE.fullmatch(review)):
        count = math.ceil(Fraction(share[1]) * w / 100)
    elif isinstance(review, str | Integral) and _COUNT.fullmatch(str(review)):
        count = int(review)
    else:
        raise InputError(
            f"{option('review')} must be a number of rows such as 20, or a percentage such as "
            f"'30%', not {review!r}"
        )
    if count > w:
        raise InputError(f"{option('review', review)} is more than the {w:,} unlabelled rows")
    return count


def repetition(data: Any, options: Mapping[str, Any]) -> str:
    """The command that gives the same answer, or the Python call if no command can."""
    given = {name: _plain(value) for name, value in {"data": data, **options}.items()}
    # Objects such as frames and estimators stand as the name of their argument.
    objects = {name for name, value in given.items() if not _can_be_typed(value)}
    if objects:
        first, *rest = ((n, n if n in objects else repr(value)) for n, value in given.items())
        return f"wla.certify({', '.join([first[1], *map('='.join, rest)])})"
    path = given.pop("data")
    flags = (word for name, value in given.items() for word in _flag(name, value))
    return shlex.join(["wla", "certify", f"./{path}" if path.startswith("-") else path, *flags])


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return [*map(_plain, value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if getattr(value, "shape", None) == () else value  # NumPy's scalars.


def _can_be_typed(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_can_be_typed, value))
    return isinstance(value, str | int | float)


def _flag(name: str, value: Any) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if name in ("header", "true_error"):
        yield flag if value else f"--no-{name}"
        return
    for text in map(str, value if isinstance(value, list) else [value]):
        yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]
