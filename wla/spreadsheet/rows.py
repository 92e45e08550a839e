"""A user's labelled and working rows: a sheet whose columns have roles."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from wla.errors import InputError, option
from wla.phrases import counted, listed, quoted
from wla.spreadsheet import labels
from wla.spreadsheet.cells import as_cell, fold
from wla.spreadsheet.column import Column
from wla.spreadsheet.formats import read_sheet
from wla.spreadsheet.notes import Note
from wla.spreadsheet.reading import Name, Reading, several
from wla.spreadsheet.roles import Roles
from wla.spreadsheet.sheet import Sheet
from wla.spreadsheet.subtotals import find_subtotals

MOST_CLASSES = 100


@dataclass(frozen=True)
class Rows:
    sheet: Sheet
    label: str
    classes: list[str]  # Sorted, with any that are only predicted.
    given_classes: list[str]  # Those labelled or named.
    codes: np.ndarray  # Each row's place in `classes`, or -1 on a working row.
    model: str | None  # The column of another model's predictions.
    predicted_codes: np.ndarray | None  # -1 where there is no prediction, or none is needed.
    columns: list[Column]  # The inputs.
    ignored: list[Column]
    kept: frozenset[str]
    notes: list[Note]

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        label: Name | None,
        *,
        predictions: Name | None = None,
        audit: Name | None = None,
        classes: Any = (),
        ignore: Any = (),
        keep: Any = (),
        need_labels: bool = True,
    ) -> "Rows":
        """Give the columns their roles. By default the `label` is the last one.

        Unless we `need_labels`, that column may be absent, blank or of one class.
        """
        if predictions is not None and audit is not None:
            raise InputError(f"give {option('predictions')} or {option('audit')}, not both")
        if label is not None and not need_labels and sheet.get(label) is None:
            sheet = sheet.with_labels(label, [], [])
        roles = Roles.of(sheet, label, predictions, audit, ignore)
        sheet, target, model = roles.sheet, roles.label, roles.model
        where = sheet.heading(target)

        named, spelling, notes = _read_labels(sheet, target, classes)
        given = set(spelling.values()) - {""}
        working = _classless(target, spelling)
        _check_places(where, sheet, target, working, need_labels)
        predicted: dict[str, str] = {}
        if model is not None:
            needed = working | (audit is not None)
            predicted, more = _read_predictions(sheet, model, needed, given, audit is not None)
            notes += more
        every = sorted(given.union(predicted.values()) - {""})
        # What an audited model predicts is a class, however rare.
        audited = () if audit is None else predicted.values()
        trusted = {spelling[name] for name in named}.union(audited)
        labels.check_classes(where, _class_counts(target, spelling), trusted)
        if need_labels and len(given | trusted - {""}) == 1:
            raise InputError(_lone_class(where, spelling))
        if len(given) > MOST_CLASSES and audit is None:
            raise InputError(
                f"{where} has {len(given)} classes; the limit is {MOST_CLASSES} classes"
            )

        notes += find_subtotals(sheet, target, working, roles.inputs, roles.ignored)
        kept = [sheet.require(name, option("keep")) for name in several(keep, sheet.names)]
        return cls(
            sheet=sheet,
            label=target.name or str(sheet.columns.index(target) + 1),
            classes=every,
            given_classes=sorted(given),
            codes=_coded(target, spelling, every),
            model=None if model is None else model.name,
            predicted_codes=(
                None if model is None else np.where(needed, _coded(model, predicted, every), -1)
            ),
            columns=roles.inputs,
            ignored=roles.ignored,
            kept=frozenset(column.name for column in kept),
            notes=sheet.notes + roles.notes + notes,
        )

    @property
    def numbers(self) -> np.ndarray:
        return self.sheet.numbers

    @cached_property
    def working(self) -> np.ndarray:
        return self.codes < 0

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's class, or "" on a working row."""
        return self._names(self.codes)

    @cached_property
    def predictions(self) -> np.ndarray | None:
        return None if self.predicted_codes is None else self._names(self.predicted_codes)

    def _names(self, codes: np.ndarray) -> np.ndarray:
        return np.array([*self.classes, ""], dtype=object)[codes]

    def find_class(self, name: object, argument: str) -> str:
        """The class that `name` stands for, given as the option `argument`."""
        (found,) = labels.matched([as_cell(name)], set(self.classes)).values()
        if found not in self.classes:
            raise InputError(
                f"{option(argument)} names {quoted(as_cell(name))}, but the classes are "
                f"{listed(self.classes)}; if it is one more, name it with {option('classes')} too"
            )
        return found


