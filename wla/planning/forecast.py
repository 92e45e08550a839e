"""Simulated futures: counts of errors drawn from the learning curves, and the bounds they give.

A future has no rows and fits no classifier, so it can have any t and w.
"""

import numpy as np

from wla.filters.progressive import STAGES_AFTER_REVIEW, WARM_UP, cuts
from wla.planning.learning import Learning
from wla.planning.question import HELD_OUT, Basis, Outcomes, Question
from wla.stats.progressive import Stage, most_losses

FUTURES = 200


def forecast_audit(errors: int, checked: int, question: Question, t: int) -> Outcomes:
    """An audit of t new rows alone, for a model that made `errors` on the rows `checked` so far."""
    from scipy.stats import betabinom

    rng = np.random.default_rng(question.seed)
    shape = errors + 0.5, checked - errors + 0.5
    # Evenly spread over what the t rows may hold, so that chance does not roughen the curve.
    found = np.searchsorted(betabinom.pmf(np.arange(t + 1), t, *shape).cumsum(), _evenly())
    draws = zip(found.tolist(), question.tie_draws(FUTURES, rng).tolist(), strict=True)
    bounds = np.array([question.tested_once(k, t, u) for k, u in draws])
    left = question.w * (found + shape[0]) / (t + sum(shape))
    return Outcomes(t, question.w, Basis.EXTRAPOLATED, bounds, left, holdout=None)


def forecast(learning: Learning, question: Question, t: int, margin: float = 1.0) -> Outcomes:
    """The progressive bound from t new labels.

    `margin` scales its distance from the errors, so that it can stand for another filter.
    """
    futures, w = Futures(learning, question, t), question.bounded
    errors = w * futures.true_rate
    bounds = futures.rounded(errors + margin * (futures.progressive() - errors))
    return Outcomes(t, w, Basis.EXTRAPOLATED, np.clip(bounds, 0, w), errors, futures.holdout())


class Futures:
    """Each has one of the learning curves, and its own luck in today's rows and in the new ones."""

    def __init__(self, learning: Learning, question: Question, t: int) -> None:
        from scipy.special import betaincinv

        self._learning, self._question, self._t = learning, question, t
        self._rng = rng = np.random.default_rng(question.seed)
        self._curves = rng.permutation(FUTURES) % len(learning.floors)
        self._u = question.tie_draws(FUTURES, rng).tolist()
        # After a review, only labelled rows as confident as the bounded ones can test.
        self._kept = max(round(t * question.bounded / question.w), 1)

        # Today's rows may have been easier or harder than most. Jeffreys' prior says by how much.
        today, rows = float(learning.errors(learning.rows).mean()), learning.tested
        luck = betaincinv(today * rows + 0.5, (1 - today) * rows + 0.5, _evenly()) / today
        measured = self._measured(t)
        self.true_rate = np.minimum(luck * measured, 1)
        # A row that is hard for one witness is hard for all, so one draw serves every size.
        self._hardness = rng.binomial(self._kept, self.true_rate) / (self._kept * measured)

    def progressive(self) -> np.ndarray:
        t, w, delta = self._t, self._question.bounded, self._question.delta
        sizes = self._cuts()
        batches = np.diff(sizes)
        wrong = np.array([self._wrong(size) for size in sizes[:-1]])
        losses = deal(np.minimum.accumulate(wrong), self._kept, batches, self._rng)
        stages = np.empty((FUTURES, len(batches), len(Stage._fields)), int)
        for k, size in enumerate(sizes[:-1]):
            conceded = self._rng.binomial(w, self._learning.disagreement(size, t), FUTURES)
            stage = t - size, batches[k], losses[k, k], losses[k, k:].sum(axis=0), conceded
            stages[:, k] = np.transpose(np.broadcast_arrays(*stage))
        futures = zip(stages.tolist(), self._u, strict=True)
        return np.array([most_losses([*map(Stage._make, s)], w, w, delta, u) for s, u in futures])

    def holdout(self) -> np.ndarray:
        tested = max(round(HELD_OUT * self._kept), 1)
        wrong = self._wrong(round((1 - HELD_OUT) * self._t))
        found = self._rng.hypergeometric(wrong, self._kept - wrong, tested)
        futures = zip(found.tolist(), self._u, strict=True)
        return np.array([self._question.tested_once(k, tested, u) for k, u in futures])

    def rounded(self, values: np.ndarray) -> np.ndarray:
        """Up or down at random, which keeps the mean."""
        return np.floor(np.round(values, 6) + self._rng.random(FUTURES)).astype(int)

    def _measured(self, size: int) -> np.ndarray:
        return self._learning.errors(size)[self._curves]

    def _wrong(self, size: int) -> np.ndarray:
        """The labelled rows that a classifier gets wrong after training on `size` others."""
        return self.rounded(np.minimum(self._hardness * self._measured(size), 1) * self._kept)

    def _cuts(self) -> list[int]:
        t = self._t
        if not self._question.review:
            return cuts(t)
        first = t - max(round((1 - WARM_UP) * self._kept), 1)  # The doubtful rows have trained too.
        return sorted({round(size) for size in np.linspace(first, t, STAGES_AFTER_REVIEW + 1)})


def deal(wrong: np.ndarray, rows: int, batches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Errors by witness, batch and future, when the batches are drawn from `rows` at random.

    `wrong` has the errors on all the rows, by witness and future. A witness errs only where the
    one before it does.
    """
    dealt = np.zeros((len(wrong), len(batches), wrong.shape[1]), int)
    for j, batch in enumerate(batches):
        among, drawn = rows, batch
        for k, errors in enumerate(wrong):
            dealt[k, j] = rng.hypergeometric(errors, among - errors, drawn)
            among, drawn = errors, dealt[k, j]
        wrong, rows = wrong - dealt[:, j], rows - batch
    return dealt


def _evenly() -> np.ndarray:
    return (np.arange(FUTURES) + 0.5) / FUTURES
