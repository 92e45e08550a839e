"""The classes in a label column."""

from collections import Counter
from collections.abc import Iterable

from wla.errors import InputError
from wla.spreadsheet.cells import fold, is_gap, listed, quantity, quoted

MOST_CLASSES = 100


def spellings(*groups: Iterable[str]) -> dict[str, str]:
    """Map each cell to its class, or to "" for a gap.

    A class is spelled as it most often is in the first of the `groups` that has it.
    """
    chosen: dict[str, str] = {}
    classes = {}
    for group in groups:
        for cell, _ in sorted(Counter(group).items(), key=lambda item: (-item[1], item[0])):
            key = fold(cell)
            classes[cell] = "" if is_gap(key) else chosen.setdefault(key, cell)
    return classes


def respelled(cells: Iterable[str], classes: dict[str, str]) -> list[str]:
    """Notes on the labels that were not taken as they stand."""
    changed = sorted(cell for cell in set(cells) if classes[cell] != cell)
    notes = []
    if gaps := [cell for cell in changed if not classes[cell]]:
        notes.append(f"Read as no label: {listed(gaps)}.")
    if merged := [f"{quoted(c)} as {quoted(classes[c])}" for c in changed if classes[c]]:
        notes.append(f"Labels that differ only in spelling are one class: {', '.join(merged)}.")
    return notes


def check_classes(where: str, labels: list[str], named: set[str]) -> None:
    """Refuse measurements and identifiers, unless their values were `named` as classes."""
    distinct = sorted(set(labels))
    numbers = [quantity(label) for label in distinct]
    many = len(labels) / 2
    if 2 * sum(map(bool, numbers)) > len(distinct):
        fractions = any(q and q.point % 1 != 0 and q.comma % 1 != 0 for q in numbers)
        looks = "continuous"
        most = max(2, min(10, many)) if fractions else max(10, min(50, len(labels) / 4))
    else:
        looks, most = "like an identifier or free text", max(10, many)
    found = f"{len(distinct)} different values in {len(labels)} rows ({listed(distinct, 3)})"
    if len(set(distinct) - named) > most:
        raise InputError(
            f"{where} looks {looks}, with {found}; "
            "group them into classes, or list them in --classes if that is what they are"
        )
    if len(distinct) > MOST_CLASSES:
        raise InputError(f"{where} has {found}; the limit is {MOST_CLASSES} classes")
