"""The statements on future rows, from labelled rows that are held out."""

from dataclasses import dataclass

import numpy as np

from wla.certificate.layout import Layout
from wla.certificate.model import Model, class_numbers, model_of, posed
from wla.certificate.statements import LongRun, Mistake, Question, questions
from wla.encoding import Encoder
from wla.errors import InputError, option
from wla.stats.betting import highest_mean
from wla.transductive.counts import loss_of
from wla.transductive.design import Design
from wla.trees import holdout_bound, sample
from wla.trees.bounds import Learned

TREE_BOUND = "holdout+micro"


@dataclass(frozen=True)
class Comparison:
    """A decision tree on the same rows. It is never the answer: the better of two is no bound."""

    errors: int  # On the held-out rows.
    bound: float
    predictions: np.ndarray  # Class numbers by row.


@dataclass(frozen=True)
class Future:
    """`statements` all hold with probability at least 1 - delta. The first is the headline."""

    statements: list[LongRun]
    train: np.ndarray
    held_out: np.ndarray
    predictions: np.ndarray  # Class numbers by row.
    model: Model | None = None
    tree: Comparison | None = None


def bound_future(layout: Layout) -> Future:
    """Neither the model nor the bounds depend on any unlabelled row."""
    design, rows = layout.labelled_chance.design, layout.rows
    rng = layout.rng(layout.labelled_chance).spawn(1)[0]
    if layout.options.is_audit:
        test = design.shuffled(design.tested, rng)[0]
        return Future(
            _statements(layout, design, test, layout.audited), test[:0], test, layout.audited
        )
    if design.labelled_units < 3:
        units = "rows" if design.groups is None else "groups"
        raise InputError(
            f"{option('true_error', True)} needs at least 3 labelled {units}, "
            f"and there are {design.labelled_units}"
        )
    train, test = design.holdout(rng)
    train = train[~rows.working[train]]
    # The classifier must owe nothing to the held-out rows: no scale, and no choice of columns.
    encoder = Encoder.fit(layout.inputs, train, keep=rows.kept)
    X = encoder.transform(layout.inputs)
    problem = posed(layout, X, train, test, rng)
    model = model_of(problem, encoder, problem.trained.model)
    predictions = np.zeros(len(rows.codes), int)
    for asked in filter(len, (test, layout.design.work)):
        predictions[asked] = class_numbers(layout, model.estimator.predict(X[asked]))
    statements = _statements(layout, design, test, predictions)
    return Future(
        statements, train, test, predictions, model, _tree(layout, encoder, train, test, rng)
    )


def _statements(
    layout: Layout, design: Design, test: np.ndarray, predictions: np.ndarray
) -> list[LongRun]:
    labelled = np.concatenate([design.earlier, design.tested])
    slices = [] if layout.slices is None else sorted(set(layout.slices[labelled]))
    groups = None if design.units(labelled) == len(labelled) else design.groups
    return [_rate(each, layout, groups, test, predictions) for each in questions(layout, slices)]


def _rate(
    question: Question,
    layout: Layout,
    groups: np.ndarray | None,
    test: np.ndarray,
    predictions: np.ndarray,
) -> LongRun:
    """From the held-out rows that could be such a mistake, in the random order of their groups."""
    labels, predicted = layout.rows.codes[test], predictions[test]
    classes, counted = layout.rows.classes, question.within(layout)[test]
    lost = loss_of(question.count, classes).incurred(predicted, labels)
    if question.count is not None:
        of_class = labels == classes.index(str(layout.positive))
        of_class = of_class if question.mistake is Mistake.MISSED else ~of_class
        lost |= of_class & (predicted == len(classes))  # A blank prediction is wrong either way.
        counted = lost | (of_class & (labels >= 0))  # A row with no label only counts against.
    lost, delta = lost[counted], question.part_of(layout.options.delta)
    if not len(lost):
        rate = 1.0
    elif groups is None:
        rate = holdout_bound(int(lost.sum()), len(lost), delta=delta)
    else:
        group = np.cumsum(np.diff(groups[test[counted]], prepend=-1) != 0) - 1
        rate = highest_mean(np.bincount(group, lost) / np.bincount(group), delta)
    return LongRun(question.mistake, question.slice, len(lost), int(lost.sum()), float(rate))


def _tree(
    layout: Layout, encoder: Encoder, train: np.ndarray, test: np.ndarray, rng: np.random.Generator
) -> Comparison | None:
    """Langford's combined bound, if every input is a category and the rows are independent."""
    rows, delta = layout.rows, layout.options.delta
    categories = encoder.category_codes(layout.inputs)
    known = [codes for codes in categories if codes is not None]
    if not 0 < len(known) == len(categories) or layout.group is not None or layout.drawn:
        return None
    labels = np.where(rows.working, rows.classes[0], rows.labels)  # Fillers, never trained on.
    everything = sample.encode(
        [sample.Attribute.observed("", codes.astype(str).tolist()) for codes in known],
        sample.Attribute(rows.label, labels.tolist(), rows.classes),
    )
    learned, held_out = Learned.on(everything.take(train), delta, rng), everything.take(test)
    bound = learned.tested_bounds(held_out, delta, "product")[TREE_BOUND]
    return Comparison(learned.tree.errors(held_out), bound, learned.tree.predict(everything.X))
