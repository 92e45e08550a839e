"""Branch and bound over the guesses, for a statistic given as `Terms`.

Error counts are ruled out from w downwards, so the search can stop at any step with a valid
bound. Labels are fixed one row at a time. For each split a table gives the most that the rows
still open can add to its lead over the actual split, given how many of them must be errors. A
branch is cut when even those best cases, one for each split, leave the guess unlikely.
"""

import numpy as np

from wla.jit import kernel
from wla.stats.rank import Rule, cutoff, outranks, tie_draw
from wla.transductive.searches.search import Found
from wla.transductive.searches.terms import Terms, add_lead

DEFAULT_WORK = 2 * 10**10  # Steps times splits times classes: a few seconds.
SLICE_WORK = 2 * 10**8  # The same for one kernel call, so that Ctrl-C is heard in between.
LANE = 2**14  # Splits counted at a time, few enough for 16-bit counters.
FOUND, EXHAUSTED, PAUSED = 0, 1, 2


class BranchAndBound:
    """A step tries each label on one more working row, against all splits."""

    def __init__(self, terms: Terms, predictions: np.ndarray) -> None:
        self.predictions, self.splits = predictions, len(terms.constant)
        self._order = _branching_order(terms.single, terms.paired, terms.pairs)
        self._tables = _tabulate(
            terms.constant, terms.single, terms.paired, terms.pairs, self._order, predictions
        )

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        gains = self._tables[1]
        w, n_classes, _ = gains.shape
        step_work = n_classes * max(self.splits, 256)
        steps = DEFAULT_WORK // step_work if budget is None else budget
        leads, promise = np.empty_like(gains), np.empty((w, n_classes), np.int64)
        guess, state = np.zeros(w, np.int64), np.array([w, -1, 0])
        verdict = (rule.u, cutoff(rule.delta, self.splits), rule.independent, rule.key)
        status = PAUSED
        while status == PAUSED and steps > 0:
            piece = int(min(steps, max(1, SLICE_WORK // step_work)))
            status = _descend(
                *self._tables, self._order, self.predictions, *verdict,
                leads, promise, guess, state, piece,
            )  # fmt: skip
            steps -= piece
        return Found(int(state[0]), guess if status == FOUND else None, exact=status != PAUSED)


@kernel
def _branching_order(single: np.ndarray, paired: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The rows whose labels the splits disagree about most come first."""
    w, n_classes, splits = single.shape
    sample = min(splits, 1024)
    sway = np.zeros(w)
    for i in range(w):
        for label in range(n_classes):
            sway[i] += _spread(single[i, label, 1:sample])
    for p in range(len(pairs)):
        spread = _spread(paired[p, 1:sample])
        sway[pairs[p, 0]] += spread
        sway[pairs[p, 1]] += spread
    order = np.empty(w, np.int64)
    for depth in range(w):
        order[depth] = sway.argmax()
        sway[order[depth]] = -1.0
    return order


@kernel
def _spread(weights: np.ndarray) -> float:
    total, squares = 0, 0
    for split in range(len(weights)):
        total += weights[split]
        squares += weights[split] * weights[split]
    return max(0.0, squares - float(total) ** 2 / max(1, len(weights)))


@kernel
def _tabulate(
    constant: np.ndarray,
    single: np.ndarray,
    paired: np.ndarray,
    pairs: np.ndarray,
    order: np.ndarray,
    predictions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The terms as leads over the actual split, by depth, and the ceilings on what remains."""
    w, n_classes, splits = single.shape
    start = np.zeros_like(constant)
    add_lead(start, constant)
    gains, total = np.zeros_like(single), np.empty_like(constant)
    for depth in range(w):
        weights = single[order[depth]]
        total[:] = 0
        for label in range(n_classes):
            add_lead(gains[depth, label], weights[label])
            _increase(total, gains[depth, label])
        for label in range(n_classes):
            gain = gains[depth, label]
            for split in range(splits):
                gain[split] = total[split] - gain[split]

    # A pair's term is settled at the depth of its later row: links[d] to links[d + 1] list those.
    links, partners = np.zeros(w + 1, np.int64), np.empty(len(pairs), np.int64)
    couplings, settled = np.zeros_like(paired), np.zeros(w, np.bool_)
    for depth in range(w):
        row, link = order[depth], links[depth]
        for p in range(len(pairs)):
            partner = pairs[p, 0] + pairs[p, 1] - row
            if (row == pairs[p, 0] or row == pairs[p, 1]) and settled[partner]:
                partners[link] = partner
                add_lead(couplings[link], paired[p])
                link += 1
        links[depth + 1], settled[row] = link, True

    ceilings = np.empty((_ceiling(w, w) + 1, splits), single.dtype)
    ceilings[0] = 0
    right, wrong = np.empty_like(constant), np.empty_like(constant)
    for depth in range(w - 1, -1, -1):
        predicted, rows = predictions[order[depth]], w - depth
        total[:] = 0
        for link in range(links[depth], links[depth + 1]):
            for split in range(splits):
                total[split] += max(couplings[link, split], 0)
        _add(right, total, gains[depth, predicted])
        _add(wrong, total, gains[depth, (predicted + 1) % n_classes])
        for shift in range(2, n_classes):
            gain = gains[depth, (predicted + shift) % n_classes]
            for split in range(splits):
                wrong[split] = max(wrong[split], total[split] + gain[split])
        below, here = ceilings[_ceiling(rows - 1, 0) :], ceilings[_ceiling(rows, 0) :]
        _add(here[0], right, below[0])
        _add(here[rows], wrong, below[rows - 1])
        for errors in range(1, rows):
            _larger_sum(here[errors], right, below[errors], wrong, below[errors - 1])
    return start, gains, couplings, links, partners, ceilings


@kernel
def _descend(
    start: np.ndarray,
    gains: np.ndarray,
    couplings: np.ndarray,
    links: np.ndarray,
    partners: np.ndarray,
    ceilings: np.ndarray,
    order: np.ndarray,
    predictions: np.ndarray,
    u: float,
    cutoff: int,
    independent: bool,
    key: int,
    leads: np.ndarray,
    promise: np.ndarray,
    guess: np.ndarray,
    state: np.ndarray,
    steps: int,
) -> int:
    """Go on from `state`: the error count on trial, the depth, and the errors owed at that depth.

    promise[d, y] is positive while the branch with label y at depth d waits for its turn.
    """
    w, n_classes, _ = gains.shape
    target, depth, owed = state[0], state[1], state[2]
    status = PAUSED
    while True:
        if depth < 0:
            if target < 0:
                status = EXHAUSTED
            if target < 0 or steps == 0:
                break
            owed, lead = target, start
        else:
            label = promise[depth].argmax()
            if promise[depth, label] == 0:
                depth -= 1
                if depth < 0:
                    target -= 1
                else:
                    owed += guess[order[depth]] != predictions[order[depth]]
                continue
            if steps == 0 and depth < w - 1:
                break
            promise[depth, label], guess[order[depth]] = 0, label
            lead = leads[depth, label]
            if depth == w - 1:
                above, tied = _count(lead, ceilings[0])
                if outranks(above, tied, tie_draw(key, guess) if independent else u, cutoff):
                    status = FOUND
                    break
                continue
            owed -= label != predictions[order[depth]]

        steps, depth = steps - 1, depth + 1
        for label in range(n_classes):
            promise[depth, label] = 0
            left = owed - (label != predictions[order[depth]])
            if 0 <= left < w - depth:
                child = leads[depth, label]
                _add(child, lead, gains[depth, label])
                for link in range(links[depth], links[depth + 1]):
                    if guess[partners[link]] != label:
                        _increase(child, couplings[link])
                above, tied = _count(child, ceilings[_ceiling(w - depth - 1, left)])
                if outranks(above, tied, u, cutoff):
                    promise[depth, label] = 2 * above + tied
    state[0], state[1], state[2] = target, depth, owed
    return status


@kernel
def _ceiling(rows: int, errors: int) -> int:
    """Where the triangular table keeps the ceiling for the last `rows` rows."""
    return rows * (rows + 1) // 2 + errors


@kernel
def _count(lead: np.ndarray, ceiling: np.ndarray) -> tuple[int, int]:
    """How many splits could end above the actual one, and how many level with it."""
    above, reach = 0, 0
    for first in range(0, len(lead), LANE):
        leads, ceilings = lead[first : first + LANE], ceiling[first : first + LANE]
        lane_above, lane_reach = np.int16(0), np.int16(0)
        for split in range(len(leads)):
            best = lead.dtype.type(leads[split] + ceilings[split])
            lane_above = np.int16(lane_above + (best > 0))
            lane_reach = np.int16(lane_reach + (best >= 0))
        above, reach = above + int(lane_above), reach + int(lane_reach)
    return above, reach - above


@kernel
def _add(out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    for split in range(len(out)):
        out[split] = a[split] + b[split]


@kernel
def _increase(out: np.ndarray, a: np.ndarray) -> None:
    for split in range(len(out)):
        out[split] += a[split]


@kernel
def _larger_sum(
    out: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray
) -> None:
    narrow = out.dtype.type
    for split in range(len(out)):
        out[split] = max(narrow(a[split] + b[split]), narrow(c[split] + d[split]))
