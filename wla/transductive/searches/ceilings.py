"""The tables of the branch and bound: what each label gives each split, and the most it can get."""

from typing import NamedTuple

import numpy as np

from wla.jit import kernel
from wla.transductive.searches.terms import Terms

VECTOR = 64  # Tables are filled up to a multiple of this, or each loop would end in slow steps.
PAIR_SWAY = 1.5  # A pair's ceiling is looser than a row's, since no count of errors restrains it.


class Tables(NamedTuple):
    """Leads over the actual split. The last axis is the split, and rows are named by depth."""

    gains: np.ndarray  # [d, y]: added if the row at depth d has label y.
    couplings: np.ndarray  # [p]: added if the rows of pair p differ.
    ceilings: np.ndarray  # [ceiling(r, e)]: the most that the last r rows add with e errors.
    # A pair is settled by its later row. Those of depth d are links[d] to links[d + 1].
    links: np.ndarray
    partners: np.ndarray  # [p]: the earlier row of pair p, as a working row.
    order: np.ndarray  # [d]: the working row at depth d.
    copies: np.ndarray  # As in `Terms`, with 0 for the splits that only fill up.

    def on(self, splits: np.ndarray, rows: int) -> "Tables":
        """The tables of some splits only, with ceilings for the last `rows` rows."""
        return self._replace(
            gains=self.gains.take(splits, -1),
            couplings=self.couplings.take(splits, -1),
            ceilings=self.ceilings[: ceiling(rows + 1, 0)].take(splits, -1),
            copies=self.copies[splits] if len(self.copies) else self.copies,
        )


def tabulate(terms: Terms, predictions: np.ndarray) -> tuple[np.ndarray, Tables]:
    """The leads before any label is fixed, and the tables. Splits that only fill up stay behind."""
    splits = len(terms.constant)
    width = splits + -splits % VECTOR
    order = _branching_order(terms.single, terms.paired, terms.pairs)
    parts = terms.constant, terms.single, terms.paired, terms.pairs
    start, gains, couplings, links, partners = _leads(*parts, order, width)
    ceilings = _ceilings(gains, couplings, links, predictions[order])
    copies = np.pad(terms.copies, (0, width - splits)) if len(terms.copies) else terms.copies
    return start, Tables(gains, couplings, ceilings, links, partners, order, copies)


@kernel
def ceiling(rows: int, errors: int) -> int:
    """Where the triangular table keeps the ceiling for the last `rows` rows."""
    return rows * (rows + 1) // 2 + errors


@kernel
def _branching_order(single: np.ndarray, paired: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Last comes the row that loosens the ceilings least, and so on backwards."""
    w, n_classes, splits = single.shape
    sample = min(splits, 512)
    sway, pair_sway, order = np.zeros(w), np.zeros(len(pairs)), np.full(w, 0)
    for i in range(w):
        for label in range(1, n_classes):
            total, spread = 0, 0
            for split in range(sample):
                total += int(single[i, label, split] - single[i, 0, split])
            for split in range(sample):
                spread += abs(sample * int(single[i, label, split] - single[i, 0, split]) - total)
            sway[i] += spread / sample
    for p in range(len(pairs)):
        spread = 0
        for split in range(sample):
            spread += abs(int(paired[p, split] - paired[p, 0]))
        pair_sway[p] = PAIR_SWAY * spread
        sway[pairs[p, 0]] += pair_sway[p]
        sway[pairs[p, 1]] += pair_sway[p]
    for depth in range(w - 1, -1, -1):
        row = 0
        for i in range(w):
            row = i if sway[i] < sway[row] else row
        order[depth], sway[row] = row, np.inf
        for p in range(len(pairs)):
            if row == pairs[p, 0] or row == pairs[p, 1]:  # The pair is open whatever its other row.
                sway[pairs[p, 0] + pairs[p, 1] - row] -= pair_sway[p]
    return order


@kernel
def _leads(
    constant: np.ndarray,
    single: np.ndarray,
    paired: np.ndarray,
    pairs: np.ndarray,
    order: np.ndarray,
    width: int,
) -> tuple[np.ndarray, ...]:
    w, n_classes, splits = single.shape
    start, gains = np.empty(width, single.dtype), np.zeros((w, n_classes, width), single.dtype)
    couplings = np.zeros((len(pairs), width), single.dtype)
    links, partners, settled = np.full(w + 1, 0), np.full(len(pairs), 0), np.full(w, 0)
    for depth in range(w):
        row, link = order[depth], links[depth]
        # A label gets the terms of all the other labels. `start` holds their total for now.
        start[:] = 0
        for label in range(n_classes):
            actual = single[row, label, 0]
            for split in range(splits):
                start[split] += single[row, label, split] - actual
        for label in range(n_classes):
            actual = single[row, label, 0]
            for split in range(splits):
                gains[depth, label, split] = start[split] - single[row, label, split] + actual
        for p in range(len(pairs)):
            partner = pairs[p, 0] + pairs[p, 1] - row
            if (row == pairs[p, 0] or row == pairs[p, 1]) and settled[partner]:
                partners[link], actual = partner, paired[p, 0]
                for split in range(splits):
                    couplings[link, split] = paired[p, split] - actual
                link += 1
        links[depth + 1], settled[row] = link, 1
    for split in range(len(start)):
        start[split] = constant[split] - constant[0] if split < splits else -1
    return start, gains, couplings, links, partners


@kernel
def _ceilings(
    gains: np.ndarray, couplings: np.ndarray, links: np.ndarray, predicted: np.ndarray
) -> np.ndarray:
    (w, n_classes, width), narrow = gains.shape, gains.dtype.type
    right, wrong = np.empty(width, narrow), np.empty(width, narrow)
    ceilings = np.empty((ceiling(w + 1, 0), width), narrow)
    ceilings[0] = 0
    for depth in range(w - 1, -1, -1):
        # The most that this row adds if its prediction is right, and if it is wrong.
        label = predicted[depth]
        for split in range(width):
            right[split] = gains[depth, label, split]
        for shift in range(1, n_classes):
            label = (predicted[depth] + shift) % n_classes
            for split in range(width):
                gain = gains[depth, label, split]
                wrong[split] = gain if shift == 1 else max(gain, wrong[split])
        for link in range(links[depth], links[depth + 1]):
            for split in range(width):
                most = max(couplings[link, split], narrow(0))
                right[split], wrong[split] = right[split] + most, wrong[split] + most
        rows = w - depth
        below, here = ceiling(rows - 1, 0), ceiling(rows, 0)
        for split in range(width):
            ceilings[here, split] = right[split] + ceilings[below, split]
        for split in range(width):
            ceilings[here + rows, split] = wrong[split] + ceilings[below + rows - 1, split]
        for errors in range(1, rows):
            for split in range(width):
                ceilings[here + errors, split] = max(
                    narrow(right[split] + ceilings[below + errors, split]),
                    narrow(wrong[split] + ceilings[below + errors - 1, split]),
                )
    return ceilings
