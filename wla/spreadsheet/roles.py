"""Which column is the label, which holds predictions, and which are inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from wla.errors import InputError, option
from wla.spreadsheet.cells import as_cell, fold_name
from wla.spreadsheet.joining import joined
from wla.spreadsheet.sheet import Sheet

Name = str | int  # A column's name, or its number from 1.


@dataclass(frozen=True)
class Roles:
    """Positions of columns."""

    label: int
    model: int | None
    others: list[int]
    ignored: set[int]  # Of the others.
    kept: set[int]


def with_label_named(sheet: Sheet, label: Name | None) -> tuple[Sheet, str]:
    """The sheet, and its label's name. By default that is the last column."""
    j = sheet.in_use()[-1] if label is None else sheet.find(label, option("label"))
    name = sheet.names[j] or str(j + 1)
    return replace(sheet, names=[*sheet.names[:j], name, *sheet.names[j + 1 :]]), name


def assign_roles(
    own: Sheet,
    working: Sheet | None,
    label: str,
    model: Name | None,
    *,
    audit: bool,
    ignore: Any,
    keep: Any,
) -> tuple[Sheet, Roles]:
    """One table of all rows, and the roles of its columns."""
    table = own
    model = None if model is None else as_cell(model)
    names = own.names + ([] if working is None else working.names)
    ignore, keep = several(ignore, names), several(keep, names)
    if working is not None:
        # Joining moves the columns, so from here on they go by name.
        model = model and _name_of(own, model)
        ignore, keep = ([_name_of(own, name) for name in each] for each in (ignore, keep))
        table = joined(own, working, {label, model or "", *ignore}, strict=not audit)

    role = option("audit" if audit else "predictions")
    target = table.find(label, option("label"))
    guessed = None if model is None else table.find(model, role)
    if guessed == target:
        raise InputError(f"{role} must name another column than {option('label')}")
    return table, Roles(
        label=target,
        model=guessed,
        others=[j for j in table.in_use() if j not in (target, guessed)],
        ignored={table.find(name, option("ignore")) for name in ignore} - {target},
        kept={table.find(name, option("keep")) for name in keep},
    )


def several(given: Any, whole: Iterable[str]) -> list[str]:
    """One value or many as text. Lists such as "a,b" are split, but not a text from `whole`."""
    values = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    intact = {fold_name(text) for text in whole if "," in text}
    parts = ([v] if fold_name(v) in intact else v.split(",") for v in map(as_cell, values))
    return [name.strip() for part in parts for name in part if name.strip()]


def _name_of(sheet: Sheet, name: str) -> str:
    numbered = name.isdecimal() and name not in sheet.names and 1 <= float(name) <= len(sheet.names)
    return sheet.names[int(name) - 1] if numbered else name
