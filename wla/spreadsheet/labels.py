"""The classes in a label column, and how other text is matched to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold, is_gap, listed, quoted
from wla.spreadsheet.numbers import quantity
from wla.spreadsheet.sheet import Sheet, texts

MOST_CLASSES = 100
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Labels(NamedTuple):
    labels: np.ndarray  # "" on the working rows.
    classes: set[str]  # Those labelled or named.
    predictions: np.ndarray | None  # "" where none is needed.
    warnings: list[str]


def read_labels(
    table: Sheet, label: int, model: int | None, named: Sequence[str], *, audit: bool
) -> Labels:
    """The columns `label` and `model` as classes. An `audit` needs predictions on every row."""
    where = f"{table.source}, column {quoted(table.names[label])}"
    cells = texts(table.columns[label])
    spelling = _spellings(where, cells, named)
    labels = np.array([spelling[cell] for cell in cells])
    labelled = np.flatnonzero(labels != "")
    if not (labelled < table.own_rows).any():
        raise InputError(f"{where}: no labelled rows; every label is blank")
    if labelled[-1] >= table.own_rows:
        i = labelled[labelled >= table.own_rows][0]
        raise InputError(
            f"{table.place(i)}: a working row has the label {quoted(cells[i])}; "
            f"clear or delete the column {quoted(table.names[label])} there"
        )
    classes, trusted = set(spelling.values()) - {""}, {spelling[name] for name in named}
    predictions, warnings = None, _respelled(cells, spelling)
    if model is not None:
        predictions, more = _predictions(table, model, (labels == "") | audit, classes)
        warnings += more
        if audit:  # What a model predicts is a class, however rare.
            trusted |= classes & set(predictions.tolist())
    _check_classes(where, labels[labelled].tolist(), trusted)
    if len(classes) > MOST_CLASSES and not audit:
        raise InputError(f"{where} has {len(classes)} classes; the limit is {MOST_CLASSES} classes")
    return Labels(labels, classes, predictions, warnings)


def match(text: str, classes: Set[str]) -> str:
    """The class that `text` stands for, such as TRUE for 1; else `text`, or "" for a gap."""
    if text in classes:
        return text
    key = fold(text)
    alike = [name for name in classes if fold(name) == key]
    if not alike and key in _TRUTH and all(fold(name) in _TRUTH for name in classes):
        alike = [name for name in classes if _TRUTH[fold(name)] == _TRUTH[key]]
    return alike[0] if len(alike) == 1 else "" if is_gap(key) else text


def _spellings(where: str, cells: Sequence[str], named: Sequence[str]) -> dict[str, str]:
    """Map each cell and each `named` class to its class, or to "" for a gap.

    Spellings that fold alike are one class, spelled as it most often is. The `named` classes
    overrule this: each is a class of its own, even NA, or AA beside aa.
    """
    counts = Counter(cells)
    groups = defaultdict(list)
    for cell in sorted({*cells, *named}, key=lambda cell: (-counts[cell], cell)):
        groups[fold(cell)].append(cell)
    classes: dict[str, str] = {}
    for key, group in groups.items():
        chosen = [cell for cell in group if cell in named]
        if len(chosen) > 1:
            classes |= {cell: cell for cell in group}
        elif chosen and counts[chosen[0]]:
            classes |= dict.fromkeys(group, chosen[0])
        else:
            classes |= dict.fromkeys(group, "" if is_gap(key) and not chosen else group[0])

    written = sorted(cell for cell in counts if classes[cell])
    merged = {classes[cell] for cell in written}
    settled = merged <= {classes[name] for name in named} or all(map(quantity, written))
    if len(merged) == 1 < len(written) and not settled:
        raise InputError(
            f"{where}: {listed(written)} differ only in spelling, and merging them leaves one "
            f"class; list them all in {option('classes')} to keep them apart, or one to merge them"
        )
    return classes


def _predictions(
    table: Sheet, j: int, needed: np.ndarray, classes: Set[str]
) -> tuple[np.ndarray, list[str]]:
    """Column `j` as classes, on the rows where it is `needed`, and warnings about it."""
    name = quoted(table.names[j])
    cells = np.where(needed, texts(table.columns[j]), "").tolist()
    matched = {cell: match(cell, classes) for cell in set(cells)}
    predicted = np.array([matched[cell] for cell in cells])
    if (blank := needed & (predicted == "")).any():
        row = "a row" if needed.all() else "a working row"
        raise InputError(f"{table.place(int(blank.argmax()))}: {row} has no prediction in {name}")
    warnings = []
    if changed := sorted(cell for cell in matched if matched[cell] != cell):
        warnings.append(f"Matched predictions to classes: {_renamed(changed, matched)}.")
    if new := sorted(set(matched.values()) - classes - {""}):
        if 2 * np.isin(predicted, new).sum() > needed.sum():  # Perhaps scores, not classes.
            _check_classes(f"{table.source}, column {name}", predicted[needed].tolist(), classes)
        warnings.append(f"The column {name} predicts {listed(new)}, which no labelled row has.")
    return predicted, warnings


def _respelled(cells: Iterable[str], classes: dict[str, str]) -> list[str]:
    """Warnings on the labels that were not taken as they stand."""
    written = set(cells)
    changed = sorted(cell for cell in written if classes[cell] != cell)
    warnings = []
    if gaps := [cell for cell in changed if not classes[cell]]:
        doubt = (
            "As blanks occur too, it may be a class; if so"
            if "" in written
            else "If that is a class"
        )
        warnings.append(
            f"Read as no label: {listed(gaps)}. {doubt}, name it with {option('classes')}."
        )
    if merged := [cell for cell in changed if classes[cell]]:
        warnings.append(
            f"Labels that differ only in spelling are one class: {_renamed(merged, classes)}. "
            f"To keep them apart, list them in {option('classes')}."
        )
    return warnings


def _renamed(cells: list[str], classes: dict[str, str]) -> str:
    return listed(cells, show=lambda cell: f"{quoted(cell)} as {quoted(classes[cell])}")


def _check_classes(where: str, labels: list[str], named: Set[str]) -> None:
    """Refuse measurements and identifiers, unless their values were `named` as classes."""
    distinct = sorted(set(labels))
    numbers = [quantity(label) for label in distinct]
    many = len(labels) / 2
    if 2 * sum(map(bool, numbers)) > len(distinct):
        fractions = any(
            q and not q.limit and q.point % 1 != 0 and q.comma % 1 != 0 for q in numbers
        )
        looks = "continuous"
        most = max(2, min(10, many)) if fractions else max(10, min(50, len(labels) / 4))
    else:
        looks, most = "like an identifier or free text", max(10, many)
    if len(set(distinct) - named) > most:
        raise InputError(
            f"{where} looks {looks}, with {len(distinct)} different values in {len(labels)} rows "
            f"({listed(distinct, 3)}); group them into classes, or list them in "
            f"{option('classes')} if that is what they are"
        )
