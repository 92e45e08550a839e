"""What the progressive bound costs besides its fits, and the default at sizes that could stall."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

import wla
from benchmarks.bounds import draw
from benchmarks.harness import Result, median_seconds
from wla import progress
from wla.data import datasets

CUBE = datasets.cube_linear(200_000, 0)


class Timed(ClassifierMixin, BaseEstimator):
    """Logistic regression that adds up the time of its own fits and predictions."""

    seconds = 0.0

    def fit(self, X: Any, y: Any) -> "Timed":
        self.model_ = self._timed(lambda: LogisticRegression(max_iter=1000).fit(X, y))
        return self

    def predict(self, X: Any) -> Any:
        return self._timed(lambda: self.model_.predict(X))

    def _timed(self, call: Any) -> Any:
        began = time.perf_counter()
        result = call()
        Timed.seconds += time.perf_counter() - began
        return result


def measure() -> Iterator[Result]:
    own, fits = _own_and_fits(datasets.pima(), 200, 200, trials=200)
    yield Result("`progressive` besides its fits, Pima 200/200", own / fits, "of the fits")
    with progress.hidden():
        own, _ = _own_and_fits(CUBE, 100_000, 100_000, trials=3)
        yield Result("`progressive` besides its fits, 100,000/100,000", own, "s")
        yield from _stalls()
        yield from _cliffs()


def _own_and_fits(data: datasets.Dataset, t: int, w: int, trials: int) -> tuple[float, float]:
    """Seconds for one bound, outside and inside the estimator."""
    problems = [draw(data, t, w, trial)[:3] for trial in range(trials)]
    wla.worst_likely_bound(*problems[0], estimator=Timed())
    Timed.seconds, began = 0.0, time.perf_counter()
    for trial, problem in enumerate(problems):
        wla.worst_likely_bound(*problem, estimator=Timed(), rng=trial)
    return (time.perf_counter() - began - Timed.seconds) / trials, Timed.seconds / trials


def _stalls() -> Iterator[Result]:
    for t, w in (12, 31), (4000, 4000), (20_000, 20_000):
        calls = [partial(wla.worst_likely_bound, *draw(CUBE, t, w, n)[:3], rng=n) for n in range(5)]
        yield Result(f"`auto`, linear cube {t}/{w}", median_seconds(calls), "s")


def _cliffs() -> Iterator[Result]:
    ratio = _mean_bound(CUBE, 4000, 4000) / _mean_bound(CUBE, 4000, 4001)
    yield Result("`auto`, bound at 4000/4000 over 4000/4001", max(ratio, 1 / ratio), "times")
    ratio = _mean_bound(CUBE, 2000, 30, 0.001) / _mean_bound(CUBE, 2000, 30, 0.0001)
    yield Result("`auto` at 2000/30, bound at delta 0.001 over 0.0001", ratio, "times")
    y = np.arange(6000) % 60
    X = 100 * y[:, None] + np.random.default_rng(0).normal(size=(len(y), 2))
    separated = datasets.Dataset.of("separated", X, y)
    yield Result(
        "`auto`, 60 separate classes, 1800/150", _mean_bound(separated, 1800, 150), "errors"
    )


def _mean_bound(data: datasets.Dataset, t: int, w: int, delta: float = 0.1) -> float:
    bound = partial(wla.worst_likely_bound, delta=delta)
    return float(np.mean([bound(*draw(data, t, w, n)[:3], rng=n).errors for n in range(40)]))
