"""The classes in a label column, and how other text is matched to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold, is_gap, listed, quoted
from wla.spreadsheet.numbers import quantity

MOST_CLASSES = 100
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def spellings(where: str, cells: Sequence[str], named: Sequence[str]) -> dict[str, str]:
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


def match(text: str, classes: Set[str]) -> str:
    """The class that `text` stands for, such as TRUE for 1; else `text`, or "" for a gap."""
    if text in classes:
        return text
    key = fold(text)
    alike = [name for name in classes if fold(name) == key]
    if not alike and key in _TRUTH and all(fold(name) in _TRUTH for name in classes):
        alike = [name for name in classes if _TRUTH[fold(name)] == _TRUTH[key]]
    return alike[0] if len(alike) == 1 else "" if is_gap(key) else text


def respelled(cells: Iterable[str], classes: dict[str, str]) -> list[str]:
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
            f"Labels that differ only in spelling are one class: {renamed(merged, classes)}. "
            f"To keep them apart, list them in {option('classes')}."
        )
    return warnings


def renamed(cells: list[str], classes: dict[str, str]) -> str:
    return listed(cells, show=lambda cell: f"{quoted(cell)} as {quoted(classes[cell])}")


def check_classes(where: str, labels: list[str], named: Set[str]) -> None:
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
