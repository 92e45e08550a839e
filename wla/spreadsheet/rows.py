"""A user's labelled and working rows, from one table or two."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wla.errors import InputError, check_count, check_flag, option
from wla.progress import shown
from wla.spreadsheet.cells import as_cell, counted, fold_name, listed, quoted
from wla.spreadsheet.columns import Column, read_columns
from wla.spreadsheet.formats import read_sheet
from wla.spreadsheet.inputs import Input, changes_made, names_identifier, prepare
from wla.spreadsheet.joining import joined
from wla.spreadsheet.labels import MOST_CLASSES, check_classes, match, renamed, respelled, spellings
from wla.spreadsheet.sheet import Sheet, filled, texts

Name = str | int  # A column's name, or its number from 1.
Place = Callable[[int], str]  # Where a row is, for a message.


@dataclass(frozen=True)
class Rows:
    source: str
    label: str
    labels: np.ndarray  # "" on the working rows.
    given_classes: list[str]  # Those labelled or named.
    classes: list[str]  # Those, and any that are only predicted.
    predictions: np.ndarray | None  # Another model's, on the working rows.
    audited: np.ndarray | None  # In an audit, its predictions on all rows.
    numbers: np.ndarray  # Each row's number in its file.
    columns: list[Column]
    ignored: list[str]
    kept: set[str]
    files: int
    notes: list[str]
    reading_warnings: list[str]

    @property
    def working(self) -> np.ndarray:
        return self.labels == ""

    @property
    def warnings(self) -> list[str]:
        """All that was skipped, merged or read as a gap."""
        return self.reading_warnings + changes_made(self.inputs() if self.audited is None else [])

    def inputs(self, basis: np.ndarray | None = None) -> list[Input]:
        """The columns as coordinates. The rows in `basis` (by default all) alone decide how."""
        if basis is None:
            return self._inputs
        return [
            prepare(column, basis, keep=column.name in self.kept, files=self.files)
            for column in shown(self.columns, "Preparing columns", len(self.columns))
        ]

    @cached_property
    def _inputs(self) -> list[Input]:
        return self.inputs(np.ones(len(self.labels), bool))

    def find_class(self, name: object, argument: str) -> str:
        """The class that `name` stands for, given as the option `argument`."""
        found = match(as_cell(name), set(self.classes))
        if found not in self.classes:
            raise InputError(
                f"{option(argument)} names {quoted(as_cell(name))}, but the classes are "
                f"{listed(self.classes)}; if it is one more, name it with {option('classes')} too"
            )
        return found


def read_rows(
    source: Any,
    label: Name | None,
    *,
    working: Any = None,
    predictions: Name | None = None,
    audit: Name | None = None,
    header: bool = True,
    footer: int | None = None,
    classes: Any = (),
    ignore: Name | Iterable[Name] = (),
    keep: Name | Iterable[Name] = (),
    sheet: Name | None = None,
    working_sheet: Name | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Rows:
    """Read a file or a data frame, whose `label` column (by default the last) is blank on the
    working rows. docs/files.md describes the options."""
    _check_options(predictions, audit, header, footer, decimal)
    model, role = (predictions, "predictions") if audit is None else (audit, "audit")
    label = None if label is None else as_cell(label)
    own = read_sheet(source, label, header=header, footer=footer, sheet=sheet, encoding=encoding)
    target = _last_column(own) if label is None else own.find(label, option("label"))
    if not own.names[target]:
        own.names[target] = str(target + 1)
    label = own.names[target]

    table, other = own, None
    if working is None and working_sheet is not None:
        working = source
    if working is not None:
        other = read_sheet(
            working,
            label,
            alike=own,
            header=header,
            footer=0 if footer == 0 else None,
            sheet=working_sheet,
            encoding=encoding,
        )
        if not header and len(other.names) == len(own.names) - 1:  # It lacks the label column.
            other = replace(other, names=[name for name in own.names if name != label])
        # Joining moves the columns, so from here on they go by name.
        model = None if model is None else _name_of(own, as_cell(model))
        ignore = [_name_of(own, name) for name in _several(ignore, own.names + other.names)]
        keep = [_name_of(own, name) for name in _several(keep, own.names)]
        table = joined(own, other, {label, model or "", *ignore}, strict=audit is None)
        target = table.find(label, option("label"))

    guessed = None if model is None else table.find(model, option(role))
    if guessed == target:
        raise InputError(f"{option(role)} must name another column than {option('label')}")
    ignored = {table.find(n, option("ignore")) for n in _several(ignore, table.names)} - {target}
    kept = {table.names[table.find(n, option("keep"))] for n in _several(keep, table.names)}
    others = [j for j in range(len(table.names)) if j not in (target, guessed)]
    present = np.ones(len(table.rows), bool)
    if audit is None:
        table, present = _without_empty_rows(table, others)
    own_rows = int(present[: len(own.rows)].sum())

    def place(i: int) -> str:
        return (
            f"{own.source if other is None or i < own_rows else other.source}, row {table.rows[i]}"
        )

    where = f"{table.source}, column {quoted(label)}"
    cells = texts(table.columns[target])
    named = [*_several(classes, set(cells)), *table.declared.get(label, [])]
    spelling = spellings(where, cells, named)
    labels = np.array([spelling[cell] for cell in cells])
    _check_labels(where, labels, own_rows, place)
    given = set(spelling.values()) - {""}
    trusted = {spelling[name] for name in named}
    warnings = table.warnings + respelled(cells, spelling)

    theirs = None
    if guessed is not None:
        needed = np.full(len(labels), audit is not None) | (labels == "")
        theirs, more = _predictions(table, guessed, needed, given, place)
        warnings += more
        if audit is not None:
            trusted |= given & set(theirs.tolist())
    check_classes(where, labels[labels != ""].tolist(), trusted)
    if audit is None and len(given) > MOST_CLASSES:
        raise InputError(f"{where} has {len(given)} classes; the limit is {MOST_CLASSES} classes")

    inputs = [
        j for j in others if j not in ignored and (table.names[j] or filled(table.columns[j]).any())
    ]
    if audit is not None:  # Only what names a row is of use.
        inputs = [j for j in inputs if j == inputs[0] or names_identifier(table.names[j])]
        decimal = decimal or "point"
    elif not inputs:
        raise InputError(f"{table.source} has no column left to predict {quoted(label)} from")
    columns = read_columns(
        [(table.names[j], table.columns[j]) for j in inputs],
        place,
        decimal=decimal,
        separator=table.separator,
    )
    return Rows(
        source=table.source,
        label=label,
        labels=labels,
        given_classes=sorted(given),
        classes=sorted(given.union([] if theirs is None else theirs.tolist()) - {""}),
        predictions=None if theirs is None else theirs[labels == ""],
        audited=None if audit is None else theirs,
        numbers=table.rows,
        columns=_in_fixed_order(columns),
        ignored=[table.names[j] for j in sorted(ignored)],
        kept=kept,
        files=1 if other is None else 2,
        notes=table.notes,
        reading_warnings=warnings,
    )


def _check_options(
    predictions: Name | None,
    audit: Name | None,
    header: bool,
    footer: int | None,
    decimal: str | None,
) -> None:
    if predictions is not None and audit is not None:
        raise InputError(f"give {option('predictions')} or {option('audit')}, not both")
    check_flag(option("header"), header)
    if footer is not None:
        check_count(option("footer"), footer, least=0)
    if decimal not in (None, "point", "comma"):
        raise InputError(f"{option('decimal')} must be point or comma, not {decimal!r}")


def _last_column(sheet: Sheet) -> int:
    return max(j for j, cells in enumerate(sheet.columns) if sheet.names[j] or filled(cells).any())


def _several(given: Any, whole: Iterable[str]) -> list[str]:
    """One value or many as text. Lists such as "a,b" are split, but not a text from `whole`."""
    if given is None:
        return []
    values = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    intact = {fold_name(text) for text in whole if "," in text}
    parts = ([v] if fold_name(v) in intact else v.split(",") for v in map(as_cell, values))
    return [name.strip() for part in parts for name in part if name.strip()]


def _name_of(sheet: Sheet, name: str) -> str:
    numbered = name.isdecimal() and name not in sheet.names and 1 <= float(name) <= len(sheet.names)
    return sheet.names[int(name) - 1] if numbered else name


def _without_empty_rows(table: Sheet, inputs: list[int]) -> tuple[Sheet, np.ndarray]:
    """The rows that have some input, and which they were.

    A working row with no input looks like a blank line and is lost. Labelled ones must go the same
    way, or the working rows would be no random draw from the same source.
    """
    present = np.zeros(len(table.rows), bool)
    for j in inputs:
        present |= filled(table.columns[j])
        if present.all():
            break
    if not present.any():
        return table, ~present
    warning = (
        f"Left out {counted(int(np.sum(~present)), 'row')} whose inputs are all blank, from row "
        f"{table.rows[present.argmin()]} on, since an unlabelled row like that looks like a "
        "blank line. To keep such rows, add a column that names each row."
    )
    return table.only(present, warning), present


def _check_labels(where: str, labels: np.ndarray, own_rows: int, place: Place) -> None:
    if not any(labels[:own_rows]):
        raise InputError(f"{where}: no labelled rows; every label is blank")
    if any(labels[own_rows:]):
        i = own_rows + int(np.argmax(labels[own_rows:] != ""))
        raise InputError(
            f"{place(i)}: a working row has the label {quoted(str(labels[i]))}; "
            "clear or delete the labels there"
        )


def _predictions(
    table: Sheet, j: int, needed: np.ndarray, classes: Set[str], place: Place
) -> tuple[np.ndarray, list[str]]:
    """Column `j` as classes, on the rows where it is `needed`, and warnings about it."""
    name = quoted(table.names[j])
    cells = np.where(needed, texts(table.columns[j]), "").tolist()
    matched = {cell: match(cell, classes) for cell in set(cells)}
    predicted = np.array([matched[cell] for cell in cells])
    if (blank := needed & (predicted == "")).any():
        row = "a row" if needed.all() else "a working row"
        raise InputError(f"{place(int(blank.argmax()))}: {row} has no prediction in {name}")
    warnings = []
    if changed := sorted(cell for cell in matched if matched[cell] != cell):
        warnings.append(f"Matched predictions to classes: {renamed(changed, matched)}.")
    if new := sorted(set(matched.values()) - classes - {""}):
        if 2 * np.isin(predicted, new).sum() > needed.sum():  # Perhaps scores, not classes.
            check_classes(f"{table.source}, column {name}", predicted[needed].tolist(), classes)
        warnings.append(f"The column {name} predicts {listed(new)}, which no labelled row has.")
    return predicted, warnings


def _in_fixed_order(columns: Sequence[Column]) -> list[Column]:
    """So that moving a column changes nothing, not even by rounding."""
    copies = Counter(fold_name(column.name) for column in columns)

    def key(column: Column) -> tuple[str, list[str]]:
        name = fold_name(column.name)
        return name, sorted(column.cells) if copies[name] > 1 else []

    return sorted(columns, key=key)
