"""The dynamic programme for rows that score one if they disagree with all their judges.

With the nearest neighbour as the only judge this is section 7 of Bax and Callejas: fixing the
label of one row parts its tree of neighbours into subtrees, which are solved apart and then
combined. With two judges the graph has cycles, but its connected groups part the same way.
"""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import comb, log

import numpy as np

from wla.jit import kernel
from wla.progress import counting
from wla.stats.hypergeometric import critical_scores
from wla.stats.rank import Rule, best_draw_passes
from wla.transductive.problem import UNKNOWN, Problem
from wla.transductive.searches.search import Found
from wla.transductive.searches.tallies import (
    Tally,
    best_at,
    both,
    either,
    share_out,
    tally_outcomes,
)

LISTED = 256  # Up to this many guesses, listing them is quicker than parting the rows.
DEFAULT_STEPS = 100_000
QUICK = 20  # With no more working rows than this, a progress bar would cost more than the work.


class ProgrammeSearch:
    """A row's scope is the row and its `judges` nearest rows. A step tallies a group of scopes.

    With independent ties one draw stands for many guesses, so the assignment is the highest-ranked
    guess with the same errors and working score as one that survived.
    """

    def __init__(self, problem: Problem, judges: int) -> None:
        self.predictions, self.splits = problem.predictions, comb(problem.n, problem.w)
        self._n, self._work = problem.n, problem.work
        predicted = np.full(problem.n, UNKNOWN)
        predicted[problem.work] = self.predictions
        self._rows = ScoredRows(problem.labels, predicted, len(problem.classes))
        self._open, self._settled_score = _set_aside(problem.nearest(judges), problem.labels)
        self._solved: dict[tuple[int, float], tuple[Programme, Tally | None]] = {}

    def run(self, rule: Rule, budget: float | None, assign: bool) -> Found:
        w = len(self._work)
        critical, needed = critical_scores(self._n, w, rule.delta)
        critical = critical[self._settled_score :][: len(self._open) + 1]
        needed = needed[self._settled_score :]
        # A tie decides only while the total score stays within one step of the staircase.
        depth = int(np.bincount(critical).max()) if rule.independent else 0
        programme, tally = self._solve(depth, DEFAULT_STEPS if budget is None else budget)
        if tally is None:
            return Found(w, exact=False)
        e, j = _worst_likely(*tally, critical, needed, rule.u, rule.key)
        if e < 0 or not assign:
            return Found(e)
        labels = self._rows.labels.copy()
        programme.assign(self._open, labels, e, j)
        return Found(e, labels[self._work])

    def _solve(self, depth: int, steps: float) -> "tuple[Programme, Tally | None]":
        for (solved_depth, solved_steps), solution in self._solved.items():
            if solved_steps == steps and (solved_depth >= depth > 0 or solved_depth == depth):
                return solution
        programme, tally = Programme(self._rows, depth, steps), None
        with ExitStack() as stack, suppress(OutOfSteps):
            if len(self._work) > QUICK:
                programme.on_step = stack.enter_context(counting("Tallying guesses", None))
            tally = programme.tally(self._open, self._rows.labels)
        self._solved[depth, steps] = programme, tally
        return programme, tally


@dataclass(frozen=True)
class ScoredRows:
    labels: np.ndarray
    predicted: np.ndarray  # UNKNOWN on all but the working rows.
    n_classes: int


class OutOfSteps(Exception):
    pass


