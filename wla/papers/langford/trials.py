"""One tree of Langford's experiment, and the bounds on it."""

from typing import NamedTuple

import numpy as np

from wla.papers.langford.variants import STANDARD, Variant
from wla.trees.bounds import Learned, split
from wla.trees.combining import REGIONS
from wla.trees.id3 import Tree, grow
from wla.trees.occam import binomial_bound
from wla.trees.sample import Sample
from wla.trees.shell import Shell

HOLDOUT = 0.2


class TreeRow(NamedTuple):
    """One bound on one tree. Its `variant` is one of:

    - "standard": the paper's experiment;
    - "both" or "either": the combined bounds in that rejection region;
    - "part": a training bound on a split's training rows, as it enters a combined bound;
    - the name of one of `VARIANTS`.
    """

    variant: str
    bound: str
    split: int | None
    value: float
    sampled: int
    nodes: int
    length: float
    train_rows: int
    train_errors: int
    test_rows: int = 0
    test_errors: int = 0


def on_all_rows(sample: Sample, variant: Variant, delta: float, seed: int) -> list[TreeRow]:
    tree = variant.prune(grow(sample), len(sample), delta)
    shell = Shell.of(tree, sample, np.random.default_rng(seed))
    bounds = {variant.name: Learned(tree, sample, shell).training_bounds(delta)}
    return _rows(bounds, None, bool(shell.draws), _evidence(tree, sample))


def on_a_split(
    sample: Sample, variant: Variant, delta: float, number: int, seed: int
) -> list[TreeRow]:
    rng = np.random.default_rng(seed)
    train, test = split(sample, HOLDOUT, variant.order(len(sample), number, rng))
    tree = variant.prune(grow(train), len(train), delta)
    errors = tree.errors(test)
    evidence = (*_evidence(tree, train), len(test), errors)
    if variant.name != STANDARD.name:
        holdout = binomial_bound(len(test), errors, 0.0, delta)
        return _rows({variant.name: {"holdout": holdout}}, number, False, evidence)
    learned = Learned(tree, train, Shell.of(tree, train, rng))
    parts = learned.training_bounds(delta)
    bounds = {"part": {"micro": parts["micro"], "shell": parts["shell"]}} | {
        region.replace("product", STANDARD.name): learned.tested_bounds(test, delta, region)
        for region in REGIONS
    }
    return _rows(bounds, number, bool(learned.shell.draws), evidence)


def _evidence(tree: Tree, train: Sample) -> tuple[int, float, int, int]:
    return len(tree), tree.length, len(train), tree.training_errors


def _rows(
    bounds: dict[str, dict[str, float]], number: int | None, sampled: bool, evidence: tuple
) -> list[TreeRow]:
    return [
        TreeRow(variant, bound, number, value, int(sampled and bound.endswith("shell")), *evidence)
        for variant, values in bounds.items()
        for bound, value in values.items()
    ]
