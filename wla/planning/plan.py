"""A plan: the bound at several numbers of labels, and the number that meets the target."""

import textwrap
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from wla.errors import InputError, option
from wla.planning import sizes
from wla.planning.forecast import forecast, forecast_audit
from wla.planning.learning import FEWEST, FOLDS, Ladder
from wla.planning.question import Basis, Outcomes, Question, Sample
from wla.planning.rehearsal import rehearse
from wla.progress import hidden, shown
from wla.spreadsheet import counted

EVEN, SAFE = 0.5, 0.8  # Chances of meeting the target.
TRIALS, TRIALS_WITH_FITS = 200, 30
CLIMBS = 3 * FOLDS  # More trials of the ladder would only test the same rows again.
SECONDS, LEAST_TRIALS = 30, 3  # Unless the caller gave a number of trials.

Forecast = Callable[[int], Outcomes]


@dataclass(frozen=True)
class Answer:
    """The fewest labels with an even chance of meeting the target, and with a safe one."""

    even: Outcomes | None
    safe: Outcomes | None
    farthest: Outcomes  # Where the search ended.


@dataclass(frozen=True)
class Plan:
    question: Question
    today: int  # Labelled rows.
    steps: list[Outcomes]
    answer: Answer | None  # None without a target.
    trials: int = 0
    hurried: bool = False  # Whether the clock cut the trials short.
    audit_errors: int | None = None  # An audited model's errors on today's rows.

    @property
    def is_audit(self) -> bool:
        return self.audit_errors is not None


def plan_training(
    sample: Sample, question: Question, asked: Sequence[int] = (), trials: int | None = None
) -> Plan:
    """For a classifier that is trained on all the labels, at the sizes `asked` or at round ones."""
    today, has_fits = len(sample.labels), sample.estimator is not None
    if question.filter == "auto" and (has_fits or question.review):
        # It is auto's choice, except for a few working rows. That takes thousands of fits a trial.
        question = replace(question, filter="progressive")
    most = today - question.w
    real = sorted({t for t in asked if t <= most}) if asked else sizes.rehearsed(most, few=has_fits)
    beyond = sorted(set(asked) - set(real))
    if not asked and (today >= FEWEST or not real):
        beyond = sizes.extrapolated(today, above=max(real, default=0))
    looks_beyond = bool(beyond) or question.target is not None
    if looks_beyond:
        _check_can_extrapolate(today, question)

    # Only the progressive bound is plain arithmetic. Any other filter is rehearsed beside it.
    runs = [(question, t) for t in real]
    pair = []
    if looks_beyond and most >= 2 and question.filter != "progressive":
        size = sizes.rehearsed(most, few=True)[-1]
        pair = [(question, size), (replace(question, filter="progressive"), size)]
    results: dict[tuple[Question, int], list[tuple[int, int, int]]] = {r: [] for r in runs + pair}
    ladder = Ladder(sample, question) if looks_beyond else None
    wanted = trials or (TRIALS_WITH_FITS if has_fits else TRIALS)
    wanted = wanted if results else min(wanted, CLIMBS)
    done = 0
    for trial in shown(_in_time(wanted) if trials is None else range(wanted), "Trials", wanted):
        with _quietly(has_fits):
            for run, found in results.items():
                found.append(rehearse(sample, *run, trial))
            if ladder and trial < CLIMBS:
                ladder.climb(trial)
        done += 1

    rehearsed = {
        run: Outcomes(run[1], question.bounded, Basis.REHEARSED, *np.transpose(found))
        for run, found in results.items()
    }
    plan = Plan(question, today, [rehearsed[run] for run in runs], None, done, done < wanted)
    if ladder is None:
        return plan
    learning = ladder.learning()
    margin = _margin(*(rehearsed[run] for run in pair)) if pair else 1.0
    reach = max(min(sizes.SOUGHT_REACH * today, sizes.MOST_LABELS), today)
    at = cache(lambda t: forecast(learning, question, t, margin))
    return _extended(plan, at, beyond, sizes.sought(today, reach), shows_answer=not asked)


