"""The default filter: a choice made from the sizes, delta and the kind of classifier alone."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from wla.filters.base import Filter
from wla.filters.cells import Cells
from wla.filters.counted import Loo
from wla.filters.holdout import Holdout
from wla.filters.listed import Centred
from wla.filters.progressive import Progressive
from wla.transductive.problem import Problem
from wla.transductive.searches.search import Search

SEARCHABLE = 2**32  # Guesses that the exact search usually settles within its default budget.
REJECTING_RANKS = 20  # Enough splits that rounding the cutoff down loses under 5% of delta.


@dataclass(frozen=True)
class Auto(Filter):
    """Never looks at a result: the best of several bounds is no bound."""

    def _resolve(self, problem: Problem, delta: float, max_fits: int) -> Filter:
        centred = Centred(max(Centred.partitions, ceil(REJECTING_RANKS / max(delta, 1e-300))))
        if problem.is_special:
            return Progressive()
        if problem.has_estimator:
            affordable = Progressive().fits(problem) <= max_fits
            return Progressive() if affordable else Holdout(0.5, retrain=True)
        if not isinstance(problem.rows, np.ndarray):
            return Progressive()
        guesses = len(problem.classes) ** problem.w
        if guesses <= SEARCHABLE and centred._is_too_large(problem):
            return Loo()  # Delta is so small that the splits can only be counted.
        if guesses * centred.partitions <= SEARCHABLE * Centred.partitions:
            return centred
        if problem.w <= problem.t:
            return Cells()
        # A cell would have too few labels. Withholding a share s changes predictions at a rate
        # proportional to s and leaves a margin of order 1 / sqrt(s t): this balances the two.
        return Holdout(min(0.5, problem.t ** (-1 / 3)), retrain=True)

    def _prepare(self, problem: Problem, rng: np.random.Generator) -> Search:
        raise TypeError("auto stands for another filter, and has no search of its own")
