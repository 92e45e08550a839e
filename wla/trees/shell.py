"""The Shell bound: a union bound over one shape, in which trees that err a lot count for little.

A tree with many training errors has a high true error, so it had next to no chance of doing as
well as the learned tree. docs/methods.md gives the test and its proof.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from wla.jit import kernel
from wla.stats.binomial import HALVINGS, kl_limit, log_cdf
from wla.trees import shapes
from wla.trees.id3 import Tree
from wla.trees.sample import Sample

DRAWS = 1024
MOST_WORK = 200_000
# The share of delta that pays for sampling. It is set aside even if the histogram is exact, so
# that the shape, which depends on the data, may decide between the two.
_SAMPLING = 0.1
_UNDERFLOW = 1e-250
_ROUNDING = 1e-17


@dataclass(frozen=True)
class Shell:
    """What the bound needs to know of a tree; none of it depends on delta."""

    errors: int
    length: float
    log_trees: float  # of the same shape
    histogram: np.ndarray
    draws: int  # 0 if the histogram is exact

    @classmethod
    def of(cls, tree: Tree, sample: Sample, rng: np.random.Generator) -> Shell:
        ways = shapes.options(tree, sample)
        if shapes.work(tree, ways) <= MOST_WORK:
            draws, histogram = 0, shapes.exact_histogram(tree, sample)
        else:
            draws, histogram = DRAWS, shapes.sampled_histogram(tree, sample, DRAWS, rng)
        return cls(tree.training_errors, tree.length, float(np.log(ways).sum()), histogram, draws)

    def bound(self, delta: float) -> float:
        return _bound(self.errors, self.length, self.log_trees, self.histogram, self.draws, delta)


@kernel
def _bound(
    errors: int, length: float, log_trees: float, histogram: np.ndarray, draws: int, delta: float
) -> float:
    rows = len(histogram) - 1
    harmonic = np.sum(1 / np.arange(1, rows + 2))
    # One tree's part of delta, after it is shared out over all trees and all error counts.
    log_level = math.log((1 - _SAMPLING) / (4 * (errors + 1) * harmonic)) + math.log(delta) - length

    # Each shell's chance of so few errors, at the least true error that its own count allows.
    shells = [count for count in range(rows + 1) if histogram[count] > 0]
    budget = -(log_level + log_trees) / rows
    log_chances = [0.0][:0]  # They fall fast, so each is found only when it is needed.

    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        rate = (low + high) / 2
        log_chance = log_cdf(rows, errors, rate)
        if log_chance <= log_level:  # Rejected, however many the rivals.
            high = rate
            continue
        rivals = _UNDERFLOW
        for shell, count in enumerate(shells):
            if shell == len(log_chances):
                log_chances.append(log_cdf(rows, errors, kl_limit(count / rows, budget, 0.0)))
            ratio = math.exp(min(0.0, log_chances[shell] - log_chance))
            if ratio < _ROUNDING * rivals:  # Neither it nor a later shell can change the sum.
                break
            rivals += histogram[count] * ratio
        rivals = min(1.0, rivals)
        if draws:
            rivals = kl_limit(rivals, -(math.log(_SAMPLING) + math.log(delta)) / draws, 1.0)
        if math.log(rivals) + log_chance <= log_level:
            high = rate
        else:
            low = rate
    return high
