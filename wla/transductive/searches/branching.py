"""Branch and bound over the guesses, for a statistic given as `Terms`.

Error counts are ruled out from w downwards, so the search can stop at any step with a valid
bound. Labels are fixed one row at a time. For each split a table gives the most that the rows
still open can add to its lead over the actual split, given how many of them must be errors. A
branch is cut when even those best cases, one for each split, leave the guess unlikely. Within a
branch that lasts, the splits that can no longer reach the actual one are dropped.
"""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np

from wla.jit import kernel
from wla.progress import shown
from wla.stats.rank import Rule, cutoff, outranks, tie_draw
from wla.transductive.searches.ceilings import VECTOR, Tables, ceiling, tabulate
from wla.transductive.searches.search import Found
from wla.transductive.searches.terms import Terms

DEFAULT_WORK = 2 * 10**10  # Steps times splits times classes: a few seconds.
PAUSE = 16  # Steps between pauses, for each row of the tables, so that dropping splits pays.
WORTH_DROPPING = 0.8  # The largest share of the splits that may be left.
LANE = 2**14  # Splits counted at a time, few enough for 16-bit counters.
FOUND, EXHAUSTED, PAUSED = 0, 1, 2
# The search's state: the error count on trial, the depth, the errors owed at that depth, the steps
# left, and the least depth since the last pause.
TARGET, DEPTH, OWED, STEPS, TOP = range(5)


class BranchAndBound:
    """A step tries each label on one more working row, against all splits."""

    def __init__(self, terms: Terms, predictions: np.ndarray) -> None:
        self.predictions, self.splits = predictions, terms.splits
        self._start, self._tables = tabulate(terms, predictions)

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        w, n_classes, width = self._tables.gains.shape
        if budget is None:
            budget = DEFAULT_WORK // (n_classes * max(min(self.splits, width), 256))
        leads = np.empty((w + 2, n_classes, width), self._start.dtype)
        leads[-1, 0] = self._start
        descent = _Descent(self.predictions, n_classes, rule, self.splits, int(min(budget, 2**62)))
        pauses = descent.pauses(self._tables, leads, -1)
        for _ in pauses:  # Most searches end before their first pause, and need no bar.
            for _ in shown(pauses, "Searching"):
                pass
        guess = descent.guess if descent.status == FOUND else None
        return Found(int(descent.state[TARGET]), guess, exact=descent.status != PAUSED)


class _Descent:
    """One run of the search. It pauses often, to hear Ctrl-C and to drop splits."""

    def __init__(
        self, predictions: np.ndarray, n_classes: int, rule: Rule, splits: int, steps: int
    ) -> None:
        w = len(predictions)
        self.status, self.state = PAUSED, np.array([w, -1, 0, steps, -1])
        self.guess, promise = np.zeros(w, np.int64), np.empty((w + 1, n_classes), np.int64)
        verdict = rule.u, cutoff(rule.delta, splits), rule.independent, rule.key
        self._predictions = predictions
        self._arguments: tuple[Any, ...] = predictions, *verdict, promise, self.guess, self.state

    def pauses(self, tables: Tables, leads: np.ndarray, root: int) -> Iterator[None]:
        """Search on, within the present branch at depth `root`, or everywhere if that is -1."""
        piece = ceil(PAUSE * (len(tables.ceilings) + 4 * len(leads)))
        while True:
            self.status = _descend(leads, root, piece, *tables, *self._arguments)
            if self.status != PAUSED or self.state[STEPS] == 0:
                return
            yield
            if (lasting := int(self.state[TOP]) - 1) > root:
                splits = self._in_reach(tables, leads, lasting)
                if len(splits) <= WORTH_DROPPING * leads.shape[-1]:
                    fewer = tables.on(splits, len(self.guess) - lasting - 1)
                    yield from self.pauses(fewer, leads.take(splits, -1), lasting)
                    if self.status != EXHAUSTED:
                        return

    def _in_reach(self, tables: Tables, leads: np.ndarray, depth: int) -> np.ndarray:
        """The splits that can still reach the actual one below `depth`, in whole vectors."""
        fixed = tables.order[: depth + 1]
        owed = self.state[TARGET] - np.count_nonzero(self.guess[fixed] != self._predictions[fixed])
        most = tables.ceilings[ceiling(len(self.guess) - depth - 1, owed)]
        behind = leads[depth, self.guess[fixed[-1]]] + most < 0
        count = len(behind) - np.count_nonzero(behind)
        return np.argsort(behind, kind="stable")[: count + -count % VECTOR]


