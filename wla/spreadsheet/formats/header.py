"""Tell data from names and units at the top of a file, and ask when it could be either."""

import re

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold, fold_name, is_gap_among_numbers, listed, quoted
from wla.spreadsheet.numbers import all_numbers, quantity
from wla.spreadsheet.sheet import Sheet, texts

_UNIT = re.compile(
    r"(in )?(.*[%‰°$€£¥₹^].*|(?!n/).+/.+|[kmμncdh]?(m[23]?|g|l|s|mol|pa|hz|[vwj]|cal|bar)"
    r"|[hdkcf]|min|sec|hrs?|yrs?|(second|minute|hour|day|week|month|year|unit|point|count)s?"
    r"|pp[mb]|bpm|mmhg|in|ft|lbs?|oz|usd|eur|gbp|percent|deg(rees)?)|:?-{3,}:?"
)


def holds_units(where: str, rows: list[list[str]]) -> bool:
    """Whether the first row holds units. Other words in place of every number are in doubt."""
    first, *rest = rows
    if any(map(quantity, first)):
        return False
    only_dashes = not "".join(first).strip("-:")  # They may stand for "no unit".
    words, texts_too = [], False
    for j, cell in enumerate(map(fold, first)):
        if not cell or (is_gap_among_numbers(cell) and not only_dashes):
            continue
        if cell in (below := _column(rest, j)):
            return False
        if all_numbers(below):
            words.append(cell)
        else:
            texts_too = True
    # A row of data could have "(missing)" beside its name.
    bracketed = [word for word in words if word[0] in "([" and not texts_too]
    units = [word for word in words if word in bracketed or _UNIT.fullmatch(word.strip("()[]"))]
    if 2 * len(units) < len(words):
        raise InputError(
            f"{where} has words such as {quoted(words[0])} in place of numbers; delete it if it "
            "describes the columns, or write NA in those cells if it is data"
        )
    return bool(words)


def looks_like_data(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether at least half of the cells are like those of `rows`, and none is plainly unlike."""
    alike = 0
    for j, cell in enumerate(map(fold, cells)):
        if not is_gap_among_numbers(cell):
            below = _column(rows, j)
            numeric = all_numbers(below)
            if numeric and not quantity(cell):
                return False
            alike += numeric or cell in below
    return alike >= max(2, max(map(len, rows), default=0) / 2)


def _column(rows: list[list[str]], j: int) -> set[str]:
    return {fold(cells[j]) for cells in rows if j < len(cells)}


def check_header(sheet: Sheet, label: str | None) -> None:
    """Refuse names that read like one more row. `label` is a column's name or number."""
    names = [name for name in sheet.names if name]
    if _is_missing(sheet, label) and not _are_numbered(names):
        raise InputError(
            f"{sheet.source}: the header row seems to be missing, since {listed(names, 4)} looks "
            f"like data; add one, or give {option('header', False)} and a column's number as "
            f"{option('label')}"
        )


def _is_missing(sheet: Sheet, label: str | None) -> bool:
    def is_a_cell(j: int) -> bool:
        name = fold(sheet.names[j])
        return is_gap_among_numbers(name) or name in map(fold, set(texts(sheet.columns[j])))

    used = sheet.in_use()
    named = [j for j in used if label and fold_name(sheet.names[j]) == fold_name(label)]
    numbered = [j for j in used if str(j + 1) == label] if label else used[-1:]
    if (target := named or numbered) and not is_a_cell(target[0]):
        return False
    fits = []
    for j in used:
        numeric = all_numbers(texts(sheet.columns[j][:100]))
        fits.append(bool(numeric and quantity(sheet.names[j])) or is_a_cell(j))
        if numeric and not fits[-1]:  # A word above numbers is a name.
            return False
    # A class may share its column's name, so then the other columns must agree.
    return 2 * sum(fits) > len(fits) if named else bool(numbered) or all(fits)


def _are_numbered(names: list[str]) -> bool:
    return any(names == [str(j + first) for j in range(len(names))] for first in (0, 1))
