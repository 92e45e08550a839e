"""`wla.draw`: pick unlabelled rows at random, for a person to label."""

import math
import os
import secrets
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from wla.drawing.ticket import ROW, TICKET, Ticket, Urn, shown_as
from wla.errors import InputError, check_count, option
from wla.files import write_bytes, writing
from wla.numerals import read_target
from wla.phrases import counted, quoted
from wla.render.frames import as_csv, as_workbook
from wla.spreadsheet import Column, Reading, Sheet, read_sheet, several
from wla.spreadsheet.groups import group_numbers, merged
from wla.spreadsheet.rows import unlabelled


def draw(
    data: Any,
    label: str | int,
    *,
    n: int | None = None,
    target: float | str | None = None,
    group: str | int | None = None,
    ignore: Any = (),
    classes: Any = (),
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Draw some of a table's unlabelled rows, and return a sheet of them with a blank label column.

    Give the filled sheet to `certify` as `drawn=`. Draw once: the best of several is no bound.
    The sheet's `attrs["notes"]` tell of whatever was skipped or merged in reading the table.

    Args:
        data: A data frame, or the path of a file. It is never changed.
        label: The column of classes. It may be blank or absent.
        n: How many rows to draw, or how many groups.
        target: In place of `n`, the share of wrong labels that `certify` will be asked for.
        group: A column such as a patient's number. Whole groups are then drawn.
        ignore: Columns to hide from whoever labels, such as a model's answer.
        seed: For a draw that can be repeated. The default is a fresh one.
        out: A new .xlsx or .csv file for the sheet.
        reading: How to read the file, as for `certify`.
    """
    _check(n, target, group, seed, None if out is None else Path(out))
    table = read_sheet(data, [label, group], Reading(**reading))
    names = [column.name for column in table.columns]
    if table.get(label) is None and (close := get_close_matches(str(label), names, 1, 0.85)):
        raise InputError(
            f"{table.name} has no column {quoted(str(label))}; did you mean {quoted(close[0])}? "
            "If not, add it as a blank column"
        )
    grouping = None if group is None else table.find(group, option("group"))
    urn, labels = Urn.of(table, unlabelled(table, label, classes), grouping), table.get(label)
    unit = "row" if grouping is None else "group"
    count = size_for(len(urn), target) if n is None else n
    if count >= len(urn):
        raise InputError(
            f"{table.name} has {counted(len(urn), f'unlabelled {unit}')}, so a draw of {count:,} "
            "would leave nothing to predict"
        )
    seed = secrets.randbits(32) if seed is None else int(seed)
    ticket = Ticket(f"{unit}s", count, seed, urn.checksum(), urn.checksum_of_cells(labels))

    hidden = [labels, *(table.require(name, option("ignore")) for name in several(ignore, names))]
    shown = [c for c in table.columns if c.name and c not in hidden]
    positions = urn.drawn(count, seed)
    columns = [
        pd.Series(table.numbers[positions], name=ROW),
        *(_as_shown(column.take(positions)) for column in shown),
        pd.Series([None] * len(positions), name=shown_as(label_name(table, label)), dtype=object),
        pd.Series([str(ticket)] * len(positions), name=TICKET),
    ]
    sheet = pd.concat(columns, axis=1)
    notes = [] if grouping is None else merged(grouping, group_numbers(grouping, table))
    sheet.attrs["notes"] = [str(note) for note in table.notes + notes]
    if out is not None:
        _write(sheet, Path(out))
    return sheet


def size_for(rows: int, target: Any) -> int:
    """More drawn rows cost labels at once, and fewer leave more rows to check afterwards."""
    allowed = math.floor(read_target(target) * rows)
    return max(1, min(round(2 * rows / math.sqrt(max(allowed, 1))), rows // 4))


def label_name(table: Sheet, label: str | int) -> str:
    return str(label) if (column := table.get(label)) is None else column.name


def _check(n: Any, target: Any, group: Any, seed: Any, out: Path | None) -> None:
    if (n is None) == (target is None):
        raise InputError(f"give either {option('n')} or {option('target')}, to size the draw")
    if n is not None:
        check_count(option("n"), n)
    elif group is not None:
        raise InputError(f"no bound for a target is known on groups; give {option('n')}")
    if seed is not None and check_count(option("seed"), seed, least=0) >= 2**32:
        raise InputError(f"{option('seed')} must be below {2**32:,}")
    if out is not None and out.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{option('out')} must be a file ending in .xlsx or .csv, not {out}")
    if out is not None and (out.exists() or out.is_symlink()):
        raise InputError(f"{out} exists, and may hold someone's labels; name a new file")


def _as_shown(column: Column) -> pd.Series:
    """Numbers stay numbers, unless that would change how one is written, as with 007."""
    cells = pd.Series(column.cells.astype(object), name=shown_as(column.name))
    if all(cell in ("", f"{x:.15g}") for cell, x in zip(cells, column.numbers, strict=True)):
        return pd.Series(column.numbers, name=cells.name).convert_dtypes()
    return cells


def _write(sheet: pd.DataFrame, path: Path) -> None:
    # Without a byte-order mark, Excel would misread every accent.
    is_text = path.suffix.lower() == ".csv"
    content = as_csv(sheet).encode("utf-8-sig") if is_text else as_workbook({"drawn rows": sheet})
    with writing(path):
        write_bytes(path, content)
