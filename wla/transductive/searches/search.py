"""What every search for the worst likely assignment offers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wla.stats.rank import Rule


@dataclass(frozen=True)
class Found:
    """The largest error count that a search did not rule out, or -1 if it ruled out all."""

    errors: int
    guess: np.ndarray | None = None  # A likely guess with that many errors.
    exact: bool = True  # False if `errors` is only an upper bound on the filter's answer.
    note: str = ""  # Anything unusual that happened on the way.
    review: np.ndarray | None = None  # Working rows that were set aside, and are not counted.
    conceded: bool = False  # True if it is inexact by design, and not for lack of time.


class Search(Protocol):
    """A filter's work on one problem, up to the point where delta and the ties come in."""

    @property
    def predictions(self) -> np.ndarray:
        """What errors are counted against."""

    @property
    def splits(self) -> int:
        """How many splits the actual one is ranked among."""

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        """Search for `budget` steps (None: the search's default); `assign` asks for the guess."""
