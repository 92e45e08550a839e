"""What bounds are measured against. A rival rejects no guesses, and may see more than a filter."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import floor, sqrt
from statistics import NormalDist

import numpy as np

from wla.errors import InputError
from wla.stats.hypergeometric import most_errors
from wla.study.design import Method
from wla.study.trial import Outcome, Trial


class Rival(ABC):
    default_ties: str

    def run(self, trial: Trial, method: Method, deltas: Sequence[float]) -> list[Outcome]:
        predictions, claims = self.claims(trial, method, deltas)
        errors = trial.errors(predictions, trial.work)
        return [Outcome(errors, claim, 1, method.component.name) for claim in claims]

    @abstractmethod
    def claims(
        self, trial: Trial, method: Method, deltas: Sequence[float]
    ) -> tuple[np.ndarray, list[int]]:
        """Predictions for the working rows, and the most errors claimed for them at each delta."""


class CrossValidation(Rival):
    """The 10-fold error e plus z * sqrt(e (1 - e) / t): common, and with no guarantee."""

    default_ties = "none"
    FOLDS = 10

    def claims(
        self, trial: Trial, method: Method, deltas: Sequence[float]
    ) -> tuple[np.ndarray, list[int]]:
        problem = trial.judged
        t, w, train = problem.t, problem.w, problem.train
        if t < 2:
            raise InputError(f"t must be at least 2 for cross-validation, not {t}")
        errors = 0
        for start in range(min(self.FOLDS, t)):
            fold = train[start :: self.FOLDS]  # A problem's rows are in random order.
            predicted = problem.predict(problem.labels, np.concatenate([fold, problem.work]))
            errors += int(np.count_nonzero(predicted[:-w] != problem.labels[fold]))
        spread = sqrt(errors * (t - errors) / t)
        # A count exceeds w * rate exactly when it exceeds the floor of that, so rounding down
        # leaves the failures as they are.
        counts = [floor(w * (errors - NormalDist().inv_cdf(d) * spread) / t) for d in deltas]
        return problem.predictions, [min(max(count, 0), w) for count in counts]


class Limit(Rival):
    """The holdout bound for the full classifier, tested on t more rows for free.

    Where fewer are spare, working rows make up the number. That keeps the mean of the claim, since
    any rows outside the training rows err alike, but lowers its failure rate.
    """

    default_ties = "shared"

    def claims(
        self, trial: Trial, method: Method, deltas: Sequence[float]
    ) -> tuple[np.ndarray, list[int]]:
        setting, rng, w = trial.setting, trial.rng(method), len(trial.work)
        drawn = np.concatenate([trial.train, trial.work])
        spare = np.delete(np.arange(len(trial.dataset.y)), drawn)
        if not len(spare):
            raise InputError(f"filter=limit needs t + w below the rows of {trial.dataset.name}")
        extra = rng.permutation(spare)[: setting.t]
        rows = np.concatenate([trial.work, extra])
        predictions = trial.pose(setting.predictions or setting.classifier, rows).predictions
        wrong = predictions != trial.dataset.y[rows]
        tested = wrong[w:]
        if short := setting.t - len(tested):
            tested = np.concatenate([tested, rng.permutation(wrong[:w])[:short]])
        errors, size = int(tested.sum()), len(tested)
        u = 1.0 if method.ties == "none" else 1.0 - rng.random()
        return predictions[:w], [int(most_errors(errors, size, w, d, u)) for d in deltas]
