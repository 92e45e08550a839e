"""`python -m benchmarks.auto_map [PART ...]`: the map from which `auto` takes its rule.

Each row is a setting. Each candidate has its mean bound, with the median seconds for one bound in
brackets, on the same trials. The classifier is 1-NN, except in the part `estimator`.
A candidate is left out where it could not finish.
"""

import statistics
import sys
import time
from collections.abc import Iterator
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import wla
from benchmarks.bounds import draw
from wla import progress
from wla.data import datasets
from wla.filters import Cells, Centred, Filter, Loo, Progressive

SPREAD = {"easy": 8.0, "noisy": 1.5}  # The distance between two classes' centres.
REAL = {"pima": 768, "breast_cancer": 569, "krkp": 3196, "wine": 178, "digits": 1797, "car": 1728}


class Setting(NamedTuple):
    data: str
    t: int
    w: int
    classes: int = 2
    columns: int = 3
    delta: float = 0.1
    estimator: bool = False


SIZES = [
    *((12, 5), (12, 15), (12, 22), (12, 31), (50, 15), (50, 30), (50, 50)),
    *((200, 30), (200, 50), (200, 100), (200, 200), (1000, 30), (1000, 100), (1000, 400)),
    *((5000, 30), (5000, 200)),
]
PARTS = {
    "sizes": [Setting(data, t, w) for t, w in SIZES for data in SPREAD],
    "classes": [
        Setting(data, 400, w, classes, columns=10)
        for classes in (3, 10, 60)
        for w in (4, 9, 18, 100)
        for data in SPREAD
    ],
    "columns": [
        Setting(data, 400, w, columns=columns)
        for columns in (10, 30, 100)
        for w in (25, 100)
        for data in SPREAD
    ],
    "delta": [
        Setting(data, t, w, delta=delta)
        for delta in (0.01, 0.001, 0.0001)
        for t, w in ((200, 10), (400, 100), (2000, 30))
        for data in SPREAD
    ],
    # Sizes at which `centred` is within an estimator's default `max_fits`.
    "estimator": [
        Setting(data, t, w, estimator=True)
        for data in ("pima", "breast_cancer")
        for t, w in ((8, 2), (10, 1), (20, 1))
    ],
    "real": [
        Setting(data, t, w)
        for data, rows in REAL.items()
        for t, w in ((100, 8), (100, 50), (400, 40), (400, 100))
        if t + w <= rows
    ],
}


class NearestMean(ClassifierMixin, BaseEstimator):
    """A stable learner that is quick enough to fit a million times."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NearestMean":
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)]


@cache
def dataset(name: str, classes: int, columns: int) -> datasets.Dataset:
    """A real set, or normal clouds around centres that are on average `SPREAD` apart."""
    if name in REAL:
        return getattr(datasets, name)()
    rng = np.random.default_rng([classes, columns])
    centres, y = rng.normal(size=(classes, columns)), np.arange(12_000) % classes
    centres *= SPREAD[name] / np.linalg.norm(centres - np.roll(centres, 1, axis=0), axis=1).mean()
    return datasets.Dataset.of(name, centres[y] + rng.normal(size=(len(y), columns)), y)


def candidates(setting: Setting, classes: int) -> Iterator[tuple[str, Filter | None]]:
    centred = Centred(max(1000, ceil(20 / setting.delta)))
    guesses = classes**setting.w * centred.partitions // 1000
    yield "centred", centred if guesses <= 2 ** (32 if 4 * setting.w <= setting.t else 22) else None
    yield "cells", Cells() if setting.w > 10 else None
    yield "loo", Loo() if setting.delta < 0.01 else None
    yield "progressive", Progressive()
    yield "18 stages", Progressive(18)


def row(setting: Setting) -> str:
    data = dataset(setting.data, setting.classes, setting.columns)
    count = min(max(8, 600 // setting.w), 150)
    trials = [draw(data, setting.t, setting.w, n)[:3] for n in range(count)]
    estimator = NearestMean() if setting.estimator else None

    def bound(filter: Filter | str, trial: int) -> tuple[wla.Bound, float]:
        began = time.process_time()
        options = {"filter": filter, "delta": setting.delta, "classes": data.classes, "rng": trial}
        result = wla.worst_likely_bound(*trials[trial], estimator=estimator, **options)
        return result, time.process_time() - began

    entries = [setting.data, len(data.classes), data.X.shape[1], f"{setting.t}/{setting.w}"]
    entries += [setting.delta, bound("auto", 0)[0].filter]
    for _, filter in candidates(setting, len(data.classes)):
        if filter is None:
            entries.append("")
            continue
        bounds, seconds = zip(*(bound(filter, n) for n in range(len(trials))), strict=True)
        mean = statistics.mean(each.rate for each in bounds)
        entries.append(f"{mean:.3f} ({statistics.median(seconds):.2g})")
    return f"| {' | '.join(map(str, entries))} |"


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"unknown part {min(unknown)}; choose from {', '.join(PARTS)}")
    header = ["data", "classes", "columns", "t/w", "delta", "auto picks"]
    header += dict(candidates(PARTS["sizes"][0], 2))
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    with progress.hidden():
        for part in parts or PARTS:
            for setting in PARTS[part]:
                print(row(setting), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
