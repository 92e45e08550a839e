"""What models predicted for rows that they had not seen. One such record serves every question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wla.stats.betting import Bets, weights
from wla.stats.progressive import Stage
from wla.stats.walk import rows_kept
from wla.transductive.counts import ALL_ERRORS, Loss
from wla.transductive.design import Design
from wla.transductive.searches.staged import GroupedSearch, StagedSearch


class Witness(NamedTuple):
    predictions: np.ndarray  # By row.
    pool: np.ndarray  # The tested rows that it has not trained on, in the order of the test.
    batch: int  # How many of them test it. The others test later witnesses.


@dataclass(frozen=True)
class Evidence:
    design: Design
    labels: np.ndarray  # By row.
    predictions: np.ndarray  # Those to be bounded, for `design.work`.
    witnesses: Sequence[Witness]
    review: np.ndarray | None = None  # Positions in `design.work` that are set aside.
    note: str = ""
    audited: np.ndarray | None = None  # A fixed model's predictions, by row.

    @property
    def kept(self) -> np.ndarray:
        """Which of `design.work` the bounds are about."""
        kept = np.ones(len(self.predictions), bool)
        kept[[] if self.review is None else self.review] = False
        return kept

    def search(
        self, loss: Loss = ALL_ERRORS, within: np.ndarray | None = None
    ) -> StagedSearch | GroupedSearch:
        """For the losses on the rows `within`, a mask that owes nothing to labels or roles."""
        within = np.ones(len(self.labels), bool) if within is None else within
        if self.audited is not None:  # Rows that cannot be a loss would only blur the test.
            within = within & loss.possible(self.audited)
        asked = self.kept & within[self.design.work]
        work, predictions = self.design.work[asked], self.predictions[asked]
        possible = int(loss.possible(predictions).sum())
        found = list(self._losses(loss, within, work, predictions)) if possible else []
        groups = self.design.groups
        if groups is None or not found or (weight := self._weights(groups, within)) is None:
            stages = [
                Stage(len(pool), batch, int(lost[:batch].sum()), int(lost.sum()), conceded)
                for pool, lost, batch, conceded in found
            ]
            return StagedSearch(
                self.predictions, stages, len(work), possible, self.review, self.note
            )
        steps = [_bets(groups[pool], weight[pool] * lost, *rest) for pool, lost, *rest in found]
        bets = Bets(*map(np.concatenate, zip(*steps, strict=True)))
        working = self.design.units(work)
        return GroupedSearch(self.predictions, bets, working, weight[work], possible, self.note)

    def _losses(
        self, loss: Loss, within: np.ndarray, work: np.ndarray, predictions: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, int, int]]:
        """For each witness: its pool, its losses there, its batch, and the rows it concedes."""
        for witness in self.witnesses:
            inside = within[witness.pool]
            if batch := int(inside[: witness.batch].sum()):
                pool = witness.pool[inside]
                lost = loss.incurred(witness.predictions[pool], self.labels[pool])
                conceded = loss.conceded(predictions, witness.predictions[work])
                yield pool, lost, batch, int(conceded.sum())

    def _weights(self, groups: np.ndarray, within: np.ndarray) -> np.ndarray | None:
        """Each row's weight in its group's score, or None if no two rows share a group."""
        rows = np.concatenate([self.design.tested, self.design.work])
        rows = rows[within[rows]]
        present, numbers = np.unique(groups[rows], return_inverse=True)
        if len(present) == len(rows):
            return None
        by_row = np.zeros(len(within))
        by_row[rows] = weights(numbers)
        return by_row


def _bets(groups: np.ndarray, losses: np.ndarray, batch: int, conceded: int) -> Bets:
    """One witness's bets, from the groups and the weighted losses of the rows in its pool."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    scores, count = np.add.reduceat(losses, starts), int(np.sum(starts < batch))
    left, known = np.arange(len(scores), 0, -1), scores[::-1].cumsum()[::-1]
    return Bets(scores[:count], left[:count], known[:count], np.full(count, conceded))


def audited(
    design: Design,
    labels: np.ndarray,
    predictions: np.ndarray,
    rng: np.random.Generator,
    aside: np.ndarray | None = None,
) -> Evidence:
    """A model that never saw the labels is its own witness, and concedes nothing.

    The rows `aside`, from `most_doubtful`, are neither tested nor bounded.
    """
    pool, review = design.tested, None
    if aside is not None:
        pool, review = pool[~np.isin(pool, aside)], np.flatnonzero(np.isin(design.work, aside))
    witness = Witness(predictions, design.shuffled(pool, rng)[0], len(pool))
    own = predictions[design.work]
    return Evidence(design, labels, own, [witness], review, audited=predictions)


def by_doubt(rows: np.ndarray, confidence: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`rows` from the most doubtful on. Ties fall in a new order, which cannot reflect roles."""
    rows = rng.permutation(rows)
    return rows[np.argsort(np.nan_to_num(confidence[rows], nan=-np.inf), kind="stable")]


def most_doubtful(rows: np.ndarray, work: np.ndarray, count: int) -> np.ndarray:
    """The first `rows`, up to the one that makes `count` working rows and no further."""
    ends = np.r_[0, 1 + np.flatnonzero(np.isin(rows, work))]
    return rows[: ends[count]]


def review_for_target(
    rows: np.ndarray, work: np.ndarray, wrong: np.ndarray, allowed: int, delta: float
) -> np.ndarray:
    """The positions in `work` to check, so that at most `allowed` of the others are wrong.

    `rows` are the test and working rows from `by_doubt`, and `wrong` marks mistakes by row.
    """
    walk = rows[::-1]
    working = np.isin(walk, work)
    kept = rows_kept(working, wrong[walk] & ~working, allowed, delta)
    return np.flatnonzero(np.isin(work, walk[working][kept:]))
