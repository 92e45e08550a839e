"""Tell when a file's first row is data, and not the names of its columns."""

from wla.errors import InputError, option
from wla.spreadsheet.cells import fold, fold_name, is_gap_among_numbers, listed
from wla.spreadsheet.numbers import all_numbers, quantity
from wla.spreadsheet.sheet import Sheet, filled, texts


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

    used = [j for j, cells in enumerate(sheet.columns) if sheet.names[j] or filled(cells).any()]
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
