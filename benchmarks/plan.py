"""How far off `wla plan` is: it sees 100 labels, and then the real bound is taken on other rows."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

import wla
from benchmarks.harness import ROOT, Result
from wla.classifiers import by_name
from wla.data import datasets
from wla.filters import Auto
from wla.planning.forecast import tested_once
from wla.planning.question import Pilot, Question
from wla.planning.survey import EVEN, HIGH, LOW, survey_training
from wla.progress import hidden

TODAY, LATER, W = 100, 300, 130  # Votes has only 435 rows.
REHEARSED, FEW = 50, 50  # A t and a w that today's labels can rehearse.
DRAWS, REAL = 10, 30  # Plans, and the real bounds that each is compared with.
DATA = datasets.pima, datasets.breast_cancer, datasets.votes, datasets.krkp, datasets.car
METHODS = ("logistic", 0), ("1nn", 0), ("logistic", 39)


def measure(unit: float) -> Iterator[Result]:
    for classifier, review in METHODS:
        method = classifier + (f" with a review of {review}" if review else "")
        found = pd.DataFrame([_extrapolated(load(), classifier, review) for load in DATA])
        for row in found.itertuples():
            name = (
                f"plan, {row.data}, {method}: forecast {row.told:.3f}, real {row.real:.3f}, labels "
                f"{row.labels:g}; real bounds from low to high"
            )
            yield Result(name, 100 * row.held, "%")
        yield Result(f"plan, {method}: real bounds from low to high", 100 * found.held.mean(), "%")
        yield Result(f"plan, {method}: ranges with {LATER} labels", 100 * found.ranged.mean(), "%")
        if not review:
            held = np.mean([_rehearsed(load(), classifier) for load in DATA])
            yield Result(
                f"plan, {method}, rehearsed: real bounds from low to high", 100 * held, "%"
            )
    yield Result(
        "audit that stops at 100 if content, or else at 300: fails", _peeking(), "at worst"
    )

    began = time.perf_counter()
    wla.plan(ROOT / "docs/examples/biopsies.csv", "diagnosis", target="10%")
    yield Result("default plan, 200/100", (time.perf_counter() - began) / unit, "units")


def _extrapolated(data: datasets.Dataset, classifier: str, review: int) -> dict:
    """The target is the median of the real rates, so the right number of labels is `LATER`."""
    real = _real(data, classifier, LATER, Question(W, review=review))
    question = Question(W, review=review, target=np.median(real) / (W - review))
    surveys = _surveys(data, classifier, LATER, question)
    labels = {
        chance: np.array([s.fewest[chance].t if chance in s.fewest else np.inf for s in surveys])
        for chance in (LOW, EVEN, HIGH)
    }
    return {
        "data": data.name,
        "told": np.mean([survey.steps[0].bounds for survey in surveys]) / question.bounded,
        "real": real.mean() / question.bounded,
        "held": _held(real, surveys),
        "labels": np.quantile(labels[EVEN], 0.5, method="lower"),
        "ranged": np.mean((labels[LOW] <= LATER) & (labels[HIGH] >= LATER)),
    }


def _rehearsed(data: datasets.Dataset, classifier: str) -> float:
    case = data, classifier, REHEARSED, Question(FEW)
    return _held(_real(*case), _surveys(*case))


def _held(real: np.ndarray, surveys: list) -> float:
    steps = [survey.steps[0] for survey in surveys]
    return np.mean([(s.quantile(0.1) <= real) & (real <= s.quantile(0.9)) for s in steps])


@hidden()
def _surveys(data: datasets.Dataset, classifier: str, t: int, question: Question) -> list:
    chosen = {"filter_for": lambda t: Auto()} if classifier == "1nn" else {}
    draws = (np.random.default_rng([0, k]).permutation(len(data.y))[:TODAY] for k in range(DRAWS))
    learner = data.classes.tolist(), by_name(classifier)
    pilots = (Pilot(data.X[rows], data.y[rows], *learner, **chosen) for rows in draws)
    return [survey_training(pilot, replace(question, asked=[t])) for pilot in pilots]


@hidden()
def _real(data: datasets.Dataset, classifier: str, t: int, question: Question) -> np.ndarray:
    """Bounds on splits that are drawn independently of every plan's rows."""

    def bound(draw: int) -> int:
        order = np.random.default_rng([1, draw]).permutation(len(data.y))
        return wla.worst_likely_bound(
            data.X[order[:t]], data.y[order[:t]], data.X[order[-question.w :]], ties="none",
            estimator=by_name(classifier), classes=data.classes.tolist(), rng=draw,
            review=question.review or None,
        ).errors  # fmt: skip

    return np.array([*map(bound, range(REAL))])


def _peeking(rows: int = 1000, target: float = 0.1) -> float:
    """The exact chance of failure at delta 0.1, for the worst number of errors among the rows."""

    @cache
    def bound(errors: int, checked: int) -> int:
        return tested_once(np.array([errors]), checked, Question(rows - checked)).item()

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
