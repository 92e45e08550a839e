"""The trees that share a tree's shape, and the histogram of their training errors.

A shape is what remains of a tree when its attributes and labels are erased.
"""

import numpy as np

from wla.jit import kernel
from wla.trees.id3 import LEAF, Tree, sort_by
from wla.trees.sample import Sample

_ROWS_AT_ONCE = 4096  # Keeps the tables of bits small.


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
    shape = tree.attribute.copy(), tree.parent, tree.first_child
    return _histogram(*shape, sample.arity, sample.classes, sample.X, sample.y)


@kernel
def _histogram(
    attribute: np.ndarray,
    parent: np.ndarray,
    first_child: np.ndarray,
    arity: np.ndarray,
    classes: int,
    X: np.ndarray,
    y: np.ndarray,
) -> np.ndarray:
    """Depth first. Numba cannot cache a recursion, so each node on the path keeps its own state."""
    order = np.arange(len(y))  # Each node's rows are a stretch of it.
    if attribute[0] == LEAF:
        return _leaf_histogram(y, order, classes)
    nodes = range(len(attribute))
    rows, ends = [order for _ in nodes], [order for _ in nodes]
    total, product = [np.ones(1) for _ in nodes], [np.ones(1) for _ in nodes]
    # How many of its attributes each node has finished, and how many values of the current one.
    tried, values = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    node = 0
    while True:
        if values[node] == 0:
            allowed = _allowed(attribute, parent, arity, node)
            if tried[node] == len(allowed):
                shares, tried[node] = total[node] / len(allowed), 0
                if node == 0:
                    return shares
                node = parent[node]
                product[node] = _convolve(shares, product[node])
                continue
            if tried[node] == 0:
                total[node] = np.zeros(len(rows[node]) + 1)
            attribute[node], product[node] = allowed[tried[node]], np.ones(1)
            ends[node] = sort_by(X[:, attribute[node]], arity[attribute[node]], rows[node])
        value = values[node]
        if value == arity[attribute[node]]:
            total[node] += product[node]
            tried[node], values[node] = tried[node] + 1, 0
            continue
        values[node] += 1
        child = first_child[node] + value
        part = rows[node][ends[node][value] : ends[node][value + 1]]
        if len(part) and attribute[child] == LEAF:
            product[node] = _convolve(_leaf_histogram(y, part, classes), product[node])
        elif len(part):
            node, rows[child] = child, part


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
    _name_attributes(picks, tree.attribute.copy(), tree.parent, sample.arity)
    errors = errors_of_fillings(picks, tree, sample)
    return np.bincount(errors, minlength=len(sample) + 1) / draws


@kernel
def _name_attributes(
    picks: np.ndarray, attribute: np.ndarray, parent: np.ndarray, arity: np.ndarray
) -> None:
    """Turn each split's pick among its allowed attributes into that attribute."""
    for draw in range(len(picks)):
        for node in range(len(attribute)):
            if attribute[node] != LEAF:
                attribute[node] = _allowed(attribute, parent, arity, node)[picks[draw, node]]
                picks[draw, node] = attribute[node]


def errors_of_fillings(fillings: np.ndarray, tree: Tree, sample: Sample) -> np.ndarray:
    """`Tree.errors` for many trees of one shape, each given as its attribute or label by node.

    Sets of rows go down a tree as bits, 64 rows to a word.
    """
    shape = tree.attribute, tree.first_child, np.cumsum([0, *sample.arity]), sample.classes
    blocks = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(sample), _ROWS_AT_ONCE))
    return np.sum([_errors(fillings, *shape, sample.X[at], sample.y[at]) for at in blocks], axis=0)


@kernel
def _errors(
    fillings: np.ndarray,
    attribute: np.ndarray,
    first_child: np.ndarray,
    first_value: np.ndarray,
    classes: int,
    X: np.ndarray,
    y: np.ndarray,
) -> np.ndarray:
    words, errors = (len(y) + 63) // 64, np.full(len(fillings), len(y))
    holds, labelled = np.full((first_value[-1], words), 0), np.full((classes, words), 0)
    reach, right = np.full((len(attribute), words), 0), np.full(words, 0)
    for row in range(len(y)):
        word, bit = row // 64, np.int64(1) << row % 64
        reach[0, word] |= bit
        labelled[y[row], word] |= bit
        for column in range(X.shape[1]):
            holds[first_value[column] + X[row, column], word] |= bit
    for draw in range(len(fillings)):
        for node in range(len(attribute)):
            chosen = fillings[draw, node]
            if attribute[node] == LEAF:
                for word in range(words):
                    right[word] |= reach[node, word] & labelled[chosen, word]
                continue
            for value in range(first_value[chosen], first_value[chosen + 1]):
                child = first_child[node] + value - first_value[chosen]
                for word in range(words):
                    reach[child, word] = reach[node, word] & holds[value, word]
        for row in range(len(y)):
            errors[draw] -= right[row // 64] >> row % 64 & 1
        right[:] = 0
    return errors
