"""A user's labelled and working rows, from one file or two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from wla.errors import InputError
from wla.spreadsheet.cells import counted, fold_name, listed, quantity, quoted, tidy
from wla.spreadsheet.columns import Column, read_columns
from wla.spreadsheet.inputs import Input, names_identifier, prepare
from wla.spreadsheet.labels import check_classes, respelled, spellings
from wla.spreadsheet.sheet import Sheet, read_sheet


@dataclass(frozen=True)
class Rows:
    label: str
    labels: np.ndarray  # "" on the working rows.
    classes: list[str]  # Those labelled, predicted or named.
    predictions: np.ndarray | None  # Another model's, on the working rows.
    numbers: np.ndarray  # Each row's number in its file.
    columns: list[Column]
    ignored: list[str]
    kept: set[str]
    files: int
    notes: list[str]

    @property
    def working(self) -> np.ndarray:
        return self.labels == ""

    def inputs(self, basis: np.ndarray | None = None) -> list[Input]:
        """The columns, encoded over the rows in `basis` (by default all)."""
        basis = np.ones(len(self.labels), bool) if basis is None else basis
        return [
            prepare(column, basis, keep=column.name in self.kept, files=self.files)
            for column in self.columns
        ]


def read_rows(
    path: Path,
    label: str | None,
    *,
    working: Path | None = None,
    predictions: str | None = None,
    classes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    sheet: str | None = None,
    working_sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Rows:
    """Read `path`, whose `label` column (by default the last) is blank on the working rows."""
    table = read_sheet(path, [label or ""], sheet=sheet, encoding=encoding)
    label = _last_name(table) if label is None else table.names[table.find(label, "--label")]
    own_rows = len(table.rows)
    places = [f"{table.source}, row {number}" for number in table.rows]
    if working is not None:
        other = read_sheet(working, table.names, sheet=working_sheet, encoding=encoding)
        places += [f"{other.source}, row {number}" for number in other.rows]
        table = _joined(table, other, [label, predictions or "", *ignore])

    target = table.find(label, "--label")
    guessed = None if predictions is None else table.find(predictions, "--predictions")
    if guessed == target:
        raise InputError("--predictions must name another column than --label")
    ignored = {table.find(name, "--ignore") for name in _names(ignore, table.names)} - {target}
    kept = {table.names[table.find(name, "--keep")] for name in _names(keep, table.names)}

    table, filled = _without_empty_rows(table, {target, guessed})
    places, own_rows = list(compress(places, filled)), sum(filled[:own_rows])

    cells = table.columns[target]
    named = _names(classes, cells)
    spelling = spellings(cells, named, [] if guessed is None else table.columns[guessed])
    labels = np.array([spelling[cell] for cell in cells])
    where = f"{table.source}, column {quoted(label)}"
    if not any(labels[:own_rows]):
        raise InputError(f"{where}: no labelled rows; every label is blank")
    if any(labels[own_rows:]):
        i = own_rows + int(np.argmax(labels[own_rows:] != ""))
        raise InputError(
            f"{places[i]}: a working row has the label {quoted(cells[i])}; "
            f"clear or delete the column {quoted(label)} there"
        )
    known = {spelling[name] for name in named} - {""}
    check_classes(where, labels[labels != ""].tolist(), known)
    notes = table.notes + respelled(cells, spelling)

    theirs = None
    if guessed is not None:
        theirs = np.array([spelling[cell] for cell in table.columns[guessed]])
        if (blank := (labels == "") & (theirs == "")).any():
            raise InputError(
                f"{places[np.argmax(blank)]}: a working row has no prediction "
                f"in the column {quoted(table.names[guessed])}"
            )
        theirs = theirs[labels == ""]
        known |= set(labels.tolist()) - {""}
        check_classes(f"{table.source}: --predictions", theirs.tolist(), known)
        # The number of classes steers the method, so the working rows must not change it. A lone
        # class counts as two in any case.
        new = sorted(set(theirs.tolist()) - known)
        if new and len(known) + len(new) > 2:
            raise InputError(
                f"{table.source}: --predictions has {listed(new)}, which no labelled row has; "
                "correct it, or name it with --classes"
            )
        known.update(new)

    inputs = [j for j in range(len(table.names)) if j not in {target, guessed, *ignored}]
    if not inputs:
        raise InputError(f"{table.source} has no column left to predict {quoted(label)} from")
    columns = read_columns(
        [(table.names[j], table.columns[j]) for j in inputs],
        places,
        decimal=decimal,
        separator=table.separator,
    )
    return Rows(
        label=label,
        labels=labels,
        classes=sorted(known.union(labels.tolist()) - {""}),
        predictions=theirs,
        numbers=np.array(table.rows),
        # In a fixed order, so that moving a column changes nothing, not even by rounding.
        columns=sorted(columns, key=lambda column: (fold_name(column.name), column.values)),
        ignored=[table.names[j] for j in sorted(ignored)],
        kept=kept,
        files=1 if working is None else 2,
        notes=notes,
    )


def _without_empty_rows(table: Sheet, outputs: set[int | None]) -> tuple[Sheet, list[bool]]:
    """The rows that have some input, and which they were.

    A working row with no input looks like a blank line and is lost. Labelled ones must go the same
    way, or the working rows would be no random draw from the same source.
    """
    inputs = [cells for j, cells in enumerate(table.columns) if j not in outputs]
    filled = [any(cells[i] for cells in inputs) for i in range(len(table.rows))]
    if all(filled) or not any(filled):
        return table, [True] * len(filled)
    note = (
        f"Left out {counted(filled.count(False), 'row')} whose inputs are all blank, from row "
        f"{table.rows[filled.index(False)]} on, since an unlabelled row like that looks like a "
        "blank line. To keep such rows, add a column that names each row."
    )
    columns = [list(compress(cells, filled)) for cells in table.columns]
    rows = list(compress(table.rows, filled))
    return replace(table, columns=columns, rows=rows, notes=[*table.notes, note]), filled


def _last_name(table: Sheet) -> str:
    name = table.names[-1]
    if not name or (name in table.columns[-1] and any(map(quantity, table.names))):
        raise InputError(f"{table.source} needs a header row that names its columns")
    return name


def _names(given: Sequence[str], whole: Sequence[str]) -> list[str]:
    """Split lists such as "a,b", but not a name from `whole` that has a comma in it."""
    intact = {fold_name(name) for name in set(whole)}
    parts = ([each] if fold_name(each) in intact else each.split(",") for each in given)
    return [tidy(name) for part in parts for name in part if name.strip()]


def _joined(table: Sheet, other: Sheet, optional: list[str]) -> Sheet:
    """`table` with the rows of `other` below it. Either may lack the `optional` columns."""
    spare = set(map(fold_name, _names(optional, table.names + other.names)))
    ours, theirs = set(map(fold_name, table.names)), set(map(fold_name, other.names))
    joined, unmatched = [], []
    for name, cells in zip(table.names, table.columns, strict=True):
        if not name or fold_name(name) in spare - theirs:
            joined.append((name, cells + [""] * len(other.rows)))
        elif fold_name(name) not in theirs and (names_identifier(name) or not any(cells)):
            unmatched.append(name)
        else:
            found = other.find(name, f"{table.source} has it; add it, or use --ignore")
            joined.append((name, cells + other.columns[found]))
    for name, cells in zip(other.names, other.columns, strict=True):
        if fold_name(name) in spare - ours:
            joined.append((name, [""] * len(table.rows) + cells))
        elif name and fold_name(name) not in ours:
            unmatched.append(name)
    notes = table.notes + other.notes
    if unmatched:
        notes.append(f"Left out, as only one of the two tables has them: {listed(unmatched)}.")
    names, columns = [name for name, _ in joined], [cells for _, cells in joined]
    return Sheet(table.source, names, columns, table.rows + other.rows, table.separator, notes)
