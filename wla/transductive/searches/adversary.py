"""An upper bound for a statistic that adds up over neighbourhoods whose splits are independent.

In each neighbourhood let X be a sister split's lead over the actual one, plus a reward for each
error that the guess has there. A guess with e errors in all is likely only if the sum of the X
reaches e rewards often enough. An adversary who picks each neighbourhood's labels after seeing the
sum so far does at least as well as any fixed guess, and its best chance follows by backward
induction, for all e.
"""

from dataclasses import dataclass
from math import prod

import numpy as np

from wla.jit import kernel
from wla.progress import shown
from wla.stats.rank import Rule, cutoff
from wla.transductive.searches.search import Found
from wla.transductive.searches.terms import Terms

UNIT = 16  # What one error adds to the statistic.
# Lagrange multipliers: each gives an upper bound on the same exact answer, so the least one holds.
REWARDS = (UNIT - 1, UNIT, UNIT + 1)
NEGLIGIBLE = 1e-12  # Chances this close to 0 or 1 are rounded, which keeps their table short.
VECTOR = 16


@dataclass(frozen=True)
class Neighbourhood:
    """Guess g has errors[g] errors, and counts[g, k] splits lead the actual one by low + k."""

    errors: np.ndarray
    counts: np.ndarray
    low: int

    @classmethod
    def of(cls, terms: Terms, predictions: np.ndarray) -> "Neighbourhood":
        w, n_classes, _ = terms.single.shape
        guesses = np.arange(n_classes**w)[:, None] // n_classes ** np.arange(w) % n_classes
        # Which terms each guess has. Floats hold these small whole numbers exactly, and are quick.
        unlike = (guesses[:, :, None] != np.arange(n_classes)).reshape(len(guesses), -1)
        differ = guesses[:, terms.pairs[:, 0]] != guesses[:, terms.pairs[:, 1]]
        present = np.hstack([np.ones((len(guesses), 1)), unlike, differ], dtype=np.float32)
        parts = terms.constant, *terms.single, terms.paired
        weights = np.vstack(parts, dtype=np.float32)
        leads = present @ (weights - weights[:, :1])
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


class AdversarySearch:
    """Its cost is polynomial and it takes no steps, so the budget does not apply."""

    def __init__(self, neighbourhoods: list[Neighbourhood], predictions: np.ndarray) -> None:
        self._neighbourhoods, self.predictions = neighbourhoods, predictions
        self.splits = prod(neighbourhood.splits for neighbourhood in neighbourhoods)
        self._chances: dict[float, np.ndarray] = {}

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        if rule.u not in self._chances:
            chances = best_chances(self._neighbourhoods, rule.u, len(self.predictions))
            self._chances[rule.u] = chances.min(axis=0)
        level = cutoff(rule.delta, self.splits) / self.splits
        open_counts = np.flatnonzero(self._chances[rule.u] > level)
        return Found(int(open_counts[-1]), exact=False) if len(open_counts) else Found(-1)


def best_chances(neighbourhoods: list[Neighbourhood], u: float, w: int) -> np.ndarray:
    """The adversary's best P(sum > e rewards) + u * P(sum = e rewards), or a little more.

    There is a row for each reward, and a column for each e from 0 to w.
    """
    # chance[k] is for a head start of first + k. It rises with k and is flat beyond both ends.
    curves = [(np.array([0.0, u, 1.0]), -1) for _ in REWARDS]
    for part in shown(neighbourhoods[::-1], "Ruling out error counts", len(neighbourhoods)):
        guess, column = np.divmod(np.flatnonzero(part.counts > 0), part.counts.shape[1])
        shares, leads = part.counts[guess, column] / part.splits, part.low + column
        ends = np.searchsorted(guess, np.arange(len(part.errors) + 1))
        curves = [
            _step_back(*curve, leads + reward * part.errors[guess], shares, ends)
            for curve, reward in zip(curves, REWARDS, strict=True)
        ]
    lost = 2 * NEGLIGIBLE * len(neighbourhoods)  # To rounding at the ends, and to floating point.
    return lost + np.array(
        [
            chance.take(-reward * np.arange(w + 1) - first, mode="clip")
            for (chance, first), reward in zip(curves, REWARDS, strict=True)
        ]
    )


def _step_back(
    chance: np.ndarray, first: int, values: np.ndarray, shares: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, int]:
    """The curve one neighbourhood earlier, where X takes the `values` with these `shares`."""
    low, high = int(values.min()), int(values.max())
    length = len(chance) + high - low
    length += -length % VECTOR
    padded = chance.take(np.arange(low - high, length), mode="clip")
    chance = _best_means(padded, length, values - low, shares, ends)
    start, stop = int((chance < NEGLIGIBLE).sum()), int((chance < 1 - NEGLIGIBLE).sum())
    return np.concatenate([[0.0], chance[start:stop], [1.0]]), first + start - 1 - high


@kernel
def _best_means(
    curve: np.ndarray, length: int, shifts: np.ndarray, shares: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """For each x, the largest mean of curve[x + shift] that any guess has.

    Guess g has the shifts and shares from ends[g] to ends[g + 1]. Four are added in one pass.
    """
    best, mean = np.zeros(length), np.zeros(length)
    for guess in range(len(ends) - 1):
        for k in range(ends[guess], ends[guess + 1], 4):
            a, p = _term(shifts, shares, k, ends[guess + 1])
            b, q = _term(shifts, shares, k + 1, ends[guess + 1])
            c, r = _term(shifts, shares, k + 2, ends[guess + 1])
            d, s = _term(shifts, shares, k + 3, ends[guess + 1])
            for x in range(np.uint64(length)):
                mean[x] += p * curve[x + a] + q * curve[x + b] + r * curve[x + c] + s * curve[x + d]
        for x in range(length):
            best[x], mean[x] = mean[x] if mean[x] > best[x] else best[x], 0.0
    return best


@kernel
def _term(shifts: np.ndarray, shares: np.ndarray, k: int, end: int) -> tuple[np.uint64, float]:
    return (np.uint64(shifts[k]), shares[k]) if k < end else (np.uint64(0), 0.0)


@kernel
def _histograms(leads: np.ndarray, low: int, high: int) -> np.ndarray:
    counts = np.zeros((len(leads), high - low + 1), np.int32)
    for guess in range(len(leads)):
        for split in range(leads.shape[1]):
            counts[guess, np.uint32(np.int32(leads[guess, split]) - low)] += 1
    return counts
