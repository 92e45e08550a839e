"""Saving predictions. Every format keeps text as text, and is written whole or not at all."""

from collections.abc import Callable, Iterable
from pathlib import Path

from wla.errors import InputError
from wla.files import atomic, write_text
from wla.render.table import Table, write_csv


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse before the work is done, not after."""
    if any(path.exists() and source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"--out {path} is an input file, which is never changed; name another")
    if path.is_dir() or path.suffix.lower() not in _WRITERS:
        raise InputError(f"--out must be a file ending in {', '.join(_WRITERS)}, not {path}")


def save(path: Path, table: Table) -> None:
    try:
        _WRITERS[path.suffix.lower()](path, table)
    except OSError as error:
        raise InputError(f"cannot write --out {path}: {error.strerror or error}") from None


def _write_workbook(path: Path, table: Table) -> None:
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "predictions"
    sheet.append(list(table.header))
    for number, *cells in table.rows:
        sheet.append([int(number), *cells])
    for row in sheet.iter_rows():
        for cell in row:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Or =1+1 would be stored as a formula.
                cell.number_format = "@"  # Or editing the cell would make it one.
    book.create_sheet("bound").append([table.caption])
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary:
        book.save(temporary)


_WRITERS: dict[str, Callable[[Path, Table], None]] = {
    ".csv": lambda path, table: write_csv(path, table.header, table.rows),
    ".xlsx": _write_workbook,
    ".md": lambda path, table: write_text(path, table.markdown()),
    ".tex": lambda path, table: write_text(path, table.latex()),
}
