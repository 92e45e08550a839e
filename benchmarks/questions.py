"""`python -m benchmarks.questions [PART ...]`: how tight the progressive bound's other uses are.

Entries are the mean actual rate, the mean bound and how often it failed, at delta 0.1.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

import wla
from benchmarks.bounds import draw
from wla import progress
from wla.classifiers import by_name
from wla.data import datasets
from wla.filters import Progressive

TRIALS = 400
DATA = {
    **{name: getattr(datasets, name) for name in ("pima", "breast_cancer", "votes", "krkp")},
    **{name: getattr(datasets, name) for name in ("car", "wine", "digits")},
    "cube_xor": lambda: datasets.cube_xor(1100, 0),
}


def missed() -> Iterator[list[str]]:
    yield ["data, t/w", "classifier", "missed rows of the rarer class"]
    for name, classifier, t, w, trials in [
        ("pima", "logistic", 200, 15, 1000),
        ("pima", "logistic", 200, 200, TRIALS),
        ("pima", "forest", 200, 200, 100),
        ("breast_cancer", "logistic", 40, 10, 1000),
        ("breast_cancer", "logistic", 100, 10, 1000),
        ("breast_cancer", "logistic", 150, 400, TRIALS),
    ]:
        count = wla.Missed(np.bincount(DATA[name]().y).argmin())
        yield [f"{name} {t}/{w}", classifier, _entry(name, classifier, t, w, trials, count=count)]


def review() -> Iterator[list[str]]:
    yield ["data, t/w", "logistic, all rows", "after a review of 30%"]
    for name, t, w, trials in [
        ("breast_cancer", 100, 10, 1000),
        ("breast_cancer", 150, 400, TRIALS),
        ("krkp", 300, 1000, TRIALS),
        ("pima", 200, 200, TRIALS),
        ("car", 300, 1000, TRIALS),
    ]:
        entries = (_entry(name, "logistic", t, w, trials, review=n) for n in (None, 3 * w // 10))
        yield [f"{name} {t}/{w}", *entries]


def classifiers() -> Iterator[list[str]]:
    names = "1nn", "logistic", "auto"
    yield ["data, t/w", *names]
    sizes = [(name, 150, 150) for name in ("pima", "breast_cancer", "votes", "krkp")]
    for name, t, w in [*sizes, ("cube_xor", 100, 10)]:
        yield [f"{name} {t}/{w}", *(_entry(name, each, t, w, 100) for each in names)]


def stages() -> Iterator[list[str]]:
    counts = 3, 6, 18
    yield ["data, t/w", "classifier", *(f"{count} stages" for count in counts)]
    for name, classifier, t, w in [
        ("pima", "logistic", 200, 200),
        ("votes", "tree", 100, 20),
        ("car", "tree", 300, 300),
        ("digits", "1nn", 100, 50),
    ]:
        entries = (_entry(name, classifier, t, w, TRIALS, filter=Progressive(n)) for n in counts)
        yield [f"{name} {t}/{w}", classifier, *entries]


def _entry(name: str, classifier: str, t: int, w: int, trials: int, **options: Any) -> str:
    data, results = DATA[name](), []
    for trial in range(trials):
        *rows, truth = draw(data, t, w, trial)
        bound = wla.worst_likely_bound(
            *rows, estimator=by_name(classifier), classes=data.classes, rng=trial, **options
        )
        lost = bound.predictions != truth
        if bound.count is not None:
            lost &= truth == bound.count.label
        lost = np.delete(lost, [] if bound.review is None else bound.review)
        results.append((lost.mean(), bound.rate, lost.sum() > bound.errors))
    return "{:.3f}, {:.3f} ({:.1%})".format(*np.mean(results, axis=0))


PARTS = {part.__name__: part for part in (missed, review, classifiers, stages)}


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"unknown part {min(unknown)}; choose from {', '.join(PARTS)}")
    with progress.hidden():
        for part in parts or PARTS:
            for number, row in enumerate(PARTS[part]()):
                print(f"| {' | '.join(row)} |", flush=True)
                if number == 0:
                    print(f"|{'---|' * len(row)}")
            print()


if __name__ == "__main__":
    main(sys.argv[1:])
