"""What a plan is asked, and the form of what it finds at each number of labels."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from wla.stats.progressive import Stage, most_losses
from wla.transductive.problem import Problem, pose

HELD_OUT = 0.3  # The share of its labels that the rival, a plain holdout, tests on.


@dataclass(frozen=True)
class Question:
    """The bound that is to be taken one day."""

    w: int  # The rows to predict, with any that are to be reviewed.
    delta: float = 0.1
    ties: str = "none"
    filter: str = "auto"
    review: int = 0
    target: float | None = None
    seed: int = 0

    @property
    def bounded(self) -> int:
        return self.w - self.review

    def tie_draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The u of the rank rule."""
        return 1 - rng.random(count) if self.ties == "shared" else np.ones(count)

    def tested_once(self, errors: int, tested: int, u: float) -> int:
        """The bound for a fixed model that made `errors` on `tested` other rows."""
        return _tested_once(errors, tested, self.bounded, self.delta, u) if tested else self.bounded


@lru_cache(maxsize=1024)  # Most futures repeat a count of errors that another had.
def _tested_once(errors: int, tested: int, w: int, delta: float, u: float) -> int:
    return max(most_losses([Stage(tested, tested, errors, errors, conceded=0)], w, w, delta, u), 0)


class Sample(NamedTuple):
    """Today's labelled rows, and the classifier to train on them."""

    X: np.ndarray
    labels: np.ndarray
    classes: list[Any]
    estimator: Any  # None stands for 1-NN.

    def posed(self, train: np.ndarray, work: np.ndarray, rng: np.random.Generator) -> Problem:
        """The rows numbered `train` with their labels, and `work` without."""
        X, labels, classes, estimator = self
        return pose(X[train], labels[train], X[work], estimator=estimator, classes=classes, rng=rng)


class Basis(StrEnum):
    REHEARSED = "rehearsed"
    EXTRAPOLATED = "extrapolated"


@dataclass(frozen=True)
class Outcomes:
    """What t labels gave in each trial or simulated future, as counts of rows."""

    t: int
    w: int  # The rows that are bounded.
    basis: Basis
    bounds: np.ndarray
    errors: np.ndarray
    holdout: np.ndarray | None  # The rival's bounds. An audit has no rival.

    def quantile(self, share: float) -> int:
        """Rounded up, so that it is a bound that some trial gave."""
        return int(np.quantile(self.bounds, share, method="higher"))

    def chance(self, target: float) -> float:
        """How often the bound, as a rate, is at most `target`."""
        return float(np.mean(self.bounds / self.w <= target))
