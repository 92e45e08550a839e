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

    def on(self, splits: np.ndarray, rows: int) -> "Tables":
        """The tables of some splits only, with ceilings for the last `rows` rows."""
        return self._replace(
            gains=self.gains.take(splits, -1),
            couplings=self.couplings.take(splits, -1),
            ceilings=self.ceilings[: ceiling(rows + 1, 0)].take(splits, -1),
        )


def tabulate(terms: Terms, predictions: np.ndarray) -> tuple[np.ndarray, Tables]:
    """The leads before any label is fixed, and the tables. Splits that only fill up stay behind."""
    order = _branching_order(terms.single, terms.paired, terms.pairs)
    parts = terms.constant, terms.single, terms.paired, terms.pairs
    start, *tables = _tabulate(*parts, order, predictions)
    return start, Tables(*tables, order)


@kernel
def ceiling(rows: int, errors: int) -> int:
    """Where the triangular table keeps the ceiling for the last `rows` rows."""
    return rows * (rows + 1) // 2 + errors


@kernel
def _branching_order(single: np.ndarray, paired: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Last comes the row that loosens the ceilings least, and so on backwards."""
    w, n_classes, splits = single.shape
    sample = min(splits, 512)
    sway, pair_sway, order = np.zeros(w), np.zeros(len(pairs)), np.zeros(w, np.int64)
    for i in range(w):
        for label in range(1, n_classes):
            total, spread = 0, 0
            for split in range(sample):
                total += single[i, label, split] - single[i, 0, split]
            for split in range(sample):
                spread += abs(sample * (single[i, label, split] - single[i, 0, split]) - total)
            sway[i] += spread / sample
    for p in range(len(pairs)):
        spread = 0
        for split in range(sample):
            spread += abs(paired[p, split] - paired[p, 0])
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
def _tabulate(
    constant: np.ndarray,
    single: np.ndarray,
    paired: np.ndarray,
    pairs: np.ndarray,
    order: np.ndarray,
    predictions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    w, n_classes, splits = single.shape
    width, narrow = splits + -splits % VECTOR, single.dtype.type
    start, gains = np.zeros(width, narrow), np.zeros((w, n_classes, width), narrow)
    for split in range(width):
        start[split] = constant[split] - constant[0] if split < splits else -1
    right, wrong, total = np.zeros(width, narrow), np.zeros(width, narrow), np.zeros(width, narrow)
    for depth in range(w):
        row = order[depth]
        for split in range(splits):
            total[split] = 0
        for label in range(n_classes):
            actual = single[row, label, 0]
            for split in range(splits):
                total[split] += single[row, label, split] - actual
        for label in range(n_classes):
            actual = single[row, label, 0]
            for split in range(splits):
                gains[depth, label, split] = total[split] - single[row, label, split] + actual

    links, partners = np.zeros(w + 1, np.int64), np.zeros(len(pairs), np.int64)
    couplings, settled = np.zeros((len(pairs), width), narrow), np.zeros(w, np.int64)
    for depth in range(w):
        row, link = order[depth], links[depth]
        for p in range(len(pairs)):
            partner = pairs[p, 0] + pairs[p, 1] - row
            if (row == pairs[p, 0] or row == pairs[p, 1]) and settled[partner]:
                partners[link], actual = partner, paired[p, 0]
                for split in range(splits):
                    couplings[link, split] = paired[p, split] - actual
                link += 1
        links[depth + 1], settled[row] = link, 1

    ceilings = np.empty((ceiling(w + 1, 0), width), narrow)
    for split in range(width):
        ceilings[0, split] = 0
    for depth in range(w - 1, -1, -1):
        predicted, rows = predictions[order[depth]], w - depth
        for split in range(width):
            total[split] = 0
        for link in range(links[depth], links[depth + 1]):
            for split in range(width):
                total[split] += max(couplings[link, split], narrow(0))
        for shift in range(1, n_classes):
            label = (predicted + shift) % n_classes
            for split in range(width):
                gain = narrow(total[split] + gains[depth, label, split])
                wrong[split] = gain if shift == 1 else max(gain, wrong[split])
        below, here = ceiling(rows - 1, 0), ceiling(rows, 0)
        for split in range(width):
            right[split] = total[split] + gains[depth, predicted, split]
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
    return start, gains, couplings, ceilings, links, partners
