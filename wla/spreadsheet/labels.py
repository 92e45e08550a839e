"""The classes in a label column, and how other text is matched to them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from wla.errors import InputError, option
from wla.phrases import listed, quoted
from wla.spreadsheet.cells import GAPS, NO_VALUE, fold
from wla.spreadsheet.notes import Note
from wla.spreadsheet.numbers import quantity

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PLACEHOLDER = re.compile(
    r"[-\u2010-\u2015_.*…]+|tb[acd]|to ?do|to be \w+|unk(nown)?|pending|missing|undefined|-9+"
    r"|un(labell?ed|assigned|classified|checked|reviewed|rated)|no (label|data)|n/d|\\n"
    r"|not (yet.*|labell?ed|known|set|available|applicable|checked|reviewed)|[(\[<](blank|empty).?"
)


def spellings(
    where: str, counts: Mapping[str, int], named: Sequence[str], missing: Set[str]
) -> dict[str, str]:
    """Map each cell and each `named` class to its class, or to "" if it is a gap or `missing`.

    Spellings that fold alike are one class, spelled as it most often is. The `named` classes
    overrule this: each is a class of its own, even NA, or AA beside aa.
    """
    groups = defaultdict(list)
    for cell in sorted({*counts, *named}, key=lambda cell: (-counts.get(cell, 0), cell)):
        groups[fold(cell)].append(cell)
    classes: dict[str, str] = {}
    for key, group in groups.items():
        chosen = [cell for cell in group if cell in named]
        if len(chosen) > 1:
            classes |= {cell: cell for cell in group}
        elif chosen:
            classes |= dict.fromkeys(group, chosen[0] if chosen[0] in counts else group[0])
        elif key in GAPS or not missing.isdisjoint(group):
            classes |= dict.fromkeys(group, "")
        else:
            classes |= dict.fromkeys(group, group[0])
            # Genotypes and grades differ in case alone. Beside "yes", "no" is only a word.
            short = len(key) <= 2 and not (key == "no" and "yes" in groups)
            if short and len({"".join(filter(str.isalpha, cell)) for cell in group}) > 1:
                raise InputError(
                    f"{where}: {listed(sorted(group))} differ only in letter case; list them all "
                    f"in {option('classes')} to keep them apart, or one to merge them"
                )
    return classes


def check_marks(where: str, spelling: Mapping[str, str], settled: Set[str], blanks: bool) -> None:
    """Refuse labels that may be a class or a gap, unless their folded text is `settled`."""
    keys = {fold(cell) for cell, name in spelling.items() if name}
    gaps = {fold(cell) for cell, name in spelling.items() if not name}
    numbers = {int(key) for key in keys if re.fullmatch(r"-?[0-9]{1,9}", key)}

    def in_doubt(key: str) -> bool:
        if key in gaps:  # Why would a file have two ways to say that there is no label?
            beside = blanks or (key == "na" and len(gaps) > 1)
            return bool(key and beside and key not in NO_VALUE)
        if key == "-1":  # Not the classes -1 and 1, nor a scale that goes further down.
            return keys != {"-1", "1"} and -2 not in numbers
        if re.fullmatch(r"-9|-?9{2,9}", key):  # A code, unless the classes count up to it.
            return not {int(key) - 1, int(key) + 1} & numbers
        return _PLACEHOLDER.fullmatch(key) is not None and not (key == "-" and "+" in keys)

    if marks := sorted(c for c in spelling if fold(c) not in settled and in_doubt(fold(c))):
        typed = ",".join(marks)
        raise InputError(
            f"{where}: {listed(marks)} may be a class, or may mark rows without a label; give "
            f"{option('classes', typed)} if it is a class, and {option('missing', typed)} if not"
        )


def check_classes(where: str, counts: Mapping[str, int], named: Set[str]) -> None:
    """Refuse measurements and identifiers, unless their values were `named` as classes."""
    distinct, size = sorted(counts), sum(counts.values())
    numbers = [quantity(label) for label in distinct]
    if 2 * sum(map(bool, numbers)) > len(distinct):
        fractions = any(
            q and not q.limit and q.point % 1 != 0 and q.comma % 1 != 0 for q in numbers
        )
        looks = "continuous"
        most = max(2, min(10, size / 2)) if fractions else max(10, min(50, size / 4))
    else:
        looks, most = "like an identifier or free text", max(10, size / 2)
    if len(set(distinct) - named) > most:
        raise InputError(
            f"{where} looks {looks}, with {len(distinct)} different values in {size} rows "
            f"({listed(distinct, 3)}); group them into classes, or list them in "
            f"{option('classes')} if that is what they are"
        )


def respelled(spelling: Mapping[str, str], settled: Set[str]) -> list[Note]:
    """Warnings on the labels that were not taken as they stand."""
    changed = sorted(cell for cell, name in spelling.items() if name != cell)
    notes = []
    if gaps := [cell for cell in changed if not spelling[cell] and fold(cell) not in settled]:
        advice = f"If one of {listed(gaps)} is a class, name it with {option('classes')}."
        notes.append(Note("Labels that mark a missing value were read as no label.", advice, True))
    if merged := [cell for cell in changed if spelling[cell]]:
        names = listed(sorted({spelling[cell] for cell in merged}))
        text = f"Labels that differ only in spelling are one class: {names}."
        advice = f"To keep them apart, list them in {option('classes')}."
        notes.append(Note(text, f"{renamed(merged, spelling)} {advice}", True))
    return notes


def renamed(cells: Sequence[str], classes: Mapping[str, str]) -> str:
    return f"Read {listed(cells, show=lambda c: f'{quoted(c)} as {quoted(classes[c])}')}."


def matched(cells: Sequence[str], classes: Set[str]) -> dict[str, str]:
    """The class that each cell stands for, such as TRUE for 1; else itself, or "" for a gap."""
    by_key = defaultdict(list)
    for name in classes:
        by_key[fold(name)].append(name)
    truths = by_key.keys() <= TRUTH.keys()

    def match(text: str) -> str:
        key = fold(text)
        alike = by_key.get(key, [])
        if not alike and truths and key in TRUTH:
            alike = [name for name in classes if TRUTH[fold(name)] == TRUTH[key]]
        return alike[0] if len(alike) == 1 else "" if key in GAPS else text

    return {cell: cell if cell in classes else match(cell) for cell in cells}
