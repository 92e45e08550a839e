"""The bound on the working rows of a user's table."""

from dataclasses import dataclass

import numpy as np

from wla.bound import Bound, worst_likely_bound
from wla.certificate.chance import canonical_order, generator
from wla.certificate.drift import Drift, find_drift
from wla.spreadsheet.inputs import Input, coordinates
from wla.spreadsheet.rows import Rows


@dataclass(frozen=True)
class Certificate:
    bound: Bound
    filter: str  # As asked for: `auto` always bounds 1-NN, whichever filter it chooses.
    predictions: list[str]  # In the file's order, unlike the bound's own.
    inputs: list[Input]
    drift: Drift | None


def certify(rows: Rows, *, delta: float, filter: str, ties: str, seed: int) -> Certificate:
    inputs = rows.inputs()
    X = coordinates(inputs)
    order = canonical_order(X, rows.labels)
    train, work = np.split(order, [np.count_nonzero(~rows.working)])
    among_working = np.cumsum(rows.working)[work] - 1
    for_bound, for_drift = generator(seed, X, rows.labels).spawn(2)
    bound = worst_likely_bound(
        X[train],
        rows.labels[train],
        X[work],
        delta=delta,
        filter=filter,
        ties=ties,
        predictions=None if rows.predictions is None else rows.predictions[among_working],
        classes=rows.classes,
        rng=for_bound,
    )
    predictions = bound.predictions[np.argsort(work)].tolist()
    drift = find_drift(inputs, order, len(work), for_drift)
    return Certificate(bound, filter, predictions, inputs, drift)
