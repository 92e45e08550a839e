"""The bound by the worst likely assignment."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from typing import Any

import numpy as np

from wla.errors import InputError, Seed, check_count, check_fraction, check_rng, rounded
from wla.filters import BY_NAME, Filter
from wla.jit import plain_interrupts
from wla.stats.hashing import draw_key
from wla.stats.rank import TIES, Rule, cutoff
from wla.transductive.problem import Problem, pose
from wla.transductive.searches.search import Found, Search

MAX_FITS = 20_000

log = logging.getLogger("wla")


@dataclass(frozen=True, eq=False)
class Bound:
    """With probability at least 1 - delta, at most `errors` of the `predictions` are wrong."""

    errors: int
    predictions: np.ndarray
    assignment: np.ndarray | None  # Likely labels that reach the bound, if any were found.
    exact: bool  # False if `errors` may exceed the filter's exact answer. It is valid either way.
    delta: float
    filter: str  # The filter that did the work.
    note: str  # Whatever else the reader should know, or "".
    empty: bool  # True if no guess is likely.

    @property
    def rate(self) -> float:
        return self.errors / len(self.predictions)

    def __str__(self) -> str:
        confidence = (100 - 100 * Decimal(repr(self.delta))).normalize()
        w, verb = len(self.predictions), "is" if self.errors == 1 else "are"
        claim = f"at most {self.errors} of these {w} predictions {verb} wrong"
        if w == 1:
            claim = "this prediction may be wrong" if self.errors else "this prediction is right"
        return f"With {confidence:f}% confidence, {claim}. {self.note}".strip()


@plain_interrupts()
def worst_likely_bound(
    X_train: Any,
    y_train: Any,
    X_work: Any,
    *,
    delta: float = 0.1,
    filter: str | Filter = "auto",
    ties: str = "shared",
    estimator: Any = None,
    predictions: Any = None,
    classes: Any = None,
    rng: Seed = None,
    budget: float | None = None,
    max_fits: int = MAX_FITS,
) -> Bound:
    """Bound the number of errors that a classifier makes on the rows `X_work`.

    The bound fails with probability at most `delta`, provided that the training and working rows
    are exchangeable and every working label is among the classes. Fix all settings beforehand:
    the best of several bounds is no bound.

    Args:
        X_train, X_work: Arrays or data frames, read by position. Scale and encode them over all
            rows together, without the labels.
        y_train: Labels of any hashable type.
        delta: The chance of failure that is allowed.
        filter: A name, or an object from `wla.filters` that carries options.
        ties: "shared" (the tightest), "independent" (the paper's) or "none" (no coin toss).
        estimator: A scikit-learn classifier or pipeline. The default is 1-NN, Euclidean.
        predictions: Any model's predictions for `X_work`, to bound in place of the classifier's.
        classes: Every possible label. The default is the training labels, plus one other if there
            is only one.
        rng: A seed or a NumPy generator.
        budget: The most steps to search for, or `math.inf`. The default allows some seconds. A
            search that runs out gives a valid bound with `exact=False`.
        max_fits: Refuse a call that could need more fits of an estimator than this.

    Raises:
        ValueError: For bad input, or a filter that cannot serve the problem.
    """
    rng = check_rng(rng)
    problem = pose(
        X_train, y_train, X_work,
        estimator=estimator, predictions=predictions, classes=classes, rng=rng,
    )  # fmt: skip
    return bounds_for(
        problem, filter, [delta], ties=ties, rng=rng, budget=budget, max_fits=max_fits, assign=True
    )[0]


def bounds_for(
    problem: Problem,
    filter: str | Filter,
    deltas: Sequence[float],
    *,
    ties: str,
    rng: np.random.Generator,
    budget: float | None = None,
    max_fits: int = MAX_FITS,
    assign: bool = False,
) -> list[Bound]:
    """The bound that each delta alone would give, with the common work done once."""
    filter, deltas = as_filter(filter), [check_fraction("delta", delta) for delta in deltas]
    if not isinstance(ties, str) or ties not in TIES:
        raise InputError(f"ties must be one of {', '.join(TIES)}, not {ties!r}")
    if budget is not None and budget != inf:
        check_count("budget", budget)
    check_count("max_fits", max_fits, least=0)

    key, start = draw_key(rng), rng.bit_generator.state
    bounds, prepared = [], None
    for delta in deltas:
        chosen = filter._resolve(problem, delta, max_fits)
        if chosen != prepared:
            _check_fits(chosen, problem, max_fits)
            rng.bit_generator.state = start
            prepared, search = chosen, chosen._prepare(problem, rng)
            predictions = problem.decode(search.predictions)
        found = search.run(Rule(delta, ties, key), budget, assign)
        guess = found.guess if assign else None
        bounds.append(
            Bound(
                errors=max(found.errors, 0),
                predictions=predictions,
                assignment=None if guess is None else problem.decode(guess),
                exact=found.exact,
                delta=delta,
                filter=chosen.name,
                note=_note(found, search, delta),
                empty=found.errors < 0,
            )
        )
    return bounds


def as_filter(filter: Any) -> Filter:
    if isinstance(filter, Filter):
        return filter
    if isinstance(filter, str) and filter in BY_NAME:
        return BY_NAME[filter]()
    raise InputError(
        f"filter must be one of {', '.join(BY_NAME)}, or an instance of a class from wla.filters, "
        f"not {filter!r}"
    )


def _check_fits(filter: Filter, problem: Problem, max_fits: int) -> None:
    if fits := filter.fits(problem):
        need = f"filter {filter.name} needs up to {rounded(fits)} fits"
        if fits > max_fits:
            raise InputError(
                f"{need}, more than max_fits={max_fits}; raise max_fits, use fewer partitions or "
                "working rows, use filter=holdout, or fit once and pass predictions="
            )
        log.info(need)


def _note(found: Found, search: Search, delta: float) -> str:
    if found.errors < 0:
        return (
            "No guess at the working labels is likely. That happens by chance at most delta of "
            "the time, and otherwise means that the working rows are unlike the training rows."
        )
    if cutoff(delta, search.splits) == 0:
        splits = "1 split" if search.splits == 1 else f"{rounded(search.splits)} splits"
        return (
            f"No guess can be rejected: this filter has only {splits} of these rows, and "
            f"delta={delta} needs at least 1/delta."
        )
    if not found.exact:
        return "The search was not exhaustive, so the bound is valid but may not be the tightest."
    if found.errors == len(search.predictions):
        return "The labelled rows do not rule out that every prediction is wrong."
    return ""
