"""A decision tree, its description length, and how ID3 grows it."""

import math
from dataclasses import dataclass

import numpy as np

from wla.jit import kernel
from wla.trees.sample import Sample

LEAF = -1
_ENTROPY_TIE = 1e-12


@dataclass(frozen=True)
class Tree:
    """Arrays over the nodes, breadth first. Value v leads from a node to `first_child + v`."""

    attribute: np.ndarray  # LEAF at a leaf
    label: np.ndarray
    parent: np.ndarray  # -1 at the root
    first_child: np.ndarray
    leaf_errors: np.ndarray  # the training errors that the node would make as a leaf
    nats: np.ndarray  # the log of the number of attributes and labels that the node chose from

    def __len__(self) -> int:
        return len(self.attribute)

    @property
    def length(self) -> float:
        """The description length L. Over all trees of a schema, exp(-L) sums to 1."""
        return float(self.nats.sum())

    @property
    def training_errors(self) -> int:
        return int(self.leaf_errors[self.attribute == LEAF].sum())

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The label of the leaf that each row of codes reaches."""
        node, rows = np.zeros(len(X), np.int64), np.arange(len(X))
        while len(rows := rows[self.attribute[node[rows]] != LEAF]):
            node[rows] = self.first_child[node[rows]] + X[rows, self.attribute[node[rows]]]
        return self.label[node]

    def errors(self, sample: Sample) -> int:
        return int(np.count_nonzero(self.predict(sample.X) != sample.y))


def grow(sample: Sample) -> Tree:
    """Split until each leaf is pure or its rows are alike, even where a split gains nothing."""
    nodes, nats = _grow(sample.X, sample.y, sample.arity, sample.classes)
    attribute, label, parent, first_child, leaf_errors = np.ascontiguousarray(nodes.T)
    return Tree(attribute, label, parent, first_child, leaf_errors, nats)


@kernel
def _grow(
    X: np.ndarray, y: np.ndarray, arity: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """A row of whole numbers for each node, in the order of `Tree`'s fields, and their nats."""
    order = np.arange(len(y))  # Each node's rows are a stretch of it.
    stretches = [(0, len(y), -1, 0)]  # With the node's parent and depth.
    nodes = [(0, 0, 0, 0, 0)][:0]  # Empty, with a type for Numba.
    nats = []
    while len(nodes) < len(stretches):
        start, stop, parent, depth = stretches[len(nodes)]
        rows, counts = order[start:stop], np.zeros(classes, np.int64)
        for row in rows:
            counts[y[row]] += 1
        label, errors = int(counts.argmax()), len(rows) - counts.max()
        attribute = _best_attribute(X, y, rows, arity, classes) if errors else LEAF
        node, first_child = len(nodes), len(stretches)
        if attribute != LEAF:
            ends = start + sort_by(X[:, attribute], arity[attribute], rows)
            for value in range(arity[attribute]):
                stretches.append((ends[value], ends[value + 1], node, depth + 1))
        if node and not len(rows):
            label = nodes[parent][1]
        nodes.append((attribute, label, parent, first_child, errors))
        nats.append(math.log(len(arity) - depth + classes))
    return np.array(nodes), np.array(nats)


@kernel
def sort_by(column: np.ndarray, arity: int, rows: np.ndarray) -> np.ndarray:
    """Sort `rows` in place by their values. Value v then lies between entries v and v + 1."""
    ends = np.zeros(arity + 2, np.int64)
    for row in rows:
        ends[column[row] + 2] += 1
    for value in range(arity):
        ends[value + 2] += ends[value + 1]
    for row in rows.copy():
        rows[ends[column[row] + 1]] = row
        ends[column[row] + 1] += 1
    return ends


@kernel
def _best_attribute(
    X: np.ndarray, y: np.ndarray, rows: np.ndarray, arity: np.ndarray, classes: int
) -> int:
    """The first attribute that leaves the least entropy. One used on the path is constant here."""
    entropy = np.full(len(arity), math.inf)
    for attribute in range(len(arity)):
        joint = np.zeros((arity[attribute], classes), np.int64)
        totals = np.zeros(arity[attribute], np.int64)
        for row in rows:
            joint[X[row, attribute], y[row]] += 1
            totals[X[row, attribute]] += 1
        if totals[X[rows[0], attribute]] == len(rows):
            continue
        nats = 0.0
        for value in range(arity[attribute]):
            for count in joint[value]:
                if count:
                    nats += count * math.log(totals[value] / count)
        entropy[attribute] = nats / len(rows)
    least = entropy.min() if len(entropy) else math.inf
    return int(np.argmax(entropy <= least + _ENTROPY_TIE)) if least < math.inf else LEAF
