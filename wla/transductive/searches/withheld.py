"""The worst likely assignment when one fixed classifier is judged on withheld rows.

A guess is ranked only by its misses: the working rows on which it contradicts that classifier's
verdict. The worst guess accepts the verdict wherever the prediction differs from it, which is an
error and no miss, and spends the misses that it can afford on the other rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from wla.stats.hypergeometric import needed_draws
from wla.stats.rank import MANY, Rule, best_draw_passes
from wla.transductive.searches.search import Found


@dataclass(frozen=True)
class WithheldSearch:
    """It takes no steps, so the budget does not apply."""

    predictions: np.ndarray
    verdicts: np.ndarray
    n_classes: int
    withheld: int
    withheld_errors: int
    model: Any = None  # The fitted estimator behind the predictions.

    @property
    def splits(self) -> int:
        return comb(self.withheld + len(self.verdicts), self.withheld)

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        needed = needed_draws(self.withheld_errors, self.withheld, len(self.verdicts), rule.delta)
        affordable = int(np.count_nonzero(needed < rule.u)) - 1

        agree = self.predictions == self.verdicts
        [same], [other] = agree.nonzero(), (~agree).nonzero()
        for errors in range(len(other) + min(affordable, len(same)), -1, -1):
            for kind in _kinds(errors, affordable, len(same), len(other)):
                guesses = float(min(self._count(len(same), len(other), *kind), MANY))
                if guesses and (
                    not rule.independent
                    or best_draw_passes(rule.key, np.array(kind), guesses, needed[sum(kind)])
                ):
                    return Found(errors, self._guess(same, other, *kind) if assign else None)
        return Found(-1)

    def _count(self, same: int, other: int, flipped: int, right: int, third: int) -> int:
        ways = comb(same, flipped) * comb(other, right) * comb(other - right, third)
        return ways * (self.n_classes - 1) ** flipped * (self.n_classes - 2) ** third

    def _guess(
        self, same: np.ndarray, other: np.ndarray, flipped: int, right: int, third: int
    ) -> np.ndarray:
        guess = self.verdicts.copy()
        guess[same[:flipped]] = (guess[same[:flipped]] + 1) % self.n_classes
        guess[other[:right]] = self.predictions[other[:right]]
        for row in other[right : right + third]:
            guess[row] = min({0, 1, 2} - {self.verdicts[row], self.predictions[row]})
        return guess


def _kinds(errors: int, misses: int, same: int, other: int) -> Iterator[tuple[int, int, int]]:
    """The kinds of guess with that many errors and at most that many misses.

    Of the `same` rows, where prediction and verdict agree, some are flipped. Of the `other` rows,
    some get the predicted label and some a third one. Each of these is a miss.
    """
    for right in range(max(0, other - errors), other + 1):
        flipped = errors - other + right
        if flipped > same or flipped + right > misses:
            return
        for third in range(min(other - right, misses - flipped - right) + 1):
            yield flipped, right, third
