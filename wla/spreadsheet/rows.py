"""A user's labelled and working rows, from one table or two."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from wla.errors import InputError, check_count, check_flag, option
from wla.progress import shown
from wla.spreadsheet.cells import as_cell, counted, fold_name, listed, quoted
from wla.spreadsheet.columns import Column, read_columns
from wla.spreadsheet.formats import read_sheet
from wla.spreadsheet.inputs import Input, changes_made, names_identifier, prepare
from wla.spreadsheet.labels import match, read_labels
from wla.spreadsheet.roles import Name, assign_roles, several, with_label_named
from wla.spreadsheet.sheet import Sheet, filled, texts
from wla.spreadsheet.subtotals import find_subtotals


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
    auditing = audit is not None
    read = partial(read_sheet, header=header, footer=footer, encoding=encoding)
    own = read(source, None if label is None else as_cell(label), sheet=sheet)
    own, label = with_label_named(own, label)
    other = None
    if working is not None or working_sheet is not None:
        other = read(source if working is None else working, label, alike=own, sheet=working_sheet)
        if not header and len(other.names) == len(own.names) - 1:  # It lacks the label column.
            other = replace(other, names=[name for name in own.names if name != label])
    model = audit if auditing else predictions
    table, roles = assign_roles(own, other, label, model, audit=auditing, ignore=ignore, keep=keep)

    inputs = [j for j in roles.others if j not in roles.ignored]
    if auditing:  # Only what names a row is of use.
        inputs = [j for j in inputs if j == inputs[0] or names_identifier(table.names[j])]
        decimal = decimal or "point"
    elif inputs:
        # Of two tables, one may lack an unnamed or ignored column, so it must keep no row.
        shared = roles.others if other is None else [j for j in inputs if table.names[j]]
        table = _without_empty_rows(table, shared)
    else:
        raise InputError(f"{table.source} has no column left to predict {quoted(label)} from")

    named = several(classes, texts(table.columns[roles.label])) + table.declared.get(label, [])
    found = read_labels(table, roles.label, roles.model, named, audit=auditing)
    columns = read_columns(
        [(table.names[j], table.columns[j]) for j in inputs],
        table.place,
        decimal=decimal,
        separator=table.separator,
    )
    unread = [table.columns[j] for j in set(roles.others) - set(inputs)]
    subtotals = find_subtotals(table, found.labels, columns, unread, ask=footer is None)
    theirs = found.predictions
    return Rows(
        source=table.source,
        label=label,
        labels=found.labels,
        given_classes=sorted(found.classes),
        classes=sorted(found.classes.union([] if theirs is None else theirs.tolist()) - {""}),
        predictions=None if theirs is None else theirs[found.labels == ""],
        audited=theirs if auditing else None,
        numbers=table.rows,
        columns=_in_fixed_order(columns),
        ignored=[table.names[j] for j in sorted(roles.ignored)],
        kept={table.names[j] for j in roles.kept},
        files=1 if other is None else 2,
        notes=table.notes,
        reading_warnings=table.warnings + found.warnings + subtotals,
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


def _without_empty_rows(table: Sheet, inputs: list[int]) -> Sheet:
    """The rows that have some input.

    A working row with no input looks like a blank line and is lost. Labelled ones must go the same
    way, or the working rows would be no random draw from the same source.
    """
    present = np.zeros(len(table.rows), bool)
    for j in inputs:
        present |= filled(table.columns[j])
        if present.all():
            break
    if not present.any():
        return table
    warning = (
        f"Left out {counted(int(np.sum(~present)), 'row')} whose inputs are all blank, from row "
        f"{table.rows[present.argmin()]} on, since an unlabelled row like that looks like a "
        "blank line. To keep such rows, add a column that names each row."
    )
    return table.only(present, warning)


def _in_fixed_order(columns: Sequence[Column]) -> list[Column]:
    """So that moving a column changes nothing, not even by rounding."""
    copies = Counter(fold_name(column.name) for column in columns)

    def key(column: Column) -> tuple[str, list[str]]:
        name = fold_name(column.name)
        return name, sorted(column.cells) if copies[name] > 1 else []

    return sorted(columns, key=key)
