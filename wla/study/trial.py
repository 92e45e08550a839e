"""One trial: rows drawn at random from a data set, and the bounds that methods put on them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wla.bound import bounds_for
from wla.errors import InputError
from wla.study.design import Method, Setting, digest
from wla.study.rivals import Rival
from wla.transductive.problem import Problem, pose
from wla.transductive.template import template_of


class Outcome(NamedTuple):
    errors: int
    bound: int
    exact: int
    used: str


class Trial:
    """Its rows depend on the seed, the data set, t, w and its number, and on nothing else."""

    def __init__(self, setting: Setting, number: int) -> None:
        self.setting, self.dataset = setting, setting.dataset
        t, w, rows = setting.t, setting.w, len(self.dataset.y)
        if t + w > rows:
            raise InputError(
                f"t + w must be at most the {rows} rows of {self.dataset.name}, not {t} + {w}"
            )
        self._key = int(digest(setting.seed, self.dataset.name, t, w, number), 16)
        self._rng = np.random.default_rng(self._key)
        drawn = self._rng.choice(rows, t + w, replace=False)
        self.train, self.work = drawn[:t], drawn[t:]

    def run(self, method: Method, deltas: Sequence[float]) -> list[Outcome]:
        """The outcome at each delta, whatever other methods have run on this trial."""
        name, filter = method.filter.name, method.filter.value
        rng = np.random.default_rng(self._key << 64 | method.stream)
        if isinstance(filter, Rival):
            predictions, claims = filter.claims(self, deltas, method.ties, rng)
            return [Outcome(self.errors(predictions, self.work), c, 1, name) for c in claims]
        bounds = bounds_for(
            self._problem, filter, deltas, ties=method.ties, rng=rng, **method.limits
        )
        return [
            # Some filters bound a classifier of their own, so each bound brings its predictions.
            Outcome(
                self.errors(bound.predictions, self.work),
                int(bound.errors),
                int(bound.exact),
                name if bound.filter == filter.name else bound.filter,
            )
            for bound in bounds
        ]

    def errors(self, predictions: np.ndarray, rows: np.ndarray) -> int:
        return int(np.count_nonzero(predictions != self.dataset.y[rows]))

    def predict(self, train: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Labels for `rows` from the classifier whose errors count, trained on `train`."""
        X, y = self.dataset.X, self.dataset.y
        estimator = (self.setting.predictions or self.setting.classifier).value
        if estimator is None:
            from scipy.spatial import KDTree

            return y[train[KDTree(X[train]).query(X[rows])[1]]]
        if np.all(y[train] == y[train[0]]):  # Many estimators refuse to learn one class.
            return np.full(len(rows), y[train[0]])
        model = template_of(estimator, self._key % 2**32)
        return model.fit(X[train], y[train]).predict(X[rows])

    @cached_property
    def _problem(self) -> Problem:
        X, y = self.dataset.X, self.dataset.y
        return pose(
            X[self.train],
            y[self.train],
            X[self.work],
            estimator=self.setting.classifier.value,
            predictions=self.predict(self.train, self.work) if self.setting.predictions else None,
            classes=self.dataset.classes,
            rng=self._rng,
        )