def read_rows(source: Any, label: Name | None, *, working: Any = None, **options: Any) -> Rows:
    """`read_sheet` and `Rows.of` at once, with the `options` of the latter and of `Reading`."""
    reading = {f.name: options.pop(f.name) for f in fields(Reading) if f.name in options}
    wanted = [label, options.get("predictions"), options.get("audit")]
    return Rows.of(read_sheet(source, wanted, Reading(**reading), working), label, **options)


def unlabelled(sheet: Sheet, label: Name, classes: Any) -> np.ndarray:
    """Which rows have no label. The column may be absent."""
    if sheet.get(label) is None:
        return np.ones(len(sheet), bool)
    column = sheet.find(label, option("label"))
    return _classless(column, _read_labels(sheet, column, classes)[1])


def _read_labels(
    sheet: Sheet, column: Column, classes: Any
) -> tuple[list[str], dict[str, str], list[Note]]:
    """The classes that were named; the class of each of them and of each cell; and warnings."""
    where, counts = sheet.heading(column), _counts(column)
    named = several(classes, counts) + sheet.declared.get(column.name, [])
    spelling = labels.spellings(where, counts, named, set(column.values(column.gaps)))
    settled = set(map(fold, [*named, *sheet.reading.missing]))
    labels.check_marks(where, spelling, settled, blanks="" in counts)
    return named, spelling, labels.respelled({cell: spelling[cell] for cell in counts}, settled)


def _check_places(
    where: str, sheet: Sheet, column: Column, working: np.ndarray, need_labels: bool
) -> None:
    misplaced = ~working & sheet.second & ~sheet.drawn
    if need_labels and (working | misplaced).all():
        raise InputError(f"{where}: no labelled rows; every label is blank")
    if misplaced.any():
        i = int(misplaced.argmax())
        raise InputError(
            f"{sheet.place(i)}: a working row has the label {quoted(column.cells[i])}; "
            f"clear or delete the column {quoted(column.name)} there"
        )


def _lone_class(where: str, spelling: Mapping[str, str]) -> str:
    written = sorted(cell for cell, name in spelling.items() if name)
    problem = f"every label is {quoted(spelling[written[0]])}, so a blank may mean another class"
    advice = "label some rows of each class or, if a blank means no label, name the others with"
    if len(written) > 1:
        problem = f"{listed(written)} differ only in spelling, and merging them leaves one class"
        advice = "list all the classes in"
    return f"{where}: {problem}; {advice} {option('classes')}"


def _read_predictions(
    sheet: Sheet, column: Column, needed: np.ndarray, classes: Set[str], audit: bool
) -> tuple[dict[str, str], list[Note]]:
    """The class of each cell on the rows where one is `needed`, and warnings."""
    name, part = quoted(column.name), column.take(needed)
    found = labels.matched(part.cells.categories.tolist(), classes)
    found |= {cell: "" for cell in part.values(part.gaps) if found[cell] not in classes}
    counts, notes = _class_counts(part, found), []
    if blanks := len(part) - counts.total():
        if not audit or not counts:
            i = (needed & _classless(column, found)).argmax()
            row = "a row" if audit else "a working row"
            raise InputError(f"{sheet.place(int(i))}: {row} has no prediction in {name}")
        text = f"The column {name} has {counted(blanks, 'blank prediction')}, counted as wrong."
        notes.append(Note(text, warning=True))
    if changed := sorted(cell for cell in found if found[cell] not in (cell, "")):
        notes.append(Note("Matched predictions to classes.", labels.renamed(changed, found), True))
    if new := sorted(counts.keys() - classes):
        if 2 * sum(map(counts.__getitem__, new)) > len(part):  # Perhaps scores, not classes.
            labels.check_classes(sheet.heading(column), counts, classes)
        text = f"The column {name} predicts classes that no labelled row has."
        notes += [Note(text, f"They are {listed(new)}.", True)] if classes else []
    return found, notes


def _counts(column: Column) -> dict[str, int]:
    return column.cells.value_counts().to_dict()


def _class_counts(column: Column, classes: Mapping[str, str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in _counts(column).items():
        counts[classes[cell]] += count
    del counts[""]
    return counts


def _classless(column: Column, meaning: Mapping[str, str]) -> np.ndarray:
    return column.cells.isin([cell for cell, name in meaning.items() if not name])


def _coded(column: Column, meaning: Mapping[str, str], classes: Sequence[str]) -> np.ndarray:
    """The place in `classes` of what each cell means, or -1."""
    places = {name: k for k, name in enumerate(classes)}
    codes = [places.get(meaning.get(cell, ""), -1) for cell in column.cells.categories]
    return np.array(codes, int)[column.cells.codes]
