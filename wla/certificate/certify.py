"""`wla.certify`: predict a table's unlabelled rows, and bound the errors."""

import hashlib
import inspect
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from wla.bound import as_filter
from wla.certificate.certificate import Certificate
from wla.certificate.chance import canonical_order, fresh_seed, generator, is_plain
from wla.certificate.claims import Checking, Evidence, Training, claims_at
from wla.certificate.drift import find_drift
from wla.certificate.findings import Batch, Findings, Source, classes_considered
from wla.certificate.inputs import Input, Rows, coordinates, read_rows
from wla.certificate.options import check_together, chosen, repetition, review_count
from wla.certificate.output import check_destination
from wla.certificate.true_error import audit_true_error, bound_true_error
from wla.classifiers import NEAREST, by_name
from wla.errors import InputError, check_count, check_flag, check_fraction, option
from wla.filters import Filter
from wla.jit import plain_interrupts
from wla.spreadsheet import quoted
from wla.stats.rank import TIES
from wla.transductive.problem import pose

Names = str | int | Sequence[Any]


@plain_interrupts()
def certify(
    data: Any,
    label: str | int,
    *,
    classifier: Any = NEAREST,
    positive: Any = None,
    review: int | str | None = None,
    predictions: str | int | None = None,
    audit: str | int | None = None,
    true_error: bool = False,
    delta: float = 0.1,
    ties: str = "none",
    filter: str | Filter = "auto",
    working: Any = None,
    classes: Names = (),
    ignore: Names = (),
    keep: Names = (),
    header: bool = True,
    footer: int | None = None,
    sheet: str | int | None = None,
    working_sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Certificate:
    """Predict the rows whose label is missing, and bound how many predictions are wrong.

    The bound assumes that those rows are a random draw from the same source as the labelled ones.
    Choose the options beforehand: the best of several certificates is no bound. They are those of
    the command `wla certify`, which gives the same answer; docs/certify.md explains them all.

    Args:
        data: A data frame, or the path of a file.
        label: The column of classes, by name or by number from 1.
        classifier: "1nn", "auto", "logistic", another name, an import path, or an estimator.
        positive: A class. Adds bounds on missed rows, false alarms, precision and recall.
        review: A number of doubtful rows to check by hand, or a percentage such as "30%".
        predictions: A column of another model's predictions, which may have seen the labels.
        audit: A column of predictions for all rows, by a model that never saw the labels.
        true_error: Also bound the error rate on all future rows.
        delta: The chance of failure that is allowed.
        working: A second frame or file, of unlabelled rows.
        seed: The seed of all random choices. The certificate gives the one that was used.
        out: A file to write, as `Certificate.save` does.

    Raises:
        ValueError: For bad input, in one line that names the cause.
    """
    options = chosen(dict(locals()), _DEFAULTS)
    for name in "data", "out":
        options.pop(name, None)
    delta, filter = check_fraction(option("delta"), delta), as_filter(filter)
    _check(options, ties, seed, true_error)
    estimator = by_name(classifier) if isinstance(classifier, str) else classifier
    files = [Path(each) for each in (data, working) if isinstance(each, str | os.PathLike)]
    if out is not None:
        check_destination(Path(out), files)

    rows = read_rows(
        data, label, working=working, predictions=predictions, audit=audit,
        classes=classes, ignore=ignore, keep=keep, header=header, footer=footer,
        sheet=sheet, working_sheet=working_sheet, encoding=encoding, decimal=decimal,
    )  # fmt: skip
    w = int(rows.working.sum())
    if not w and (out or not true_error or positive is not None or review is not None):
        raise InputError(
            f"{rows.source} has no working rows to predict: no cell of {quoted(rows.label)} is "
            f"blank or marked as missing; add unlabelled rows, or give them in {option('working')}"
        )
    positive = None if positive is None else _positive_class(rows, positive)
    review = None if review is None else review_count(review, w)

    inputs = rows.inputs()
    telling = inputs if rows.audited is None else [_as_input(str(audit), rows.audited)]
    X = coordinates(telling)
    order = canonical_order(X, rows.labels)
    train, work = np.split(order, [len(order) - w])
    plain = rows.audited is None and is_plain(X)  # An audit makes no random choice but a tie's.
    if seed is None:
        seed = fresh_seed() if plain or ties != "none" else 0
    rng = generator(int(seed), X[order], rows.labels[order])

    batch = future = None
    with _failure_of(estimator):
        if w:
            for_bound, for_drift = rng.spawn(2)
            evidence = _evidence(rows, X, train, work, estimator, filter, ties, review, for_bound)
            (claims,) = claims_at([delta], evidence, positive)
            drift = find_drift(telling, order, w, for_drift)
            batch = Batch(claims, evidence, np.argsort(work), drift)
        if true_error and rows.audited is not None:
            future = audit_true_error(rows, rows.audited, delta)
        elif true_error:
            future = bound_true_error(rows, train, estimator, delta, rng)

    certificate = Certificate(
        Findings(
            rows=rows,
            inputs=inputs,
            batch=batch,
            true_error=future,
            options=options,
            classifier=None if rows.audited is not None else _name(classifier),
            delta=delta,
            ties=ties,
            seed=int(seed),
            plain=plain,
            files=files,
            sources=_sources(rows, [data] if working is None else [data, working]),
            repetition=repetition(data, options | {"seed": seed}),
        )
    )
    if out is not None:
        certificate.save(out)
    return certificate


_DEFAULTS = inspect.unwrap(certify).__kwdefaults__


def _check(options: dict[str, Any], ties: Any, seed: Any, true_error: Any) -> None:
    if not isinstance(ties, str) or ties not in TIES:
        raise InputError(f"{option('ties')} must be one of {', '.join(TIES)}, not {ties!r}")
    if seed is not None:
        check_count(option("seed"), seed, least=0)
    check_flag(option("true_error"), true_error)
    check_together(options)


def _positive_class(rows: Rows, positive: Any) -> str:
    name = rows.find_class(positive, "positive")
    if rows.audited is not None and name not in rows.audited and name not in rows.labels:
        raise InputError(
            f"no row is labelled or predicted {quoted(name)}, so an audit cannot count its "
            f"mistakes; leave out {option('positive')}, since the bound on all errors covers them"
        )
    return name


def _evidence(
    rows: Rows,
    X: np.ndarray,
    train: np.ndarray,
    work: np.ndarray,
    estimator: Any,
    filter: Filter,
    ties: str,
    review: int | None,
    rng: np.random.Generator,
) -> Evidence:
    if rows.audited is not None:
        return Checking(rows.labels[train], rows.audited[train], rows.audited[work], ties, rng)
    among_working = np.cumsum(rows.working)[work] - 1
    given = None if rows.predictions is None else rows.predictions[among_working]
    problem = pose(
        X[train], rows.labels[train], X[work],
        estimator=estimator, predictions=given, classes=classes_considered(rows), rng=rng,
    )  # fmt: skip
    return Training(problem, filter, ties, review or None, rng)


@contextmanager
def _failure_of(estimator: Any) -> Iterator[None]:
    """A classifier that cannot learn from this table is a mistake in the input."""
    try:
        yield
    except Exception as error:
        if estimator is None or isinstance(error, InputError | MemoryError):
            raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{_name(estimator)} failed on this table: {cause}") from error


def _as_input(name: str, predictions: np.ndarray) -> Input:
    """All that an audit knows of a row is its prediction."""
    indicators = predictions[:, None] == np.unique(predictions)
    return Input(name, "", indicators, np.zeros(len(predictions), bool))


def _name(classifier: Any) -> str:
    if classifier is None:
        return NEAREST
    return classifier if isinstance(classifier, str) else " ".join(repr(classifier).split())


def _sources(rows: Rows, tables: list[Any]) -> list[Source]:
    """A checksum of each file. A frame or a pipe has no bytes to read again, only its cells."""
    paths = [Path(each) for each in tables if isinstance(each, str | os.PathLike)]
    sources = []
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            sources.append(Source(str(path), hashlib.file_digest(file, "sha256").hexdigest(), True))
    if len(sources) < len(tables):
        theirs = rows.predictions if rows.audited is None else rows.audited
        cells: list[list[str]] = [rows.labels.tolist(), [] if theirs is None else theirs.tolist()]
        cells += [[column.name, *column.cells] for column in rows.columns]
        checksum = hashlib.sha256(json.dumps(cells).encode()).hexdigest()
        sources.append(Source(rows.source, checksum, False))
    return sources
