"""One file, one answer: an order and a generator that survive saving the data another way."""

import secrets
import zlib
from collections import Counter

import numpy as np

PLAIN = 8


def is_plain(X: np.ndarray) -> bool:
    """Whether the inputs hardly vary, as far as the generator's key can tell.

    Either a few rows, with their copies, make up nearly all of the table, or one is over half.
    """
    copies = sorted(Counter(map(np.ndarray.tobytes, _keyed(X))).values(), reverse=True)
    return 20 * sum(copies[: PLAIN - 1]) > 19 * len(X) or 2 * copies[0] > len(X)


def fresh_seed() -> int:
    return secrets.randbelow(10**6)


def canonical_order(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labelled rows, then working rows, each sorted by content. Equal rows are interchangeable.

    This order gives the split away, so whatever learns from the rows must shuffle them first.
    """
    return np.lexsort((labels, *X.T, labels == ""))


def generator(seed: int, X: np.ndarray, labels: np.ndarray) -> np.random.Generator:
    """A generator keyed by `seed` and by the rows, given in their canonical order.

    The guarantee averages over the method's own random choices. A bare fixed seed would make the
    same choices for every file, so that any bad luck in them would never average out. Plain tables
    are too few to average over, so they need a fresh seed. Positions stand in for the labels'
    names, so that spelling does not count.
    """
    _, first, classes = np.unique(labels, return_index=True, return_inverse=True)
    content = np.column_stack([first[classes], _keyed(X)])
    return np.random.default_rng([seed, zlib.crc32(content.astype("<i8").tobytes())])


def _keyed(X: np.ndarray) -> np.ndarray:
    """Coordinates to three decimals, so that a file's rounding does not change the key."""
    return np.round(1000 * X).astype(np.int64)
