"""Saving a certificate. Every format keeps text as text, and is written whole or not at all."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wla.certificate import record, wording
from wla.certificate.findings import Findings
from wla.errors import InputError, option
from wla.files import atomic, write_text
from wla.render.table import Table, write_csv
from wla.render.templates import fill

LATEX_ROWS = 25


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse before the work is done, not after."""
    if any(path.exists() and source.exists() and path.samefile(source) for source in inputs):
        out = option("out", str(path))
        raise InputError(f"{out} is an input file, which is never changed; name another")
    if path.is_dir() or path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"{option('out')} must be a file ending in {', '.join(_WRITERS)}, not {path}"
        )


def save(path: Path, found: Findings) -> None:
    check_destination(path, found.files)
    try:
        _WRITERS[path.suffix.lower()](path, found)
    except OSError as error:
        out = option("out", str(path))
        raise InputError(f"cannot write {out}: {error.strerror or error}") from None


@dataclass(frozen=True)
class _Topic:
    title: str
    paragraphs: list[str]
    table: Table | None = None

    def pieces(self) -> Iterator[Table]:
        """The table in parts, since LaTeX cannot break one across pages."""
        if table := self.table:
            for start in range(0, len(table.rows), LATEX_ROWS):
                yield replace(table, rows=table.rows[start : start + LATEX_ROWS])


def _statements(found: Findings) -> list[str]:
    claims = [wording.claim(found), *wording.more_claims(found), *wording.warnings(found)]
    context = [record.meaning(found), *record.assumptions(found), *wording.true_error(found)]
    return [*filter(None, claims), *context]


def _topics(found: Findings) -> Iterator[_Topic]:
    """What follows the statements and the predictions."""
    if found.batch is not None:
        deltas = record.other_deltas(found)
        yield _Topic("The bound against delta", [deltas.caption], replace(deltas, caption=""))
    facts = [f"{name}: {fact}" for name, fact in record.account(found)]
    yield _Topic("How it was made", facts + wording.remarks(found))
    if columns := record.columns(found):
        yield _Topic("What was done to each column", columns)


def _write_document(path: Path, found: Findings) -> None:
    predictions = record.predictions(found, review_first=True) if found.batch else None
    topics = [_Topic("", _statements(found), predictions), *_topics(found)]
    write_text(path, fill(f"certificate{path.suffix.lower()}", topics=topics))


def _write_page(path: Path, found: Findings) -> None:
    from wla.certificate.page import page

    write_text(path, page(found))


def _write_predictions(path: Path, found: Findings) -> None:
    table = record.predictions(found)
    write_csv(path, table.header, table.rows)


def _write_workbook(path: Path, found: Findings) -> None:
    # Unlike openpyxl, it works in memory, so a full disk cannot leave it with half-open files.
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        # Without the format "@", editing a cell such as =1+1 would make it a formula.
        text, bold = (book.add_format({"num_format": "@", "bold": on}) for on in (False, True))
        table, sheet = record.predictions(found), book.add_worksheet("predictions")
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.write_row(0, 0, table.header, bold)
        for i, (number, *entries) in enumerate(table.rows, 1):
            sheet.write_number(i, 0, int(number))
            sheet.write_row(i, 1, entries, text)
        sheet.freeze_panes(1, 0)
        sheet.autofit()

        lines: list[tuple[Sequence[str], Any]] = [([line], text) for line in _statements(found)]
        for topic in _topics(found):
            lines += [([], text), ([topic.title], bold), *(([p], text) for p in topic.paragraphs)]
            if topic.table:
                lines += [(topic.table.header, bold), *((row, text) for row in topic.table.rows)]
        sheet = book.add_worksheet("bound")
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.set_column(0, 0, 50)
        for i, (line, style) in enumerate(lines):
            sheet.write_row(i, 0, line, style)
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary:
        temporary.write_bytes(content.getvalue())


_WRITERS: dict[str, Callable[[Path, Findings], None]] = {
    ".html": _write_page,
    ".csv": _write_predictions,
    ".xlsx": _write_workbook,
    ".md": _write_document,
    ".tex": _write_document,
}
