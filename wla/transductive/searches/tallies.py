"""Tallies of guesses, the values of the dynamic programme for 0/1 row scores.

A guess matters only through its errors e, its score j on the working rows and its score i on the
training rows. A higher i never makes it less likely, so a tally keeps the best i for each (e, j).
For independent ties it also counts the guesses that reach that i, i - 1, and so on.
"""

from typing import NamedTuple

import numpy as np

from wla.jit import kernel
from wla.stats.rank import MANY

EMPTY = -(2**30)  # Stays negative whatever scores are added to it.


class Tally(NamedTuple):
    """Entry [e, d] is for the working score j = e + d + low, since j stays close to e."""

    best: np.ndarray
    counts: np.ndarray  # [e, d, k]: the guesses with training score best[e, d] - k.
    low: int


def both(a: Tally, b: Tally) -> Tally:
    """The guesses made of one from `a` and one from `b`, which concern different rows."""
    if a.best.size < b.best.size:
        a, b = b, a
    return Tally(*_convolve(a.best, a.counts, b.best, b.counts), a.low + b.low)


def either(a: Tally, b: Tally) -> Tally:
    """The guesses of `a` together with those of `b`."""
    low = min(a.low, b.low)
    height = max(len(a.best), len(b.best))
    width = max(a.low + a.best.shape[1], b.low + b.best.shape[1]) - low
    best = np.full((height, width), EMPTY, np.int32)
    counts = np.zeros((height, width, a.counts.shape[2]))
    for part in a, b:
        _raise_best(best, part.best, 0, part.low - low, 0)
    for part in a, b:
        _add_counts(best, counts, part.best, part.counts, 0, part.low - low, 0, 1.0)
    return Tally(best, counts, low)


def best_at(tally: Tally, e: int, j: int) -> int:
    d = j - e - tally.low
    height, width = tally.best.shape
    return int(tally.best[e, d]) if 0 <= e < height and 0 <= d < width else EMPTY


def share_out(a: Tally, b: Tally, e: int, j: int) -> tuple[int, int]:
    """The (e, j) of the part from `a` in the best guess of `both(a, b)` at (e, j)."""
    e_a, d_a = _best_share(a.best, b.best, e, j - e - a.low - b.low)
    return e_a, e_a + d_a + a.low


@kernel
def tally_outcomes(outcomes: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The fields of the tally of guesses listed as rows (e, j, i)."""
    height, low, high = 0, -EMPTY, EMPTY
    for guess in range(len(outcomes)):
        e, j = outcomes[guess, 0], outcomes[guess, 1]
        height, low, high = max(height, e + 1), min(low, j - e), max(high, j - e)
    best = np.full((height, high - low + 1), EMPTY, np.int32)
    counts = np.zeros((height, high - low + 1, depth))
    for guess in range(len(outcomes)):
        e, j, i = outcomes[guess, 0], outcomes[guess, 1], outcomes[guess, 2]
        best[e, j - e - low] = max(best[e, j - e - low], i)
    for guess in range(len(outcomes)):
        e, j, i = outcomes[guess, 0], outcomes[guess, 1], outcomes[guess, 2]
        if best[e, j - e - low] - i < depth:
            counts[e, j - e - low, best[e, j - e - low] - i] += 1
    return best, counts, low


@kernel
def _convolve(
    a: np.ndarray, a_counts: np.ndarray, b: np.ndarray, b_counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    height, width, depth = len(a) + len(b) - 1, a.shape[1] + b.shape[1] - 1, a_counts.shape[2]
    best, counts = np.full((height, width), EMPTY, np.int32), np.zeros((height, width, depth))
    for (e, d), score in np.ndenumerate(b):
        if score >= 0:
            _raise_best(best, a, e, d, score)
    for (e, d, k), copies in np.ndenumerate(b_counts):
        if copies > 0:
            _add_counts(best, counts, a, a_counts, e, d, int(b[e, d]) - k, copies)
    return best, counts


@kernel
def _raise_best(best: np.ndarray, part: np.ndarray, down: int, across: int, score: int) -> None:
    for e in range(len(part)):
        target, source = best[e + down, across:], part[e]
        for d in range(len(source)):
            target[d] = max(target[d], np.int32(source[d] + score))


@kernel
def _add_counts(
    best: np.ndarray,
    counts: np.ndarray,
    part: np.ndarray,
    part_counts: np.ndarray,
    down: int,
    across: int,
    score: int,
    copies: float,
) -> None:
    for e in range(len(part)):
        for d in range(part.shape[1]):
            if part[e, d] >= 0:
                behind = best[e + down, d + across] - part[e, d] - score
                for k in range(behind, counts.shape[2]):
                    total = counts[e + down, d + across, k] + copies * part_counts[e, d, k - behind]
                    counts[e + down, d + across, k] = min(total, MANY)


@kernel
def _best_share(a: np.ndarray, b: np.ndarray, e: int, d: int) -> tuple[int, int]:
    most, share = -1, (0, 0)
    for e_a, d_a in np.ndindex(a.shape):
        if 0 <= e - e_a < len(b) and 0 <= d - d_a < b.shape[1]:
            score = a[e_a, d_a] + b[e - e_a, d - d_a]
            if score > most:
                most, share = score, (e_a, d_a)
    return share