def plan_audit(
    errors: int, checked: int, question: Question, asked: Sequence[int] = (), *, shrinks: bool
) -> Plan:
    """For a fixed model. If w `shrinks`, the rows to check are taken from the w rows themselves."""
    most = min(question.w - 1, sizes.MOST_LABELS) if shrinks else sizes.MOST_LABELS
    if max(asked, default=1) > most:
        lower = f"lower {option('t')}, or " if asked else ""
        raise InputError(
            f"checking {max(asked, default=1)} of {counted(question.w, 'unchecked row')} leaves "
            f"none to bound; {lower}give {option('w')}"
        )

    @cache
    def at(t: int) -> Outcomes:
        return forecast_audit(errors, checked, replace(question, w=question.w - t * shrinks), t)

    plan = Plan(question, checked, [], None, audit_errors=errors)
    shown_sizes = sorted(set(asked)) or sizes.audited(checked, most)
    reach = most if shrinks else min(most, sizes.SOUGHT_REACH * max(checked, 100))
    return _extended(plan, at, shown_sizes, sizes.sought(1, reach), shows_answer=not asked)


def _extended(
    plan: Plan, at: Forecast, beyond: list[int], sought: list[int], *, shows_answer: bool
) -> Plan:
    """With the extrapolated steps, and the answer."""
    steps = {t: at(t) for t in shown(beyond, "Extrapolating", len(beyond))}
    target, answer = plan.question.target, None
    if target is not None:
        known = [t for t in beyond if t >= sought[0]]
        even, safe = (_fewest(at, sought, known, target, chance) for chance in (EVEN, SAFE))
        answer = Answer(even, safe, safe or at(sought[-1]))
        if shows_answer:
            steps |= {each.t: each for each in (even, safe) if each}
    return replace(plan, steps=plan.steps + [steps[t] for t in sorted(steps)], answer=answer)


def _fewest(
    at: Forecast, sought: list[int], known: list[int], target: float, chance: float
) -> Outcomes | None:
    """The chance does not rise smoothly, so the sizes `known` from the table get their say."""

    def suffices(t: int) -> bool:
        return at(t).chance(target) >= chance

    t = next(filter(suffices, known), None)
    t = sizes.first([size for size in sought if t is None or size < t], suffices) or t
    return None if t is None else at(t)


def _margin(own: Outcomes, progressive: Outcomes) -> float:
    """How far a filter's bound lies above its errors, as a multiple of the progressive bound's."""
    ours, theirs = (float(np.mean(each.bounds - each.errors)) for each in (own, progressive))
    return ours / theirs if min(ours, theirs) > 0 else 1.0


def _check_can_extrapolate(today: int, question: Question) -> None:
    if today < FEWEST:
        raise InputError(
            f"{counted(today, 'labelled row')} cannot be extrapolated from; label at least "
            f"{FEWEST}, or keep {option('t')} plus {option('w')} within {today} and give no "
            f"{option('target')}"
        )
    if question.w > today - 2 and question.filter not in ("auto", "progressive"):
        raise InputError(
            f"{option('filter', question.filter)} must be rehearsed, and hiding w={question.w} of "
            f"{today} labelled rows leaves too few to train on; lower {option('w')}, or use the "
            "filter auto or progressive"
        )


def _in_time(trials: int) -> Iterator[int]:
    yield 0
    deadline = time.monotonic() + SECONDS  # The first trial may have had to compile.
    for trial in range(1, trials):
        if trial >= LEAST_TRIALS and time.monotonic() > deadline:
            return
        yield trial


@contextmanager
def _quietly(has_fits: bool) -> Iterator[None]:
    """Hundreds of small fits would each show their own bar, and repeat the same warnings."""
    try:
        with hidden(), warnings.catch_warnings(action="ignore" if has_fits else None):
            yield
    except ValueError as error:
        if isinstance(error, InputError) or not has_fits:
            raise
        cause = textwrap.shorten(str(error), 200)
        raise InputError(f"the classifier cannot be trained on part of the rows: {cause}") from None
