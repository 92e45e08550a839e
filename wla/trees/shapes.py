"""The trees that share a tree's shape, and the histogram of their training errors.

A shape is what remains of a tree when its attributes and labels are erased.
"""

import numpy as np

from wla.jit import kernel
from wla.trees.id3 import LEAF, Tree, leaf_labels, partition
from wla.trees.sample import Sample


def options(tree: Tree, sample: Sample) -> np.ndarray:
    """The ways to fill each node: a label, or an attribute of its arity that no ancestor took."""
    ways = np.full(len(tree), sample.classes)
    for node in np.flatnonzero(tree.attribute != LEAF).tolist():
        ways[node] = len(_allowed(tree.attribute, tree.parent, sample.arity, node))
    return ways


def work(tree: Tree, ways: np.ndarray) -> float:
    """The most nodes that `exact_histogram` can visit."""
    below = [0.0] * (len(tree) + 1)  # The last entry, as the root's parent, gets the total.
    for node in reversed(range(len(tree))):
        below[tree.parent[node]] += 1 + int(ways[node]) * below[node]
    return below[-1]


@kernel
def _allowed(attribute: np.ndarray, parent: np.ndarray, arity: np.ndarray, node: int) -> list[int]:
    """The attributes with the arity of the node's own, less those of its ancestors."""
    allowed = [other for other in range(len(arity)) if arity[other] == arity[attribute[node]]]
    ancestor = parent[node]
    while ancestor >= 0:
        if attribute[ancestor] in allowed:
            allowed.remove(attribute[ancestor])
        ancestor = parent[ancestor]
    return allowed


def exact_histogram(tree: Tree, sample: Sample) -> np.ndarray:
    """Entry j is the share of the trees of this shape that make j errors on the sample.

    Given its attribute, a node's subtrees are filled independently, so their histograms convolve.
    """
    attribute = tree.attribute.copy()

    def histogram(node: int, rows: np.ndarray) -> np.ndarray:
        if attribute[node] == LEAF:
            return _leaf_histogram(sample.y, rows, sample.classes)
        total = np.zeros(len(rows) + 1)
        allowed = _allowed(attribute, tree.parent, sample.arity, node)
        for attribute[node] in allowed:
            product = np.ones(1)
            for value, part in enumerate(partition(sample, rows, attribute[node])):
                if len(part):
                    product = _convolve(histogram(tree.first_child[node] + value, part), product)
            total += product
        return total / len(allowed)

    return histogram(0, np.arange(len(sample)))


@kernel
def _leaf_histogram(y: np.ndarray, rows: np.ndarray, classes: int) -> np.ndarray:
    right = np.zeros(classes, np.int64)
    for row in rows:
        right[y[row]] += 1
    shares = np.zeros(len(rows) + 1)
    for count in right:
        shares[len(rows) - count] += 1 / classes
    return shares


@kernel
def _convolve(sparse: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Directly, because an FFT would lose the small shares, on which the bound rests."""
    result = np.zeros(len(sparse) + len(other) - 1)
    for shift, share in enumerate(sparse):
        if share:
            window = result[shift:]
            for j in range(len(other)):
                window[j] += share * other[j]
    return result


def sampled_histogram(
    tree: Tree, sample: Sample, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """`exact_histogram`, over trees drawn independently and uniformly from the shape."""
    picks = rng.integers(options(tree, sample), size=(draws, len(tree)))
    errors = _errors_of_picks(
        picks,
        tree.attribute.copy(),
        tree.parent,
        tree.first_child,
        sample.arity,
        sample.X,
        sample.y,
    )
    return np.bincount(errors, minlength=len(sample) + 1) / draws


@kernel
def _errors_of_picks(
    picks: np.ndarray,
    attribute: np.ndarray,
    parent: np.ndarray,
    first_child: np.ndarray,
    arity: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
) -> np.ndarray:
    """The errors of each tree whose nodes take the options numbered in a row of `picks`."""
    errors = np.zeros(len(picks), np.int64)
    for draw in range(len(picks)):
        for node in range(len(attribute)):
            if attribute[node] != LEAF:
                attribute[node] = _allowed(attribute, parent, arity, node)[picks[draw, node]]
        errors[draw] = np.sum(leaf_labels(attribute, picks[draw], first_child, X) != y)
    return errors
