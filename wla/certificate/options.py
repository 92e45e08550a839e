"""The options of `certify`, checked once."""

import math
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

from wla.bound import as_filter
from wla.classifiers import NEAREST, by_name
from wla.errors import InputError, check_choice, check_count, check_flag, check_fraction, option
from wla.filters import Auto, Filter, Holdout, Progressive
from wla.numerals import read_percentage, read_target
from wla.phrases import one_line
from wla.spreadsheet import Reading
from wla.spreadsheet.reading import Name
from wla.stats.rank import TIES
from wla.transductive.design import tested_share

_AFTER_THE_WALK = "the labels decide which rows a target keeps, and no other bound allows for that"
_CLASHES = {
    ("audit", "predictions"): "the first is for a model that never saw these labels, and the "
    "second for one that may have",
    ("audit", "classifier"): "an audit trains no classifier",
    ("audit", "filter"): "an audit has one exact bound, and no filter to choose",
    ("true_error", "predictions"): "your model may have seen the labelled rows; if it has not, use "
    "{audit}, or else count its errors on rows that it has not seen and call wla.holdout_bound",
    ("target", "predictions"): "your model may have seen the labelled rows; if it has not, use "
    "{audit}",
    ("target", "review"): "a target finds the number of rows to review by itself",
    ("target", "positive"): _AFTER_THE_WALK,
    ("target", "by"): _AFTER_THE_WALK,
    ("group", "target"): "no bound for a target is known on groups",
    ("group", "review"): "no bound for a review is known on groups",
}
_BEYOND_OTHER_FILTERS = ("positive", "review", "target", "group", "by", "drawn")


@dataclass(frozen=True, eq=False)
class Options(Reading):
    """Each is a flag of `wla certify`. docs/certify.md explains them."""

    label: Name
    classifier: Any = None  # None is the default, which `classifier_name` settles.
    positive: Any = None
    review: int | str | None = None
    target: float | str | None = None
    predictions: Name | None = None
    audit: Name | None = None
    confidence: Name | None = None
    group: Name | None = None
    by: Name | None = None
    true_error: bool = False
    drawn: Any = None
    assume_random: bool = False
    delta: float = 0.1
    ties: str = "none"
    filter: str | Filter = "auto"
    working: Any = None
    classes: Any = ()
    ignore: Any = ()
    keep: Any = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "delta", check_fraction(option("delta"), self.delta))
        check_choice(option("ties"), self.ties, TIES)
        if self.seed is not None:
            check_count(option("seed"), self.seed, least=0)
        check_flag(option("true_error"), self.true_error)
        check_flag(option("assume_random"), self.assume_random)
        if self.target is not None:
            read_target(self.target)
        self._check_together()
        if isinstance(self.classifier, str):
            by_name(self.classifier)  # A mistyped name shows before the table is read.

    def _check_together(self) -> None:
        clashes = {pair: why.format(audit=option("audit")) for pair, why in _CLASHES.items()}
        if not self.is_progressive:
            only = "only the filters auto and progressive serve it"
            clashes |= {("filter", name): only for name in _BEYOND_OTHER_FILTERS}
        if self.confidence is None:
            clashes["audit", "review"] = f"name a column to sort by, with {option('confidence')}"
        for (one, other), reason in clashes.items():
            if one in self.given and other in self.given:
                raise InputError(f"{option(one)} cannot be used with {option(other)}: {reason}")
        if self.confidence is not None and not self.is_audit:
            raise InputError(
                f"{option('confidence')} cannot be used without {option('audit')}: a classifier "
                "has a confidence of its own"
            )

    @cached_property
    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, _plain(getattr(self, each.name))) for each in fields(self))
        return {
            each.name: value
            for each, value in values
            if type(value) is not type(default := _plain(each.default)) or value != default
        }

    @property
    def is_audit(self) -> bool:
        return self.audit is not None

    @property
    def is_progressive(self) -> bool:
        return isinstance(as_filter(self.filter), Auto | Progressive)

    @property
    def _classifier(self) -> Any:
        """The filters that search over guesses were made for 1-NN, and would refit any other."""
        if self.classifier is not None:
            return self.classifier
        fits_few = self.is_progressive or isinstance(as_filter(self.filter), Holdout)
        return "auto" if fits_few else NEAREST

    @property
    def classifier_name(self) -> str:
        if isinstance(self._classifier, str):
            return self._classifier
        text = one_line(repr(self._classifier))
        return type(self._classifier).__name__ if re.search(r"[/\\]", text) else text  # No folders.

    @cached_property
    def estimator(self) -> Any:
        """As `worst_likely_bound` takes it."""
        return by_name(self._classifier) if isinstance(self._classifier, str) else self._classifier

    def filter_for(self, t: int) -> Filter:
        """The filter for t labelled rows."""
        if self.filter == "holdout":
            return Holdout(tested_share(t))
        # `auto` would refit a classifier thousands of times for one or two working rows.
        if self.filter == "auto" and self.classifier_name != NEAREST:
            return Progressive()
        return as_filter(self.filter)

    @property
    def reading(self) -> Reading:
        """Those alone, since a model keeps them, and must not keep the user's tables."""
        return Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})

    @property
    def target_share(self) -> Fraction | None:
        return None if self.target is None else read_target(self.target)

    def review_count(self, w: int) -> int | None:
        """How many of the w working rows to review. A percentage is rounded up."""
        if (review := self.review) is None:
            return None
        if (share := read_percentage(review)) is not None:
            count = math.ceil(share * w)
        elif isinstance(review, str | Integral) and re.fullmatch(r"\s*\d{1,18}\s*", str(review)):
            count = int(review)
        else:
            raise InputError(
                f"{option('review')} must be a number of rows such as 20, or a percentage such as "
                f"'30%', not {review!r}"
            )
        if count > w:
            raise InputError(f"{option('review', review)} is more than the {w:,} unlabelled rows")
        return count

    def repetition(self, data: Any, seed: int) -> str:
        """The command that gives the same answer in the files' folder, or else the Python call."""
        given = {"data": _plain(data), "label": self.label, **self.given, "seed": seed}
        for name in "data", "working", "drawn":
            if isinstance(given.get(name), str):
                given[name] = Path(given[name]).name
        # Objects such as frames and estimators stand as the name of their argument.
        if objects := {name for name, value in given.items() if not _can_be_typed(value)}:
            first, *rest = ((n, n if n in objects else repr(value)) for n, value in given.items())
            return f"wla.certify({', '.join([first[1], *map('='.join, rest)])})"
        return command(given.pop("data"), given)


def command(path: str, options: dict[str, Any]) -> str:
    """As it would be typed in a shell."""
    flags = (word for name, value in options.items() for word in _flag(name, value))
    return shlex.join(["wla", "certify", re.sub(r"^-.", r"./\g<0>", path), *flags])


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
    if name in ("header", "true_error", "assume_random"):
        yield flag if value else f"--no-{name}"
        return
    for text in map(str, value if isinstance(value, list) else [value]):
        yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]
