"""How far off `wla plan` is: it sees 100 labels, and then the bound is taken from 300."""

import time
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.stats import hypergeom

import wla
from benchmarks.harness import Result
from wla.classifiers import by_name
from wla.data import datasets
from wla.planning.plan import plan_training
from wla.planning.question import Question, Sample
from wla.progress import hidden

TODAY, LATER, W = 100, 300, 130  # Votes has only 435 rows.
DRAWS, TRIALS = 12, 10
DATA = datasets.pima, datasets.breast_cancer, datasets.votes, datasets.krkp, datasets.car
METHODS = ("logistic", 0), ("1nn", 0), ("logistic", 39)


def measure(unit: float) -> Iterator[Result]:
    for classifier, review in METHODS:
        method = classifier + (f" with a review of {review}" if review else "")
        covered = []
        for load in DATA:
            with hidden():
                real, told, low, high, labels = _draws(data := load(), classifier, review)
            covered += [*((low <= real) & (real <= high))]
            name = (
                f"plan, {data.name}, {method}: forecast {told.mean():.3f}, real {real.mean():.3f}, "
                f"labels {np.quantile(labels, 0.5, method='lower'):g}; mean miss"
            )
            yield Result(name, float(np.abs(told - real).mean()), "of the rows")
        yield Result(f"plan, {method}: real bounds from low to high", 100 * np.mean(covered), "%")
    yield Result(
        "audit that stops at 100 if content, or else at 300: fails", _peeking(), "at worst"
    )

    data, began = datasets.pima(), time.perf_counter()
    sample = Sample(data.X[:200], data.y[:200], [0, 1], by_name("logistic"))
    with hidden():
        plan_training(sample, Question(1000, target=0.3))
    yield Result(
        "plan for logistic regression, 200/1000", (time.perf_counter() - began) / unit, "units"
    )


def _draws(data: datasets.Dataset, classifier: str, review: int) -> np.ndarray:
    """By draw: the real rate; the plan's median, low and high; and the labels that it asks for.

    Its target is the median of the real rates, so the right number of labels is about `LATER`.
    """
    estimator, classes = by_name(classifier), data.classes.tolist()
    orders = [np.random.default_rng(draw).permutation(len(data.y)) for draw in range(DRAWS)]
    real = [
        wla.worst_likely_bound(
            data.X[order[:LATER]], data.y[order[:LATER]], data.X[order[-W:]], estimator=estimator,
            classes=classes, review=review or None, ties="none", rng=draw,
        ).rate
        for draw, order in enumerate(orders)
    ]  # fmt: skip
    question, rows = Question(W, review=review, target=float(np.median(real))), []
    for order, rate in zip(orders, real, strict=True):
        sample = Sample(data.X[order[:TODAY]], data.y[order[:TODAY]], classes, estimator)
        plan = plan_training(sample, question, [LATER], TRIALS)
        rates = [plan.steps[0].quantile(share) / question.bounded for share in (0.5, 0.1, 0.9)]
        rows.append([rate, *rates, plan.answer.even.t if plan.answer.even else np.inf])
    return np.transpose(rows)


def _peeking(rows: int = 1000, target: float = 0.1) -> float:
    """The exact chance of failure at delta 0.1, for the worst number of errors among the rows."""

    @cache
    def bound(errors: int, checked: int) -> int:
        return Question(rows - checked).tested_once(errors, checked, 1.0)

    def fails(total: int) -> float:
        chance, more = 0.0, np.arange(LATER - TODAY + 1)
        for first, p in enumerate(hypergeom.pmf(range(min(total, TODAY) + 1), rows, total, TODAY)):
            if bound(first, TODAY) <= target * (rows - TODAY):
                chance += p * (total - first > bound(first, TODAY))
            elif p > 1e-9:
                wrong = total - first - more > [bound(first + k, LATER) for k in more.tolist()]
                chance += (
                    p * hypergeom.pmf(more, rows - TODAY, total - first, LATER - TODAY) @ wrong
                )
        return chance

    return max(map(fails, range(60, 141)))  # Far from the target, one of the looks never happens.
