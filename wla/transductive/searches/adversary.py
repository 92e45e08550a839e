"""An upper bound for a statistic that adds up over neighbourhoods whose splits are independent.

In each neighbourhood let X be a sister split's lead over the actual one, plus a reward for each
error that the guess has there. A guess with e errors in all is likely only if the sum of the X
reaches e rewards often enough. An adversary who picks each neighbourhood's labels after seeing the
sum so far does at least as well as any fixed guess, and its best chance follows by backward
induction, for all e.
"""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wla.jit import kernel
from wla.stats.rank import Rule, cutoff
from wla.transductive.searches.search import Found
from wla.transductive.searches.terms import Terms, add_lead

UNIT = 16  # What one error adds to the statistic.
# Lagrange multipliers: each gives an upper bound on the same exact answer, so the least one holds.
REWARDS = (UNIT - 1, UNIT, UNIT + 1)
NEGLIGIBLE = 1e-12  # Chances this close to 0 or 1 are rounded, which keeps their table short.


@dataclass(frozen=True)
class Neighbourhood:
    """Guess g has errors[g] errors, and counts[g, k] splits lead the actual one by low + k."""

    errors: np.ndarray
    counts: np.ndarray
    low: int

    @classmethod
    def of(cls, terms: Terms, predictions: np.ndarray) -> "Neighbourhood":
        w, n_classes, _ = terms.single.shape
        guesses = np.array(list(product(range(n_classes), repeat=w)))
        leads = _leads(terms.constant, terms.single, terms.paired, terms.pairs, guesses)
        low = int(leads.min())
        counts = _histograms(leads, low, int(leads.max()))
        return cls((guesses != predictions).sum(axis=1), counts, low)

    @classmethod
    def unchecked(cls, rows: int) -> "Neighbourhood":
        """Working rows alone have one split, and all of them may be errors."""
        return cls(np.array([rows]), np.ones((1, 1), np.int32), 0)

    @property
    def splits(self) -> int:
        return int(self.counts[0].sum())

    def rewarded(self, reward: int) -> tuple[np.ndarray, int]:
        """The distribution of X for each guess, and the value of its first column."""
        guess, column = np.nonzero(self.counts)
        values = self.low + column + reward * self.errors[guess]
        low = int(values.min())
        chances = np.zeros((len(self.counts), values.max() - low + 1))
        chances[guess, values - low] = self.counts[guess, column] / self.splits
        return chances, low


class AdversarySearch:
    """Its cost is polynomial and it takes no steps, so the budget does not apply."""

    def __init__(self, neighbourhoods: list[Neighbourhood], predictions: np.ndarray) -> None:
        self._neighbourhoods, self.predictions = neighbourhoods, predictions
        self.splits = prod(neighbourhood.splits for neighbourhood in neighbourhoods)
        self._chances: dict[float, np.ndarray] = {}

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        if rule.u not in self._chances:
            w = len(self.predictions)
            chances = [best_chances(self._neighbourhoods, reward, rule.u, w) for reward in REWARDS]
            self._chances[rule.u] = np.min(chances, axis=0)
        level = cutoff(rule.delta, self.splits) / self.splits
        open_counts = np.flatnonzero(self._chances[rule.u] > level)
        return Found(int(open_counts[-1]), exact=False) if len(open_counts) else Found(-1)


def best_chances(neighbourhoods: list[Neighbourhood], reward: int, u: float, w: int) -> np.ndarray:
    """For e = 0..w, the adversary's best P(sum > e rewards) + u * P(sum = e rewards), or more."""
    # chance[k] is for a head start of first + k. It rises with k and is flat beyond both ends.
    chance, first = np.array([0.0, u, 1.0]), -1
    for neighbourhood in reversed(neighbourhoods):
        steps, low = neighbourhood.rewarded(reward)
        width = steps.shape[1]
        windows = sliding_window_view(np.pad(chance, width - 1, mode="edge"), width)
        chance = (np.ascontiguousarray(windows) @ steps.T).max(axis=1)
        start, stop = int((chance < NEGLIGIBLE).sum()), int((chance < 1 - NEGLIGIBLE).sum())
        chance = np.concatenate([[0.0], chance[start:stop], [1.0]])
        first += start - width - low
    lost = 2 * NEGLIGIBLE * len(neighbourhoods)  # To that rounding, and to floating point.
    return chance[np.clip(-reward * np.arange(w + 1) - first, 0, len(chance) - 1)] + lost


@kernel
def _leads(
    constant: np.ndarray,
    single: np.ndarray,
    paired: np.ndarray,
    pairs: np.ndarray,
    guesses: np.ndarray,
) -> np.ndarray:
    w, n_classes, splits = single.shape
    leads = np.zeros((len(guesses), splits), constant.dtype)
    for number, guess in enumerate(guesses):
        lead = leads[number]
        add_lead(lead, constant)
        for i in range(w):
            for label in range(n_classes):
                if label != guess[i]:
                    add_lead(lead, single[i, label])
        for p in range(len(pairs)):
            if guess[pairs[p, 0]] != guess[pairs[p, 1]]:
                add_lead(lead, paired[p])
    return leads


@kernel
def _histograms(leads: np.ndarray, low: int, high: int) -> np.ndarray:
    counts = np.zeros((len(leads), high - low + 1), np.int32)
    for guess in range(len(leads)):
        for split in range(leads.shape[1]):
            counts[guess, np.uint64(leads[guess, split] - low)] += 1
    return counts
