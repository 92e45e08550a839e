"""How the bound falls as labels are added, estimated by hiding labels that are known."""

from collections.abc import Iterator, Sequence

import numpy as np

from wla.bound import worst_likely_bound
from wla.certificate.chance import canonical_order
from wla.errors import InputError
from wla.spreadsheet.cells import counted
from wla.spreadsheet.inputs import coordinates
from wla.spreadsheet.rows import Rows

_ROUND_SIZES = (5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000)


def training_sizes(rows: Rows, w: int, asked: Sequence[int]) -> list[int]:
    """The values of t to try. None may exceed what the labelled rows can show."""
    labelled = int(np.count_nonzero(~rows.working))
    most = labelled - w
    if max(asked, default=2) > most:
        raise InputError(
            f"hiding w={w} of {counted(labelled, 'labelled row')} leaves fewer than "
            f"{max(asked, default=2)} to train on; lower {'--t or ' if asked else ''}--w"
        )
    most = min(most, _ROUND_SIZES[-1])
    return sorted(set(asked)) or [*(t for t in _ROUND_SIZES if 1.1 * t < most), most]


def rehearse(
    rows: Rows,
    sizes: Sequence[int],
    *,
    w: int,
    trials: int,
    delta: float,
    filter: str,
    ties: str,
    seed: int,
) -> Iterator[list[tuple[int, int]]]:
    """For each trial, the bound and the actual errors at each size."""
    X = coordinates(rows.inputs())
    labelled = canonical_order(X, rows.labels)[: np.count_nonzero(~rows.working)]
    for trial in range(trials):
        # The same working rows for every t, so that chance does not roughen the curve.
        work, rest = np.split(np.random.default_rng([seed, trial]).permutation(labelled), [w])
        results = []
        for t in sizes:
            bound = worst_likely_bound(
                X[rest[:t]],
                rows.labels[rest[:t]],
                X[work],
                delta=delta,
                filter=filter,
                ties=ties,
                classes=rows.classes,
                rng=np.random.default_rng([seed, trial, t]),
            )
            results.append((bound.errors, int(np.sum(bound.predictions != rows.labels[work]))))
        yield results
