"""The public bounds on a true error rate, and the two trees that they speak for."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wla.errors import InputError, Seed, check_choice, check_count, check_fraction, check_rng
from wla.stats.binomial import upper_limit
from wla.trees.combining import REGIONS, combine_bounds
from wla.trees.id3 import Tree, grow
from wla.trees.inputs import read_sample
from wla.trees.occam import binomial_bound, hoeffding_bound, simple_length
from wla.trees.pruning import prune
from wla.trees.sample import Sample
from wla.trees.shell import Shell

_MOST_ROWS = 10**10  # Beyond this, rounding in the log of a binomial coefficient starts to show.


def holdout_bound(errors: int, size: int, *, delta: float = 0.1) -> float:
    """The exact binomial upper bound on a classifier's true error rate.

    It fails with probability at most delta if the classifier made `errors` mistakes on `size`
    independent rows that had no part in training or choosing it.
    """
    errors, size = check_count("errors", errors, least=0), check_count("size", size)
    if errors > size:
        raise InputError(f"errors must be at most size, but {errors} is more than {size}")
    if size > _MOST_ROWS:
        raise InputError(f"size must be at most {_MOST_ROWS:,}, not {size:,}")
    return upper_limit(size, errors, math.log(check_fraction("delta", delta)))


def tree_bounds(
    X: Any,
    y: Any,
    *,
    delta: float = 0.1,
    holdout: float = 0.2,
    region: str = "product",
    categories: Any = None,
    classes: Any = None,
    rng: Seed = None,
) -> dict[str, float]:
    """Upper bounds on the true error rate of a pruned ID3 tree, from independent categorical rows.

    `simple`, `micro`, `shell`, `simple_hoeffding` and `micro_hoeffding` speak for the tree grown
    on all rows. `holdout`, `holdout+micro` and `holdout+shell` speak for the tree grown without a
    random share `holdout` of them; `region` is as in `combine_bounds`.

    Each bound fails with probability at most delta. The least of them does not, nor does the
    least over seeds: choose the name and the seed before looking.

    The proofs need the possible values of each column, and the possible labels, to be fixed in
    advance. Declare them as `categories` (a list for each column) and `classes`. Otherwise they
    are read from X and y, which assumes that every value that can occur does occur there.
    A missing value in X is the category "?".
    """
    delta, holdout = check_fraction("delta", delta), check_fraction("holdout", holdout)
    region, rng = check_choice("region", region, REGIONS), check_rng(rng)
    sample = read_sample(X, y, categories, classes)
    train, test = split(sample, holdout, rng.permutation(len(sample)))
    tested = Learned.on(train, delta, rng).tested_bounds(test, delta, region)
    return Learned.on(sample, delta, rng).training_bounds(delta) | tested


def split(sample: Sample, holdout: float, order: np.ndarray) -> tuple[Sample, Sample]:
    """The training rows and the test rows, which are the first in `order`."""
    size = round(holdout * len(sample))
    if not 0 < size < len(sample):
        raise InputError(
            f"holdout={holdout:g} of {len(sample)} rows leaves none to "
            f"{'train' if size else 'test'} on; each needs at least one"
        )
    return sample.take(order[size:]), sample.take(order[:size])


@dataclass(frozen=True)
class Learned:
    """A tree with its training rows."""

    tree: Tree
    sample: Sample
    shell: Shell

    @classmethod
    def on(cls, sample: Sample, delta: float, rng: np.random.Generator) -> "Learned":
        tree = prune(grow(sample), len(sample), delta)
        return cls(tree, sample, Shell.of(tree, sample, rng))

    def training_bounds(self, delta: float) -> dict[str, float]:
        counts = len(self.sample), self.tree.training_errors
        simple, micro = simple_length(self.sample), self.tree.length
        return {
            "simple": binomial_bound(*counts, simple, delta),
            "micro": binomial_bound(*counts, micro, delta),
            "shell": self.shell.bound(delta),
            "simple_hoeffding": hoeffding_bound(*counts, simple, delta),
            "micro_hoeffding": hoeffding_bound(*counts, micro, delta),
        }

    def tested_bounds(self, test: Sample, delta: float, region: str) -> dict[str, float]:
        # A classifier fixed before it sees the rows has nothing to describe.
        holdout = functools.partial(binomial_bound, len(test), self.tree.errors(test), 0.0)
        micro = functools.partial(
            binomial_bound, len(self.sample), self.tree.training_errors, self.tree.length
        )
        return {
            "holdout": holdout(delta),
            "holdout+micro": combine_bounds(holdout, micro, delta=delta, region=region),
            "holdout+shell": combine_bounds(holdout, self.shell.bound, delta=delta, region=region),
        }
