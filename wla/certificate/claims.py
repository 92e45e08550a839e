"""What is claimed of the working rows: a bound on errors, and perhaps on one class's mistakes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from wla.auditing import audit
from wla.bound import Bound, bounds_for
from wla.filters import Filter
from wla.transductive.counts import Count, FalseAlarms, Missed
from wla.transductive.problem import Problem


class Evidence(Protocol):
    def bounds(self, deltas: Sequence[float], count: Count) -> list[Bound]:
        """Every call makes the same random choices, so all speak of the same predictions."""


@dataclass(frozen=True)
class Training:
    """The labelled rows both train a classifier and test it."""

    problem: Problem
    filter: str | Filter
    ties: str
    review: int | None
    rng: np.random.Generator

    def bounds(self, deltas: Sequence[float], count: Count) -> list[Bound]:
        return bounds_for(
            self.problem, self.filter, deltas,
            ties=self.ties, rng=deepcopy(self.rng), count=count, review=self.review,
        )  # fmt: skip


@dataclass(frozen=True)
class Checking:
    """The labelled rows test a model that never saw them."""

    labels: np.ndarray
    checked: np.ndarray  # The model's predictions for the labelled rows.
    rest: np.ndarray
    ties: str
    rng: np.random.Generator

    def bounds(self, deltas: Sequence[float], count: Count) -> list[Bound]:
        rows = self.labels, self.checked, self.rest
        return [
            audit(*rows, delta=delta, ties=self.ties, count=count, rng=deepcopy(self.rng))
            for delta in deltas
        ]


@dataclass(frozen=True)
class OneClass:
    """Upper bounds on two counts, and the lower bounds on two shares that follow from them."""

    name: str
    predicted: int  # How many rows are predicted to be of this class.
    missed: int
    false_alarms: int

    @property
    def precision(self) -> Fraction | None:
        found = self.predicted - self.false_alarms
        return Fraction(found, self.predicted) if self.predicted else None

    @property
    def recall(self) -> Fraction | None:
        found = self.predicted - self.false_alarms
        return Fraction(found, found + self.missed) if found else None


@dataclass(frozen=True)
class Claims:
    """Statements that all hold with probability at least 1 - delta. None covers a review row."""

    delta: float
    bounds: tuple[Bound, ...]  # On errors; then, for one class, on missed rows and false alarms.
    positive: str | None

    @property
    def bound(self) -> Bound:
        return self.bounds[0]

    @property
    def reviewed(self) -> np.ndarray:
        """Whether each of the bound's predictions is set aside for review."""
        aside = np.empty(0, int) if self.bound.review is None else self.bound.review
        return np.isin(np.arange(len(self.bound.predictions)), aside)

    @property
    def covered(self) -> int:
        return int(np.count_nonzero(~self.reviewed))

    @property
    def one_class(self) -> OneClass | None:
        if self.positive is None:
            return None
        predicted = np.count_nonzero(self.bound.predictions[~self.reviewed] == self.positive)
        # Both kinds of mistake are errors, and the three bounds hold together.
        counts = (int(min(each.errors, self.bound.errors)) for each in self.bounds[1:])
        return OneClass(self.positive, int(predicted), *counts)


def claims_at(deltas: Sequence[float], evidence: Evidence, positive: str | None) -> list[Claims]:
    """The claims that each delta alone would give. Each bound gets an equal share of it."""
    counts = [None] if positive is None else [None, Missed(positive), FalseAlarms(positive)]
    shares = [float(Fraction(repr(delta)) / len(counts)) for delta in deltas]
    bounds = zip(*(evidence.bounds(shares, count) for count in counts), strict=True)
    return [Claims(delta, each, positive) for delta, each in zip(deltas, bounds, strict=True)]
