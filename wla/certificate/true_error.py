"""Bounds on the error rate over all future rows, from labelled rows that are held out."""

from dataclasses import dataclass

import numpy as np

from wla.certificate.chance import canonical_order, generator
from wla.errors import InputError
from wla.spreadsheet.inputs import coordinates
from wla.spreadsheet.rows import Rows
from wla.transductive.problem import pose
from wla.trees import holdout_bound, sample
from wla.trees.bounds import Learned

SHARE = 0.2
TREE_BOUND = "holdout+micro"


@dataclass(frozen=True)
class Tested:
    """A classifier trained without the held-out rows."""

    errors: int  # On the held-out rows.
    bound: float
    predictions: list[str]  # For the working rows.


@dataclass(frozen=True)
class TrueError:
    """`nearest` is the answer, whatever `tree` shows: the better of two bounds is no bound."""

    held_out: list[int]  # Row numbers in the file.
    nearest: Tested
    tree: Tested | None  # If every input is categorical.


def bound_true_error(rows: Rows, *, delta: float, seed: int) -> TrueError:
    labelled = int(np.count_nonzero(~rows.working))
    size = round(SHARE * labelled)
    if size == 0:
        raise InputError(f"--true-error needs at least 3 labelled rows, and there are {labelled}")
    X = coordinates(rows.inputs())
    order = canonical_order(X, rows.labels)
    rng = generator(seed, X, rows.labels)
    test, train = np.split(rng.permutation(order[:labelled]), [size])

    # Here the classifier must owe nothing to the held-out rows: no scale, no choice of columns.
    inputs = rows.inputs(np.isin(np.arange(len(X)), train))
    nearest = _nearest_neighbour(rows, coordinates(inputs), train, test, delta, rng)

    used = [each.categories for each in inputs if each.used]
    categories = [codes for codes in used if codes is not None]
    tree = (
        _tree(rows, categories, train, test, delta, rng)
        if 0 < len(used) == len(categories)
        else None
    )
    return TrueError(sorted(rows.numbers[test].tolist()), nearest, tree)


def _nearest_neighbour(
    rows: Rows,
    X: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    delta: float,
    rng: np.random.Generator,
) -> Tested:
    asked = np.concatenate([test, np.flatnonzero(rows.working)])
    problem = pose(X[train], rows.labels[train], X[asked], rng=rng)
    predicted = problem.decode(problem.predictions)
    errors = int(np.sum(predicted[: len(test)] != rows.labels[test]))
    bound = holdout_bound(errors, len(test), delta=delta)
    return Tested(errors, bound, predicted[len(test) :].tolist())


def _tree(
    rows: Rows,
    categories: list[np.ndarray],
    train: np.ndarray,
    test: np.ndarray,
    delta: float,
    rng: np.random.Generator,
) -> Tested:
    labels = np.where(rows.working, rows.classes[0], rows.labels)  # Fillers, never trained on.
    everything = sample.encode(
        [sample.Attribute.observed("", codes.astype(str).tolist()) for codes in categories],
        sample.Attribute(rows.label, labels.tolist(), rows.classes),
    )
    learned, held_out = Learned.on(everything.take(train), delta, rng), everything.take(test)
    return Tested(
        errors=learned.tree.errors(held_out),
        bound=learned.tested_bounds(held_out, delta, "product")[TREE_BOUND],
        predictions=[rows.classes[c] for c in learned.tree.predict(everything.X[rows.working])],
    )
