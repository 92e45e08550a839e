"""A permutation test of whether the working rows' inputs look like the labelled rows'."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wla.spreadsheet.inputs import Input

PERMUTATIONS = 999
LEVEL = 0.01  # How often a random split sets off the warning, at most.


@dataclass(frozen=True)
class Drift:
    p_value: float
    column: str  # Where the two groups differ most.


def find_drift(
    inputs: Sequence[Input], order: np.ndarray, w: int, rng: np.random.Generator
) -> Drift | None:
    """Evidence that the last `w` rows in `order` are no random draw, if there is any."""
    named = [(each.name, trait) for each in inputs if each.used for trait in _traits(each)]
    named = [(name, trait[order] - trait.mean()) for name, trait in named if np.ptp(trait) > 0]
    if not named:
        return None
    traits = np.column_stack([trait for _, trait in named])
    n = len(traits)
    variance, reach = traits.var(axis=0) * w * (n - w) / n, np.abs(traits).max(axis=0)

    def surprise(rows: np.ndarray) -> np.ndarray:
        # Bernstein's exponent. A z-score would let rare categories drown out the other traits.
        total = np.abs(traits[rows].sum(axis=0))
        return total**2 / (variance + reach * total / 3)

    actual = surprise(np.arange(n - w, n))
    size = min(w, n - w)  # The traits are centred, so either side of a split gives the same total.
    sisters = [surprise(rng.choice(n, size, replace=False)).max() for _ in range(PERMUTATIONS)]
    as_large = np.count_nonzero(np.array(sisters) >= actual.max() * (1 - 1e-9))
    p_value = (1 + int(as_large)) / (1 + PERMUTATIONS)
    return Drift(p_value, named[actual.argmax()][0]) if p_value <= LEVEL else None


def _traits(column: Input) -> Iterator[np.ndarray]:
    """Ways in which rows can stand out: by category, by gaps, by size and by extremity."""
    if column.coordinates.dtype == bool:
        yield from column.coordinates.T.astype(float)
        return
    _, codes, counts = np.unique(column.coordinates[:, 0], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[codes] - len(codes) / 2
    yield from (column.gaps.astype(float), ranks, np.abs(ranks))
