"""Bounds on the error rate over all future rows, from labelled rows that are held out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wla.certificate.inputs import Input, Rows, coordinates
from wla.errors import InputError, option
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
    """`holdout` is the answer, whatever `tree` shows: the better of two bounds is no bound."""

    held_out: list[int]  # Row numbers in the file.
    holdout: Tested
    tree: Tested | None  # If every input is categorical.
    inputs: list[Input]  # As the two classifiers saw them.


def bound_true_error(
    rows: Rows, labelled: np.ndarray, estimator: Any, delta: float, rng: np.random.Generator
) -> TrueError:
    """Hold out some of the rows numbered `labelled`, and train on the others."""
    size = round(SHARE * len(labelled))
    if size == 0:
        raise InputError(
            f"{option('true_error', True)} needs at least 3 labelled rows, "
            f"and there are {len(labelled)}"
        )
    test, train = np.split(rng.permutation(labelled), [size])

    # Here the classifier must owe nothing to the held-out rows: no scale, no choice of columns.
    inputs = rows.inputs(np.isin(np.arange(len(rows.labels)), train))
    X, asked = coordinates(inputs), np.concatenate([test, np.flatnonzero(rows.working)])
    problem = pose(X[train], rows.labels[train], X[asked], estimator=estimator, rng=rng)
    tested, predictions = np.split(problem.decode(problem.predictions), [size])
    holdout = _tested(tested, rows.labels[test], predictions, delta)

    used = [each.categories for each in inputs if each.used]
    categories = [codes for codes in used if codes is not None]
    categorical = 0 < len(used) == len(categories)
    tree = _tree(rows, categories, train, test, delta, rng) if categorical else None
    return TrueError(sorted(rows.numbers[test].tolist()), holdout, tree, inputs)


def audit_true_error(rows: Rows, predicted: np.ndarray, delta: float) -> TrueError:
    """A model that never saw the labels is tested on all of them."""
    test = ~rows.working
    tested = _tested(predicted[test], rows.labels[test], predicted[rows.working], delta)
    return TrueError(rows.numbers[test].tolist(), tested, None, [])


def _tested(tested: np.ndarray, labels: np.ndarray, rest: np.ndarray, delta: float) -> Tested:
    errors = int(np.sum(tested != labels))
    return Tested(errors, holdout_bound(errors, len(labels), delta=delta), rest.tolist())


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
