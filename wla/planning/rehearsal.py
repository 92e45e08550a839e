"""The real bound, taken on labelled rows of which w pretend to have no label."""

import numpy as np

from wla.bound import bounds_for
from wla.planning.question import HELD_OUT, Question, Sample
from wla.transductive.labels import UNKNOWN
from wla.transductive.problem import Problem


def rehearse(sample: Sample, question: Question, t: int, trial: int) -> tuple[int, int, int]:
    """One trial's bound from t labels, its actual errors, and the holdout's bound."""
    # The same working rows for every t, so that chance does not roughen the curve.
    order = np.random.default_rng([question.seed, trial]).permutation(len(sample.labels))
    work, train = order[: question.w], order[question.w :][:t]
    rng = np.random.default_rng([question.seed, trial, t])
    problem = sample.posed(train, work, rng)
    (bound,) = bounds_for(
        problem, question.filter, [question.delta],
        ties=question.ties, rng=rng, review=question.review or None,
    )  # fmt: skip
    wrong = bound.predictions != sample.labels[work]
    if bound.review is not None:
        wrong[bound.review] = False
    return bound.errors, int(wrong.sum()), _holdout(problem, question, rng)


def _holdout(problem: Problem, question: Question, rng: np.random.Generator) -> int:
    """The bound for a classifier that is trained once, without the rows that test it."""
    withheld = rng.permutation(problem.train)[: max(1, round(HELD_OUT * problem.t))]
    held = problem.mask(np.concatenate([problem.work, withheld]))
    labels = problem.labels[held]
    tests = labels != UNKNOWN
    wrong = problem.classifier.predict(problem.labels, held) != labels
    if question.review:  # Labelled rows as doubtful as the reviewed ones test nothing.
        by_doubt = np.argsort(problem.classifier.confidence(problem.labels, held), kind="stable")
        last = np.flatnonzero(~tests[by_doubt])[question.review - 1]
        tests[by_doubt[:last]] = False
    (u,) = question.tie_draws(1, rng)
    return question.tested_once(int(wrong[tests].sum()), int(tests.sum()), u)