@kernel
def _descend(
    leads: np.ndarray,
    root: int,
    piece: int,
    gains: np.ndarray,
    couplings: np.ndarray,
    ceilings: np.ndarray,
    links: np.ndarray,
    partners: np.ndarray,
    order: np.ndarray,
    copies: np.ndarray,
    predictions: np.ndarray,
    u: float,
    cutoff: int,
    independent: bool,
    key: int,
    promise: np.ndarray,
    guess: np.ndarray,
    state: np.ndarray,
) -> int:
    """Go on from `state` for a `piece` of the steps, or until the branch at `root` is exhausted.

    While the branch with label y at depth d waits for its turn, promise[d, y] is 2 above + tied,
    and leads[d, y] holds its leads. promise[w, y] is `tied` for the latest such branch.
    leads[-1, 0] is the start, and leads[w] is room for partial sums.
    """
    w, n_classes, width = gains.shape
    target, depth, owed, steps = state[TARGET], state[DEPTH], state[OWED], state[STEPS]
    status, top, last = PAUSED, depth, max(0, steps - piece)
    while True:
        label = 0
        if depth < 0:
            if target < 0:
                status = EXHAUSTED
            if target < 0 or steps == last:
                break
            owed = target
        else:
            for other in range(1, n_classes):
                label = other if promise[depth, other] > promise[depth, label] else label
            if promise[depth, label] == 0:
                depth -= 1
                top = min(top, depth)
                if depth < 0:
                    target -= 1
                    continue
                owed += guess[order[depth]] != predictions[order[depth]]
                if depth == root:
                    status = EXHAUSTED
                    break
                continue
            if steps == last and depth < w - 1:
                break
            rank, promise[depth, label], guess[order[depth]] = promise[depth, label], 0, label
            if depth == w - 1:
                above, tied = (rank - promise[w, label]) // 2, promise[w, label]
                if outranks(above, tied, tie_draw(key, guess) if independent else u, cutoff):
                    status = FOUND
                    break
                continue
            owed -= label != predictions[order[depth]]

        steps, depth, parent = steps - 1, depth + 1, (depth, label)
        for label in range(n_classes):
            promise[depth, label] = 0
            left = owed - (label != predictions[order[depth]])
            if 0 <= left < w - depth:
                d, y = parent
                for link in range(links[depth], links[depth + 1]):
                    if guess[partners[link]] != label:
                        for split in range(width):
                            leads[w, int(y == 0), split] = (
                                leads[d, y, split] + couplings[link, split]
                            )
                        d, y = w, int(y == 0)
                most = ceiling(w - depth - 1, left)
                above, tied = _extend(leads, (d, y), (depth, label), gains, ceilings, most)
                if len(copies):
                    above, tied = _recount(leads[depth, label], ceilings[most], copies)
                if outranks(above, tied, u, cutoff):
                    promise[depth, label], promise[w, label] = 2 * above + tied, tied
    state[TARGET], state[DEPTH], state[OWED] = target, depth, owed
    state[STEPS], state[TOP] = steps, top
    return status


@kernel
def _extend(
    leads: np.ndarray,
    parent: tuple[int, int],
    child: tuple[int, int],
    gains: np.ndarray,
    ceilings: np.ndarray,
    most: int,
) -> tuple[int, int]:
    """Fill in the child's leads, and count the splits that could end above zero, and at zero.

    It takes indices, since making a view of each row would cost a quarter of the search.
    """
    (d, y), (depth, label), narrow = parent, child, leads.dtype.type
    above, reach, width = 0, 0, leads.shape[2]
    for first in range(0, width, LANE):
        lane_above, lane_reach = np.int16(0), np.int16(0)
        for split in range(np.uint64(first), np.uint64(min(first + LANE, width))):
            lead = narrow(leads[d, y, split] + gains[depth, label, split])
            leads[depth, label, split], best = lead, narrow(lead + ceilings[most, split])
            lane_above = np.int16(lane_above + (best > 0))
            lane_reach = np.int16(lane_reach + (best >= 0))
        above, reach = above + int(lane_above), reach + int(lane_reach)
    return above, reach - above


@kernel
def _recount(leads: np.ndarray, most: np.ndarray, copies: np.ndarray) -> tuple[int, int]:
    """The counts of `_extend`, where one split stands for many."""
    above, tied = 0, 0
    for split in range(len(copies)):
        best = leads[split] + most[split]
        above += copies[split] * (best > 0)
        tied += copies[split] * (best == 0)
    return above, tied
