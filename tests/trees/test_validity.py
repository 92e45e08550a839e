"""How often each bound falls below the exact true error of the tree that was learned."""

import itertools
import math
from collections import Counter
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from tests.trees import naive
from wla.stats.binomial import log_cdf
from wla.trees import combine_bounds, shapes, tree_bounds
from wla.trees.id3 import grow
from wla.trees.occam import binomial_bound, simple_length
from wla.trees.pruning import prune
from wla.trees.sample import Sample
from wla.trees.shell import DRAWS, Shell

pytestmark = pytest.mark.slow

DELTA, TRIALS = 0.1, 4000
MOST_FAILURES = DELTA + 3 * math.sqrt(DELTA * (1 - DELTA) / TRIALS)
WRONG = ("no length", "product at delta")
# Arities, the chance that a label is flipped, training rows, test rows, and whether to prune.
SETTINGS = {
    "noisy AND": ((2, 2, 2, 3, 3), 0.1, 40, 10, True),
    "overfitted": ((2, 2, 2, 3, 3), 0.5, 20, 10, False),
    "one attribute": ((2,), 0.5, 200, 200, False),
}


@cache
def failure_rates(setting):
    arity, noise, m, n, pruned = SETTINGS[setting]
    X = np.array(list(itertools.product(*map(range, arity))), dtype=np.int32)
    grid = Sample(X, X[:, :2].prod(axis=1), np.array(arity), 2)
    rng = np.random.default_rng(0)

    def draw(size):
        sample = grid.take(rng.integers(len(grid), size=size))
        return replace(sample, y=sample.y ^ (rng.random(size) < noise))

    failures = Counter()
    for _ in range(TRIALS):
        train = draw(m)
        tree = prune(grow(train), m, DELTA) if pruned else grow(train)
        truth = noise + (1 - 2 * noise) * tree.errors(grid) / len(grid)
        K, k = tree.training_errors, tree.errors(draw(n))
        holdout = partial(binomial_bound, n, k, 0.0)
        micro = partial(binomial_bound, m, K, tree.length)
        shell = Shell.of(tree, train, rng)
        drawn = shapes.sampled_histogram(tree, train, DRAWS, rng)
        bounds = {
            "holdout": holdout(DELTA),
            "simple": binomial_bound(m, K, simple_length(train), DELTA),
            "micro": micro(DELTA),
            "shell": shell.bound(DELTA),
            "sampled shell": replace(shell, histogram=drawn, draws=DRAWS).bound(DELTA),
            "holdout+micro": combine_bounds(holdout, micro),
            "holdout+shell": combine_bounds(holdout, shell.bound),
            "both": combine_bounds(holdout, micro, region="both"),
            "either": combine_bounds(holdout, micro, region="either"),
            "no length": binomial_bound(m, K, 0.0, DELTA),
        }
        failures.update({name: int(bound <= truth) for name, bound in bounds.items()})
        log_product = log_cdf(n, k, truth) + min(0, tree.length + log_cdf(m, K, truth))
        failures["product at delta"] += log_product <= math.log(DELTA)
    return {name: count / TRIALS for name, count in failures.items()}


@pytest.mark.parametrize("setting", SETTINGS)
def test_every_bound_fails_at_most_delta_of_the_time(setting):
    rates = {name: rate for name, rate in failure_rates(setting).items() if name not in WRONG}
    assert len(rates) == 9
    assert max(rates.values()) <= MOST_FAILURES, rates


@pytest.mark.parametrize("name", WRONG)
def test_the_simulation_catches_a_wrong_bound(name):
    assert failure_rates("one attribute")[name] > MOST_FAILURES


def test_seeing_one_label_does_not_make_it_free():
    # With coin-flip labels all four agree an eighth of the time, which is more than delta.
    assert min(tree_bounds([["a"]] * 4, ["x"] * 4, rng=0).values()) >= 0.5
    assert naive.least(lambda e: (1 - e) ** 4 <= DELTA) < 0.5
