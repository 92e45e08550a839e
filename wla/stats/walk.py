"""The fewest rows to check, so that at most k wrong predictions are kept.

Walk from the most confident row to the least, and stop after a certain number of mistakes on test
rows. docs/methods.md has the proof.
"""

import numpy as np

from wla.stats.progressive import Stage, largest, rejects


def mistakes_to_pass(tested: int, w: int, allowed: int, delta: float) -> int:
    """The most mistakes on `tested` rows that rule out more than `allowed` on w others, or -1."""

    def rules_out(mistakes: int) -> bool:
        stage = Stage(tested, tested, mistakes, mistakes, conceded=0)
        return rejects(np.array([stage]), w, allowed + 1, delta, u=1.0)

    return largest(rules_out, tested - 1)


def rows_to_test(w: int, allowed: int, delta: float) -> int:
    """The fewest test rows with which the walk can start, for `allowed` below w."""
    enough = int(w / delta) + 1  # Even if no error is allowed.
    return 1 + largest(lambda tested: mistakes_to_pass(tested, w, allowed, delta) < 0, enough)


def rows_kept(working: np.ndarray, wrong: np.ndarray, allowed: int, delta: float) -> int:
    """How many working rows to keep, of a pool in the order of the walk.

    `wrong` marks the test rows that are mistakes. The order must not depend on the roles.
    """
    w = int(working.sum())
    if allowed >= w:
        return w
    passed = mistakes_to_pass(len(working) - w, w, allowed, delta)
    stops = np.concatenate([[0], np.flatnonzero(wrong), [len(working)]])
    return max(allowed, int(working[: stops[min(passed + 1, len(stops) - 1)]].sum()))
