"""The contract that every filter must keep, as a test that anyone can run on their own."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from wla.bound import as_filter, worst_likely_bound
from wla.errors import InputError
from wla.filters import Filter, RowScore, SplitStatistic
from wla.transductive.problem import UNKNOWN, Problem

SIZES = (8, 2), (4, 4)  # (t, w): small enough to try every split. The second serves `pairs`.
DATA_SETS = 20
DELTA = 0.25
FALSE_ALARM = 1e-4  # How often a valid filter may fail the test of its rejection rate.


def check_filter(filter: str | Filter) -> None:
    """Test a filter on small problems, and raise a ValueError that names the failed condition.

    - *working rows*: scores and statistics must not change with which rows are the working rows.
    - *row order*: they must not change with the order of the rows.
    - *rejection rate*: over all splits, the true labels may be rejected at most delta of the time.

    Passing is evidence and not proof. The first two apply to `RowScore` and `SplitStatistic`.
    """
    filter, rng = as_filter(filter), np.random.default_rng(0)
    t, w = _sizes_served(filter, rng)
    if isinstance(filter, RowScore | SplitStatistic):
        for index in range(DATA_SETS):
            _check_symmetry(filter, *_data(t + w, 2 + index % 2, rng), w, rng)
    _check_rejection_rate(filter, t, w, rng)


def _sizes_served(filter: Filter, rng: np.random.Generator) -> tuple[int, int]:
    refusals = []
    for t, w in SIZES:
        X, y = _data(t + w, 2, rng)
        try:
            worst_likely_bound(X[:t], y[:t], X[t:], filter=filter, rng=rng)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            return t, w
    raise refusals[0]


def _data(n: int, n_classes: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels = rng.permutation(n) % n_classes
    return rng.normal(size=(n, 2)) + labels[:, None], labels


def _check_symmetry(
    filter: RowScore | SplitStatistic,
    X: np.ndarray,
    y: np.ndarray,
    w: int,
    rng: np.random.Generator,
) -> None:
    n = len(y)
    work, other_work, held = (rng.choice(n, w, replace=False) for _ in range(3))

    def evaluate(order: np.ndarray, work: np.ndarray) -> np.ndarray:
        place, labels = np.argsort(order), y.copy()
        labels[work] = UNKNOWN
        problem = Problem(X[order], labels[order], place[work], np.unique(y).tolist())
        if isinstance(filter, RowScore):
            return np.asarray(filter.scores(problem, y[order]), float)[place]
        return np.asarray(filter.statistic(problem, y[order], np.sort(place[held])), float)

    expected = evaluate(np.arange(n), work)
    if not np.array_equal(evaluate(np.arange(n), other_work), expected):
        raise _failure(filter, "working rows", "its values change with which rows are working rows")
    if not np.allclose(evaluate(rng.permutation(n), work), expected):
        raise _failure(filter, "row order", "its values change when the rows are reordered")


def _check_rejection_rate(filter: Filter, t: int, w: int, rng: np.random.Generator) -> None:
    from scipy.stats import binom

    rejected = list(_rejections(filter, t, w, rng))
    if binom.sf(sum(rejected) - 1, len(rejected), DELTA) < FALSE_ALARM:
        rate = f"{np.mean(rejected):.0%} of {len(rejected)} splits at delta={DELTA}"
        raise _failure(filter, "rejection rate", f"it rejected the true labels on {rate}")


def _rejections(filter: Filter, t: int, w: int, rng: np.random.Generator) -> Iterator[bool]:
    """With two classes and predictions that are all wrong, only the truth has w errors."""
    for index in range(DATA_SETS):
        X, y = _data(t + w, 2, rng)
        X = X.round() if index % 2 else X  # Duplicate rows and tied distances.
        for work in map(list, combinations(range(t + w), w)):
            train = np.setdiff1d(np.arange(t + w), work)
            bound = worst_likely_bound(
                X[train], y[train], X[work],
                delta=DELTA, filter=filter, predictions=1 - y[work], classes=(0, 1), rng=rng,
            )  # fmt: skip
            yield bound.errors < w


def _failure(filter: Filter, condition: str, evidence: str) -> InputError:
    return InputError(f"filter {filter.name} fails the condition '{condition}': {evidence}")
