"""The filter for any classifier, at any size. docs/progressive.md has the proofs."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wla.errors import InputError, check_count
from wla.filters.base import Filter
from wla.progress import counting
from wla.stats.progressive import Stage
from wla.transductive.labels import UNKNOWN
from wla.transductive.problem import Problem
from wla.transductive.searches.search import Search
from wla.transductive.searches.staged import StagedSearch

# None of these can affect validity.
STAGES = 6
WARM_UP, ROUNDS, STAGES_AFTER_REVIEW = 0.3, 3, 3


@dataclass(frozen=True)
class Progressive(Filter):
    """A holdout test that retrains as it goes: each batch of rows first tests, and then trains.

    The classifier of each stage is a *witness*. Each working row on which it differs from the
    predictions is conceded to the worst case.
    """

    _is_general = True
    stages: int = STAGES  # Each costs a fit. More of them concede slightly fewer rows.

    def __post_init__(self) -> None:
        check_count("stages", self.stages)

    def fits(self, problem: Problem) -> int:
        return self._trainings(problem) if problem.has_estimator else 0

    def _trainings(self, problem: Problem) -> int:
        if problem.review:
            return 1 + ROUNDS + STAGES_AFTER_REVIEW
        return len(cuts(problem.t, self.stages))

    def _prepare(self, problem: Problem, rng: np.random.Generator) -> Search:
        with counting("Training", self._trainings(problem)) as trained:
            predictions = problem.predictions  # First, so that a mistake in the estimator shows.
            trained()
            pool = Pool(problem, trained)
            if problem.review:
                pool.set_aside(problem.review, rng)
                sizes = _evenly(problem.t - len(pool.labelled()), problem.t, STAGES_AFTER_REVIEW)
            else:
                sizes = cuts(problem.t, self.stages)
            # The order owes nothing to the labels: it is never stratified, and never drawn again.
            stages = pool.test(rng.permutation(pool.labelled()), sizes)
        left = pool.held[problem.work]
        return StagedSearch(
            predictions,
            stages,
            w=int(left.sum()),
            possible=int(problem.loss.possible(predictions[left]).sum()),
            review=None if problem.review is None else np.array(pool.review, np.int64),
            note=pool.note(),
        )


def cuts(t: int, stages: int = STAGES) -> list[int]:
    """How many rows train each witness, and last the classifier itself."""
    return _evenly(max(1, t * (1 - min(0.6, 2.5 / t ** (1 / 3)))), t, min(stages, t))


def _evenly(first: float, last: int, stages: int) -> list[int]:
    return sorted({round(first + (last - first) * k / stages) for k in range(stages + 1)})


class Pool:
    """The rows that nothing has yet trained on or set aside. Their roles stay unread."""

    def __init__(self, problem: Problem, trained: Callable[[], None]) -> None:
        self._problem, self._trained, self._failures = problem, trained, list[str]()
        self.held, self._working = np.ones(problem.n, bool), problem.labels == UNKNOWN
        self.review: list[int] = []  # Positions among the working rows, the most doubtful first.

    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.held & ~self._working)

    def set_aside(self, count: int, rng: np.random.Generator) -> None:
        """Take the most doubtful rows off: `count` working rows, and the labelled ones between."""
        problem, position = self._problem, np.full(self._problem.n, -1)
        position[problem.work] = np.arange(problem.w)
        self.held[rng.permutation(problem.train)[: max(1, round(WARM_UP * problem.t))]] = False
        for done in range(ROUNDS):
            if quota := (done + 1) * count // ROUNDS - len(self.review):
                confidence = self._ask(problem.classifier.confidence)
                rows = rng.permutation(np.flatnonzero(self.held))  # Ties fall in a new order.
                if confidence is not None:
                    rows = rows[np.argsort(confidence[rows], kind="stable")]
                working = np.flatnonzero(position[rows] >= 0)[:quota]
                self.held[rows[: working[-1] + 1]] = False
                self.review += position[rows[working]].tolist()

    def test(self, order: np.ndarray, sizes: list[int]) -> list[Stage]:
        """Let the labelled rows, in this order, join the training rows up to each size in turn."""
        problem, stages = self._problem, []
        left = self.held[problem.work]
        work, predictions = problem.work[left], problem.predictions[left]
        trained = problem.t - len(order)
        for size, next_size in pairwise(sizes):
            self.held[order[: size - trained]] = False
            if len(work) and (witness := self._ask(problem.classifier.predict)) is not None:
                rest, batch = order[size - trained :], next_size - size
                lost = problem.loss.incurred(witness[rest], problem.labels[rest])
                conceded = problem.loss.conceded(predictions, witness[work])
                counts = (int(np.count_nonzero(each)) for each in (lost[:batch], lost, conceded))
                stages.append(Stage(len(rest), batch, *counts))
        return stages

    def note(self) -> str:
        if not self._failures:
            return ""
        return (
            f"{len(self._failures)} of the fits on fewer rows failed and were skipped, which "
            f"leaves the bound valid but looser. The first error: {self._failures[0]}"
        )

    def _ask(self, question: Callable[..., np.ndarray]) -> np.ndarray | None:
        """The answer, by row number, of the classifier trained on the labelled rows taken off.

        It sees all other rows in one call. If it fails, that is the doing of its own few rows.
        """
        problem = self._problem
        untrained = self.held | self._working
        try:
            answer = question(problem.labels, untrained)
        except Exception as error:
            if not problem.has_estimator or isinstance(error, InputError | MemoryError):
                raise
            self._failures.append(" ".join(f"{type(error).__name__}: {error}".split())[:200])
            return None
        finally:
            self._trained()
        by_row = np.zeros(problem.n, answer.dtype)
        by_row[untrained] = answer
        return by_row
