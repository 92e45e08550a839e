"""A permutation test of whether the working rows' inputs look like the labelled rows'."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wla.certificate.inputs import Input
from wla.progress import shown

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
    named = [(name, trait - trait.mean()) for name, trait in named if np.ptp(trait) > 0]
    if not named:
        return None
    traits = np.column_stack([trait for _, trait in named])
    n = len(traits)
    variance, reach = traits.var(axis=0) * w * (n - w) / n, np.abs(traits).max(axis=0)

    def surprise(rows: np.ndarray) -> np.ndarray:
        # Bernstein's exponent. A z-score would let rare categories drown out the other traits.
        total = np.abs(traits[order[rows]].sum(axis=0))
        return total**2 / (variance + reach * total / 3)

    actual = surprise(np.arange(n - w, n))
    size = min(w, n - w)  # The traits are centred, so either side of a split gives the same total.
    as_large = 1  # The actual split counts.
    for _ in shown(range(PERMUTATIONS), "Comparing labelled and unlabelled rows", PERMUTATIONS):
        sister = surprise(rng.choice(n, size, replace=False))
        as_large += bool(sister.max() >= actual.max() * (1 - 1e-9))
        if as_large > LEVEL * (1 + PERMUTATIONS):
            return None  # The other splits can only raise the p-value.
    return Drift(as_large / (1 + PERMUTATIONS), named[actual.argmax()][0])


def _traits(column: Input) -> Iterator[np.ndarray]:
    """Ways in which rows can stand out: by category, by gaps, by size and by extremity."""
    if column.coordinates.dtype == bool:
        yield from column.coordinates.T.astype(float)
        return
    _, codes, counts = np.unique(column.coordinates[:, 0], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[codes] - len(codes) / 2
    yield from (column.gaps.astype(float), ranks, np.abs(ranks))
