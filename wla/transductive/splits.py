"""Lists of splits: each row holds one split's working rows, and the actual split is first."""

from functools import lru_cache
from itertools import chain, combinations
from math import comb

import numpy as np

from wla.jit import kernel
from wla.stats.hashing import absorb, draw_key

AHEAD = 64  # Random numbers are made for this many splits at a time, so that it is vector code.


def all_splits(n: int, work: np.ndarray) -> np.ndarray:
    others = np.ones(n, bool)
    others[work] = False
    rows = np.concatenate([work, np.flatnonzero(others)]).astype(np.uint32)
    return _rename(_subsets(n, len(work)), rows).reshape(-1, len(work))


def sampled_splits(
    n: int, work: np.ndarray, sisters: int, replace: bool, rng: np.random.Generator
) -> np.ndarray:
    """The actual split and `sisters` uniform ones, or all splits if there are no more than that."""
    if sisters + 1 >= comb(n, len(work)):
        return all_splits(n, work)
    return _sample(n, work, sisters, replace, draw_key(rng))


def block_splits(train: np.ndarray, work: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random blocks of w training rows, held out in turn. Rows left over always train."""
    blocks = rng.permutation(train)[: len(train) - len(train) % len(work)]
    return np.concatenate([work, blocks]).reshape(-1, len(work)).astype(np.uint32)


def pair_splits(train: np.ndarray, work: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Every way to hold out one row from each random pair of a working and a training row."""
    swapped = np.arange(2 ** len(work))[:, None] >> np.arange(len(work)) & 1
    return np.where(swapped, rng.permutation(train), work).astype(np.uint32)


@lru_cache(maxsize=2)
def _subsets(n: int, w: int) -> np.ndarray:
    members = chain.from_iterable(combinations(range(n), w))
    return np.fromiter(members, np.uint32, comb(n, w) * w)


@kernel
def _rename(places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    named = np.empty_like(places)
    for at in range(len(places)):
        named[at] = rows[places[at]]
    return named


@kernel
def _sample(n: int, work: np.ndarray, sisters: int, replace: bool, key: int) -> np.ndarray:
    w, stream = len(work), np.uint64(key)
    splits, picks = np.empty((sisters + 1, w), np.uint32), np.empty((w, AHEAD), np.uint32)
    # A split's fingerprint is the sum of its rows' random salts; an open hash table spots repeats.
    salts, deck = np.empty(n, np.uint64), np.empty(n, np.uint32)
    for card in range(n):
        salts[card], deck[card] = absorb(stream, card), card
    seen = np.zeros(4 << int(np.log2(sisters + 1)), np.uint64)
    mask = np.uint64(len(seen) - 1)
    deal, split = 0, 0
    while split <= sisters:
        turn = np.uint64(deal % AHEAD)
        if turn == 0:
            _draw_picks(picks, stream, n + deal * w, n)
        fingerprint = np.uint64(0)
        for place in range(w):
            if split == 0:
                row = np.uint32(work[place])
            else:  # A partial shuffle is uniform from any starting order.
                pick = picks[place, turn]
                row = deck[pick]
                deck[pick], deck[place] = deck[place], row
            splits[split, place] = row
            fingerprint += salts[row]
        deal += 1
        slot = fingerprint & mask
        while seen[slot] != 0 and seen[slot] != fingerprint:
            slot = (slot + np.uint64(1)) & mask
        if replace or seen[slot] == 0:
            seen[slot] = fingerprint
            split += 1
    return splits


@kernel
def _draw_picks(picks: np.ndarray, stream: np.uint64, drawn: int, n: int) -> None:
    """For the next deals, the card from `place` to n that goes to each place."""
    for place in range(len(picks)):
        for turn in range(AHEAD):
            bits = absorb(stream, drawn + turn * len(picks) + place) >> np.uint64(24)
            picks[place, turn] = np.uint64(place) + (bits * np.uint64(n - place) >> np.uint64(40))