class Programme:
    """Tallies the guesses at the unknown labels in some scopes, and traces a best guess back."""

    def __init__(self, rows: ScoredRows, depth: int, steps: float) -> None:
        self._rows, self._depth, self._steps = rows, depth, steps
        self._memo: dict[tuple[bytes, bytes], Tally] = {}
        self.on_step: Callable[[], object] = lambda: None

    def tally(self, scopes: np.ndarray, labels: np.ndarray) -> Tally:
        key = scopes[:, 0].tobytes(), labels[scopes].tobytes()
        if key not in self._memo:
            self.on_step()
            self._steps -= 1
            if self._steps < 0:
                raise OutOfSteps
            self._memo[key] = self._solve(scopes, labels)
        return self._memo[key]

    def assign(self, scopes: np.ndarray, labels: np.ndarray, e: int, j: int) -> None:
        """Write into `labels` the best guess of the tally's entry (e, j)."""
        unknown = _unknown_rows(scopes, labels)
        if self._is_small(unknown):
            outcomes = self._outcomes(scopes, labels, unknown)
            scores = np.where((outcomes[:, 0] == e) & (outcomes[:, 1] == j), outcomes[:, 2], -1)
            _write_guess(labels, unknown, int(scores.argmax()), self._rows.n_classes)
        elif len(groups := self._groups(scopes, labels)) > 1:
            self._assign_apart([(g, self.tally(g, labels)) for g in groups], labels, e, j)
        else:
            branches = self._branches(scopes, labels)
            labels[:] = max(branches, key=lambda fixed: best_at(self.tally(scopes, fixed), e, j))
            self.assign(scopes, labels, e, j)

    def _solve(self, scopes: np.ndarray, labels: np.ndarray) -> Tally:
        unknown = _unknown_rows(scopes, labels)
        if self._is_small(unknown):
            return Tally(*tally_outcomes(self._outcomes(scopes, labels, unknown), self._depth))
        if len(groups := self._groups(scopes, labels)) > 1:
            # Narrow tallies first, so that the running one stays small for longer.
            tallies = [self.tally(group, labels) for group in groups]
            return reduce(both, sorted(tallies, key=lambda tally: tally.best.shape[1]))
        branches = self._branches(scopes, labels)
        return reduce(either, [self.tally(scopes, fixed) for fixed in branches])

    def _assign_apart(
        self, groups: list[tuple[np.ndarray, Tally]], labels: np.ndarray, e: int, j: int
    ) -> None:
        """Halving the groups recomputes a little, and spares storing every partial tally."""
        if len(groups) == 1:
            self.assign(groups[0][0], labels, e, j)
            return
        halves = groups[: len(groups) // 2], groups[len(groups) // 2 :]
        first, second = (reduce(both, [tally for _, tally in half]) for half in halves)
        e_first, j_first = share_out(first, second, e, j)
        self._assign_apart(halves[0], labels, e_first, j_first)
        self._assign_apart(halves[1], labels, e - e_first, j - j_first)

    def _is_small(self, unknown: np.ndarray) -> bool:
        return len(unknown) <= 1 or self._rows.n_classes ** len(unknown) <= LISTED

    def _outcomes(self, scopes: np.ndarray, labels: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        return _list_outcomes(scopes, labels, unknown, self._rows.predicted, self._rows.n_classes)

    def _groups(self, scopes: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
        """The scopes in groups that share no unknown label. Tiny ones are listed together."""
        group = _group_of(scopes, labels)
        order = group.argsort(kind="stable")
        scopes, group = scopes.take(order, axis=0), group[order]
        ends = [*((group[1:] != group[:-1]).nonzero()[0] + 1).tolist(), len(scopes)]
        # Each unknown row heads one scope, so this counts those before each place.
        unknown = [0, *(labels[scopes[:, 0]] == UNKNOWN).cumsum().tolist()]
        # Where guesses are counted, adding a joint group to a long tally costs more than it saves.
        together = 0 if self._depth and len(ends) > 100 else log(LISTED / 4, self._rows.n_classes)
        cuts = [0]
        for start, end in pairwise(ends):
            if unknown[end] - unknown[cuts[-1]] > together:
                cuts.append(start)
        return [scopes[start:end] for start, end in pairwise([*cuts, len(scopes)])]

    def _branches(self, scopes: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
        """`labels` with each class in turn on a central row of a connected group."""
        branches = np.tile(labels, (self._rows.n_classes, 1))
        branches[:, _centre(scopes, labels)] = np.arange(self._rows.n_classes)
        return list(branches)


@kernel
def _score(scopes: np.ndarray, scope: int, labels: np.ndarray) -> bool:
    score = True
    for judge in range(1, scopes.shape[1]):
        score &= labels[np.uint64(scopes[scope, judge])] != labels[np.uint64(scopes[scope, 0])]
    return score


@kernel
def _set_aside(nearest: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, int]:
    """The scopes that hold an unknown label, and the total score of the others."""
    n, judges = nearest.shape
    kept, count, score = np.empty((n, 1 + judges), np.int64), 0, 0
    for row in range(n):
        kept[count, 0], unsettled = row, labels[row] == UNKNOWN
        for judge in range(judges):
            kept[count, 1 + judge] = nearest[row, judge]
            unsettled |= labels[nearest[row, judge]] == UNKNOWN
        score += not unsettled and _score(kept, count, labels)
        count += unsettled
    return kept[:count], score


@kernel
def _unknown_rows(scopes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    rows, count, seen = np.empty(scopes.size, np.int64), 0, np.zeros(len(labels), np.bool_)
    for row in scopes.flat:
        if labels[row] == UNKNOWN and not seen[row]:
            rows[count], seen[row] = row, True
            count += 1
    return rows[:count]


@kernel
def _write_guess(labels: np.ndarray, unknown: np.ndarray, guess: int, n_classes: int) -> None:
    for row in unknown:
        guess, labels[row] = divmod(guess, n_classes)


@kernel
def _list_outcomes(
    scopes: np.ndarray,
    labels: np.ndarray,
    unknown: np.ndarray,
    predicted: np.ndarray,
    n_classes: int,
) -> np.ndarray:
    """The errors, working score and training score of every guess at the `unknown` rows."""
    labels, outcomes = labels.copy(), np.empty((n_classes ** len(unknown), 3), np.int64)
    for guess in range(len(outcomes)):
        _write_guess(labels, unknown, guess, n_classes)
        e, j, i = 0, 0, 0
        for scope in range(len(scopes)):
            row, score = np.uint64(scopes[scope, 0]), _score(scopes, scope, labels)
            working = predicted[row] != UNKNOWN
            e += working & (labels[row] != predicted[row])
            j += working & score
            i += (not working) & score
        outcomes[guess, 0], outcomes[guess, 1], outcomes[guess, 2] = e, j, i
    return outcomes


@kernel
def _group_of(scopes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The connected group of each scope, by union-find; -1 for those with no unknown label."""
    parent, group = np.arange(len(labels)), np.full(len(scopes), -1)
    for _ in range(2):  # The first pass joins, the second reads off the final roots.
        for scope in range(len(scopes)):
            group[scope] = -1
            for row in scopes[scope]:
                if labels[row] == UNKNOWN:
                    while parent[row] != row:
                        parent[row] = parent[parent[row]]
                        row = parent[row]
                    if group[scope] < 0:
                        group[scope] = row
                    parent[row] = group[scope]
    return group


@kernel
def _centre(scopes: np.ndarray, labels: np.ndarray) -> int:
    """The unknown row whose label, once fixed, leaves the smallest largest group."""
    labels, unknown = labels.copy(), _unknown_rows(scopes, labels)
    mentions = np.zeros(len(labels), np.int64)
    for row in scopes.flat:
        mentions[row] += 1
    centre, least = unknown[0], (len(scopes) + 1, 0)
    for row in unknown:
        if mentions[row] > 1:  # Any other row parts nothing.
            labels[row] = 0
            sizes = np.zeros(len(labels), np.int64)
            for group in _group_of(scopes, labels):
                sizes[group] += group >= 0
            labels[row] = UNKNOWN
            if (sizes.max(), -mentions[row]) < least:
                centre, least = row, (sizes.max(), -mentions[row])
    return centre


@kernel
def _worst_likely(
    best: np.ndarray,
    counts: np.ndarray,
    low: int,
    critical: np.ndarray,
    needed: np.ndarray,
    u: float,
    key: int,
) -> tuple[int, int]:
    """The likely entry (e, j) with most errors, or (-1, 0)."""
    for e in range(len(best) - 1, -1, -1):
        for d in range(best.shape[1]):
            j, i = e + d + low, best[e, d]
            if i < 0:
                continue
            if j < critical[i + j]:
                return e, j
            if counts.shape[2] == 0 and j == critical[i + j] and u > needed[i + j]:
                return e, j
            for k in range(min(counts.shape[2], i + 1)):
                m = i - k + j
                guesses = counts[e, d, k] if j == critical[m] else 0.0
                if guesses and best_draw_passes(key, np.array([e, j, m]), guesses, needed[m]):
                    return e, j
    return -1, 0
