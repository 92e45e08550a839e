"""The rank rule for 0/1 row scores, where the splits are counted in exact integers."""

from functools import lru_cache
from math import comb

import numpy as np

from wla.stats.rank import GRID, cutoff


@lru_cache(maxsize=64)
def critical_scores(n: int, w: int, delta: float) -> tuple[np.ndarray, np.ndarray]:
    """The working score at which the verdict turns, for each number m of rows that score one.

    A guess with j of those rows among the w working rows is likely if j < critical[m], or if
    j == critical[m] and u > needed[m].
    """
    total = comb(n, w)
    limit = cutoff(delta, total)
    critical, needed = np.empty(n + 1, np.int64), np.empty(n + 1)
    j, above, tied = 0, 0, total
    for m in range(n + 1):
        critical[m], needed[m] = j, (limit - above) * GRID // tied / GRID
        if m == n:
            break
        # One more row scores. The tied splits that hold it out move above.
        moved = tied * (w - j) // (n - m)
        above += moved
        if above > limit:
            j += 1
            tied = moved * (m + 1) // j
            above -= tied
        else:
            tied = (tied - moved) * (m + 1) // (m + 1 - j)
    return critical, needed


@lru_cache(maxsize=1024)
def needed_draws(errors: int, size: int, w: int, delta: float) -> np.ndarray:
    """The u to exceed for 0..w errors on w rows to be likely, given `errors` on `size` others."""
    critical, needed = critical_scores(size + w, w, delta)
    j = np.arange(w + 1)
    room = critical[errors + j] - j
    draws = np.where(room == 0, needed[errors + j], room < 0)
    draws.flags.writeable = False
    return draws


def most_errors(errors: int, size: int, w: int, delta: float, u: float) -> int:
    """The most errors on w rows that stay likely, given `errors` on `size` held-out rows."""
    return int(np.flatnonzero(u > needed_draws(errors, size, w, delta)).max(initial=0))
