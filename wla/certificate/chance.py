"""One file, one answer: an order and a generator that survive saving the data another way."""

import secrets
import zlib

import numpy as np

PLAIN = 8


def is_plain(X: np.ndarray) -> bool:
    """Whether the inputs hardly vary: few distinct rows, or one that makes up over half."""
    _, copies = np.unique(X, axis=0, return_counts=True)
    return len(copies) < PLAIN or 2 * int(copies.max()) > len(X)


def fresh_seed() -> int:
    return secrets.randbelow(10**6)


def canonical_order(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labelled rows, then working rows, each sorted by content. Equal rows are interchangeable."""
    return np.lexsort((labels, *X.T, labels == ""))


def generator(seed: int, X: np.ndarray, labels: np.ndarray) -> np.random.Generator:
    """A generator keyed by `seed` and by the encoded rows, in whatever order they come.

    The guarantee averages over the method's own random choices. A bare fixed seed would make the
    same choices for every file, so that any bad luck in them would never average out. Plain tables
    are too few to average over, so they need a fresh seed. Positions stand in for the labels'
    names, so that spelling does not count.
    """
    order = canonical_order(X, labels)
    _, first, classes = np.unique(labels[order], return_index=True, return_inverse=True)
    content = np.column_stack([first[classes], np.round(1000 * X[order])])
    return np.random.default_rng([seed, zlib.crc32(content.astype("<i8").tobytes())])
