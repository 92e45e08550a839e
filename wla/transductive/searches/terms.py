"""A 1-NN statistic on listed splits, as a weighted sum of disagreements between labels.

The statistic is `error_weight` * E - `training_weight` * L. E counts the errors on a split's
working rows and L the leave-one-out errors among its training rows. Each error is a disagreement
between two rows, so each split's statistic is a constant plus terms in one or two unknown labels.
"""

from dataclasses import dataclass
from math import ceil, log

import numpy as np

from wla.jit import kernel
from wla.transductive.problem import Problem
from wla.transductive.searches.weighing import (
    AGREE,
    DIFFER,
    FIRST_UNKNOWN,
    sort_into_kinds,
    weigh_errors,
    weigh_training,
)

# Splits with the same terms are merged if there are this many, and they are of few enough kinds.
MANY_SPLITS, SPLITS_A_KIND, MOST_KINDS = 5000, 8, 2**14
UNMERGED = np.empty(0, np.int32)


@dataclass(frozen=True)
class Terms:
    """The statistic of each split (the last axis), less an amount that is the same for all."""

    constant: np.ndarray
    single: np.ndarray  # [i, y]: added if working row i has a label other than y.
    paired: np.ndarray  # [p]: added if the two working rows pairs[p] have different labels.
    pairs: np.ndarray
    copies: np.ndarray  # How many splits each one stands for. Empty if each stands for itself.

    @property
    def splits(self) -> int:
        return int(self.copies.sum()) if len(self.copies) else len(self.constant)


def neighbour_terms(
    problem: Problem,
    splits: np.ndarray,
    error_weight: int,
    training_weight: int,
    merge: bool = False,
) -> Terms:
    """`merge` lets one split stand for all that have the same terms, where that pays."""
    n, w, n_classes = problem.n, problem.w, len(problem.classes)
    if problem.t == 1:  # A lone training row has no leave-one-out error.
        training_weight = 0
    # Deep enough that a held-out row seldom has only held-out rows on its list. If one does, retry.
    # L also looks past a held-out row from the rows that it is nearest to, so it needs one more.
    deepest = min(w + 1, n - 1)
    depth = min(deepest, ceil(log(5 * splits.size) / log(n / w)) + bool(training_weight))
    while True:
        neighbours = problem.nearest(depth).astype(np.uint32)  # Unsigned indices never wrap.
        term_of, pairs = _name_terms(neighbours, problem.labels, problem.work, n_classes)
        first_pair = FIRST_UNKNOWN + w * n_classes
        kinds, copies = splits, UNMERGED
        if merge and len(splits) >= MANY_SPLITS and not training_weight:
            kinds, copies = _merged(neighbours, term_of, splits)
        # Each held-out row moves L by one for itself and one for each row that it is nearest to.
        moves = w + min(n, w * int(np.bincount(neighbours[:, 0]).max())) if training_weight else 0
        span = error_weight * w + 2 * training_weight * moves
        weights = np.zeros((first_pair + len(pairs), len(kinds)), _narrowest(2 * span))
        lists = neighbours, term_of, kinds, weights
        if weigh_errors(*lists, error_weight) and (
            not training_weight or weigh_training(*lists, training_weight)
        ):
            single = weights[FIRST_UNKNOWN:first_pair].reshape(w, n_classes, -1)
            return Terms(weights[DIFFER], single, weights[first_pair:], pairs, copies)
        depth = min(deepest, 2 * depth)


def _merged(
    neighbours: np.ndarray, term_of: np.ndarray, splits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One split of each kind, the actual one first, and how many are like it."""
    room = min(len(splits) // SPLITS_A_KIND, MOST_KINDS)
    branches = np.full((room, term_of.max() + 1), -1, np.int32)
    first, copies = np.zeros(room, np.int64), np.zeros(room, np.int32)
    if not sort_into_kinds(neighbours, term_of, splits, branches, first, copies):
        return splits, UNMERGED
    kinds = copies.nonzero()[0]
    kinds = kinds[first[kinds].argsort()]
    return splits[first[kinds]], copies[kinds]


def _narrowest(largest: int) -> np.dtype:
    """Narrow integers put more splits in each vector instruction."""
    return np.min_scalar_type(-largest - 1)


@kernel
def _name_terms(
    neighbours: np.ndarray, labels: np.ndarray, work: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weight row for each row's disagreement with each neighbour, and the pairs in use."""
    (n, depth), w = neighbours.shape, len(work)
    place = np.full(n, -1)
    for i in range(w):
        place[work[i]] = i
    term_of = np.empty((n, depth), np.uint32)
    pair_of, pairs, count = np.full(w * w, -1), np.empty((w * depth, 2), np.int64), 0
    for row in range(n):
        for rank in range(depth):
            other = neighbours[row, rank]
            i, j = min(place[row], place[other]), max(place[row], place[other])
            if j < 0:
                term = DIFFER if labels[row] != labels[other] else AGREE
            elif i < 0:
                term = FIRST_UNKNOWN + j * n_classes + labels[other if place[row] == j else row]
            else:
                if pair_of[i * w + j] < 0:
                    pair_of[i * w + j], pairs[count, 0], pairs[count, 1] = count, i, j
                    count += 1
                term = FIRST_UNKNOWN + w * n_classes + pair_of[i * w + j]
            term_of[row, rank] = term
    return term_of, pairs[:count]
