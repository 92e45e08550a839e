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

# Rows of the weight matrix: two known labels that differ, two that agree, then for each working
# row and class "this row is not of that class", then "these two working rows differ".
DIFFER, AGREE, FIRST_UNKNOWN = 0, 1, 2


@dataclass(frozen=True)
class Terms:
    """The statistic of each split (the last axis), less an amount that is the same for all."""

    constant: np.ndarray
    single: np.ndarray  # [i, y]: added if working row i has a label other than y.
    paired: np.ndarray  # [p]: added if the two working rows pairs[p] have different labels.
    pairs: np.ndarray


def neighbour_terms(
    problem: Problem, splits: np.ndarray, error_weight: int, training_weight: int
) -> Terms:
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
        # Each held-out row moves L by one for itself and one for each row that it is nearest to.
        moves = w + min(n, w * int(np.bincount(neighbours[:, 0]).max())) if training_weight else 0
        span = error_weight * w + 2 * training_weight * moves
        weights = np.zeros((first_pair + len(pairs), len(splits)), _narrowest(2 * span))
        lists = neighbours, term_of, splits, weights
        if _weigh_errors(*lists, error_weight) and (
            not training_weight or _weigh_training(*lists, training_weight)
        ):
            single = weights[FIRST_UNKNOWN:first_pair].reshape(w, n_classes, -1)
            return Terms(weights[DIFFER], single, weights[first_pair:], pairs)
        depth = min(deepest, 2 * depth)


def _narrowest(largest: int) -> type[np.signedinteger]:
    """Narrow integers put more splits in each vector instruction."""
    return np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.int64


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


@kernel
def _weigh_errors(
    neighbours: np.ndarray,
    term_of: np.ndarray,
    splits: np.ndarray,
    weights: np.ndarray,
    weight: int,
) -> bool:
    """Add the terms of E to `weights`, or return False if the lists of neighbours are too short."""
    (n, depth), w = neighbours.shape, splits.shape[1]
    held_in, nearest, first_term = np.full(n, -1), np.empty(n, np.uint32), np.empty(n, np.uint32)
    for row in range(n):
        nearest[row], first_term[row] = neighbours[row, 0], term_of[row, 0]
    for split in range(len(splits)):
        for place in range(w):
            held_in[splits[split, place]] = split
        for place in range(w):
            row = splits[split, place]
            term = first_term[row]
            if held_in[nearest[row]] == split:
                rank = _first_kept(neighbours, row, held_in, split)
                if rank == depth:
                    return False
                term = term_of[row, rank]
            weights[term, split] += weight
    return True


@kernel
def _weigh_training(
    neighbours: np.ndarray,
    term_of: np.ndarray,
    splits: np.ndarray,
    weights: np.ndarray,
    weight: int,
) -> bool:
    """The same for the terms of -L.

    L is taken relative to the leave-one-out errors among all rows, so a split touches only its
    held-out rows and their followers: the rows that they are nearest to.
    """
    (n, depth), w = neighbours.shape, splits.shape[1]
    held_in, first_follower, next_follower = np.full(n, -1), np.full(n, -1), np.full(n, -1)
    for row in range(n):
        next_follower[row] = first_follower[neighbours[row, 0]]
        first_follower[neighbours[row, 0]] = row
    for split in range(len(splits)):
        for place in range(w):
            held_in[splits[split, place]] = split
        for place in range(w):
            weights[term_of[splits[split, place], 0], split] += weight
            follower = first_follower[splits[split, place]]
            while follower >= 0:
                if held_in[follower] != split:
                    rank = _first_kept(neighbours, np.uint32(follower), held_in, split)
                    if rank == depth:
                        return False
                    weights[term_of[follower, 0], split] += weight
                    weights[term_of[follower, rank], split] -= weight
                follower = next_follower[follower]
    return True


@kernel
def _first_kept(neighbours: np.ndarray, row: np.uint32, held_in: np.ndarray, split: int) -> int:
    """The rank of the nearest training row, for a row whose nearest of all is held out."""
    rank = 1
    while rank < neighbours.shape[1] and held_in[neighbours[row, rank]] == split:
        rank += 1
    return rank
