"""How a classifier's error, and its changes of mind, fall as its training rows grow.

Each trial trains on a ladder of nested sets of today's rows, and tests on rows outside them. No row
is ever copied, so none can both train and test.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wla.planning.question import Question, Sample
from wla.transductive.problem import Problem

FEWEST = 20  # Labelled rows. With fewer, the lowest rungs would have two or three.
FOLDS = 10  # The top rung leaves out one fold, and successive trials take the folds in turn.
RUNGS, STEP = 8, 0.8  # Each rung has this share of the rows of the one above.
FARTHEST = 4  # Rungs apart. A witness has at least 0.4 of the rows, and 0.8 ** 4 is 0.41.
NEEDED = 3  # The top rungs, which a curve cannot do without.
TRACE = 0.1  # Stands for a count of 0, which has no logarithm.
EVENLY = (np.arange(40) + 0.5) / 40
POWERS = np.linspace(0, 2, 201)

Curves = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Learning:
    """Curves fitted to the ladder. With a review, they are about the rows that it leaves."""

    rows: int  # Today's labelled rows. Sizes in the formulae are multiples of this.
    tested: float  # How many of them the error was measured on.
    # error = floor + excess * size ** -power. Today's rows say little about where the error will
    # level off, so there are many curves, with floors from nothing to all of today's error.
    floors: np.ndarray
    excesses: np.ndarray
    powers: np.ndarray
    # disagreement = scale * (1 - smaller / larger) ** growth * smaller ** -decay.
    scale: float
    growth: float
    decay: float

    def errors(self, size: float) -> np.ndarray:
        """The error rate after training on `size` rows, by each curve."""
        return np.minimum(self.floors + self.excesses * (size / self.rows) ** -self.powers, 1)

    def disagreement(self, smaller: int, larger: int) -> float:
        """The share of predictions that change as the training rows grow between two sizes."""
        share = (1 - smaller / larger) ** self.growth * (smaller / self.rows) ** -self.decay
        return min(self.scale * share, 1.0)


class Ladder:
    """Counts, summed over trials. Entry [i, j] compares rungs i < j, and [j, j] with the truth."""

    def __init__(self, sample: Sample, question: Question) -> None:
        self._sample, self._question, self._n = sample, question, len(sample.labels)
        top = self._n * (FOLDS - 1) // FOLDS
        self.sizes = np.unique(np.rint(top * STEP ** np.arange(RUNGS)).astype(int))
        self._differing, self._compared = np.zeros((2, len(self.sizes), len(self.sizes)))

    def climb(self, trial: int) -> None:
        n, seed = self._n, self._question.seed
        order = np.random.default_rng([seed, trial // FOLDS, 0, 1]).permutation(n)
        train, work = np.split(np.roll(order, trial % FOLDS * n // FOLDS), [self.sizes[-1]])
        rng = np.random.default_rng([seed, trial, 0, 2])
        problem = self._sample.posed(train, work, rng)
        if self._question.review:
            problem.classifier.check_confidence()
        hidden = [*map(problem.classes.index, self._sample.labels[work].tolist())]
        truth, joining = problem.completed(np.array(hidden)), rng.permutation(problem.train)
        outside = [~problem.mask(joining[:size]) for size in self.sizes]

        predicted, weights = {}, {}
        for rung, held in enumerate(outside):
            try:
                predicted[rung], weights[rung] = self._answers(problem, held)
            except ValueError:  # Too few rows of a class for the estimator's own folds, say.
                if rung >= len(self.sizes) - NEEDED:
                    raise
                continue
            self._count(rung, rung, predicted[rung] != truth, weights[rung])
        for i, j in combinations(predicted, 2):
            if j - i <= FARTHEST:
                self._count(i, j, predicted[i] != predicted[j], weights[i] * outside[j])

    def learning(self) -> Learning:
        tested = min(self._n * self._question.bounded / self._question.w, self._compared[-1, -1])
        differing = np.maximum(self._differing, TRACE)
        i, j = np.nonzero(self._compared)
        sizes, rates, own = self.sizes / self._n, differing[i, j] / self._compared[i, j], i == j
        errors = fit_errors(sizes[i[own]], np.minimum(rates[own], 1), tested)
        i, j = i[~own], j[~own]
        changes = fit_disagreement(sizes[i], sizes[j], rates[~own], differing[i, j])
        return Learning(self._n, tested, *errors, *changes)

    def _answers(self, problem: Problem, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the prediction made without the `held` rows, and how much it counts."""
        predicted, weights = np.zeros(self._n, int), held.astype(float)
        predicted[held] = problem.classifier.predict(problem.labels, held)
        if self._question.review:
            confidence = problem.classifier.confidence(problem.labels, held)
            weights[held] = _left_by_review(confidence, self._question)
        return predicted, weights

    def _count(self, i: int, j: int, differs: np.ndarray, weights: np.ndarray) -> None:
        self._differing[i, j] += weights @ differs
        self._compared[i, j] += weights.sum()


def _left_by_review(confidence: np.ndarray, question: Question) -> np.ndarray:
    """1 for the confident rows, 0 for the share that is reviewed, and a fraction in between."""
    ranks = np.argsort(np.argsort(confidence, kind="stable"))
    return np.clip(ranks + 1 - len(ranks) * question.review / question.w, 0, 1)


def fit_errors(sizes: np.ndarray, errors: np.ndarray, tested: float) -> Curves:
    """The floors, excesses and powers of equally likely curves.

    Each floor gets the curve that fits best above it, and is repeated as often as that deserves.
    """
    shapes = sizes ** -POWERS[:, None]
    weights = tested / errors  # About one over each rung's variance.

    def above(floor: float) -> tuple[float, float, float, float]:
        excesses = np.maximum(shapes @ (weights * (errors - floor)) / (shapes**2 @ weights), 0)
        misfits = (floor + excesses[:, None] * shapes - errors) ** 2 @ weights
        best = np.argmin(misfits)
        return floor, excesses[best], POWERS[best], misfits[best]

    _, today, _, _ = above(0.0)
    floors, excesses, powers, misfits = np.transpose([above(share * today) for share in EVENLY])
    likelihoods = np.exp((misfits.min() - misfits) / 2)
    chosen = np.searchsorted(likelihoods.cumsum(), EVENLY * likelihoods.sum())
    return floors[chosen], excesses[chosen], powers[chosen]


def fit_disagreement(
    smaller: np.ndarray, larger: np.ndarray, rates: np.ndarray, counts: np.ndarray
) -> tuple[float, float, float]:
    """Scale, growth and decay, by least squares on logarithms."""
    from scipy.optimize import lsq_linear

    terms = np.column_stack([np.ones(len(rates)), np.log1p(-smaller / larger), -np.log(smaller)])
    weights = np.sqrt(counts)
    limits = [-np.inf, 0, 0], [np.inf, 1, 1]
    scale, growth, decay = lsq_linear(terms * weights[:, None], np.log(rates) * weights, limits).x
    return float(np.exp(scale)), float(growth), float(decay)
