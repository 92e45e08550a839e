"""A certificate as a file, which is written whole or not at all."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from wla.certificate import document, listing
from wla.certificate.findings import Findings
from wla.drawing.filled import is_sheet
from wla.errors import InputError, option
from wla.files import check_writable, write_bytes, writing
from wla.render.frames import XLSX_CHARACTERS, as_csv, as_workbook
from wla.render.templates import fill


def as_page(found: Findings) -> str:
    from wla.certificate import figures  # Matplotlib is slow to import.

    images, series = {}, dict[str, Any]()
    if found.batch is not None:
        series["the unlabelled rows"] = found.batch.verdict.statements
    if found.future is not None:
        series["future rows"] = found.future.statements
    if found.layout.slices is not None:
        images["slices"] = figures.of_slices(series)
    if found.curve:
        images["deltas"] = figures.against_delta(found.curve, found.layout.options.delta)
    return fill("certificate.html", document=document.whole(found), images=images)


def as_fragment(found: Findings) -> str:
    """For a notebook."""
    return fill("certificate_body.html", document=document.summary(found), images={})


def _as_markup(template: str, found: Findings) -> bytes:
    return fill(template, document=document.whole(found)).encode()


def _as_workbook(found: Findings) -> bytes:
    if max(map(len, found.layout.rows.classes)) > XLSX_CHARACTERS:
        raise InputError("the name of a class is too long for a workbook; write a .csv file")
    whole, lines = document.whole(found), []
    for claim in whole.claims:
        lines += [claim.headline, *claim.points, *claim.assumptions, *claim.warnings, ""]
    for topic in whole.topics:
        table = [] if topic.table is None else topic.table.terminal().splitlines()
        lines += [topic.title, *(note.text for note in topic.notes), *table, ""]
    return as_workbook(
        {"predictions": listing.results(found), "bound": pd.DataFrame({whole.subject: lines})}
    )


_WRITERS: dict[str, Callable[[Findings], bytes]] = {
    ".html": lambda found: as_page(found).encode(),
    ".csv": lambda found: as_csv(listing.results(found)).encode(),
    ".xlsx": _as_workbook,
    ".md": partial(_as_markup, "certificate.md"),
    ".tex": partial(_as_markup, "certificate.tex"),
}


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    out = option("out", str(path))
    if any(path.exists() and source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{out} is an input file, which is never changed; name another")
    if path.is_dir() or path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"{option('out')} must be a file ending in {', '.join(_WRITERS)}, not {path}"
        )
    if path.suffix.lower() in (".csv", ".xlsx") and path.is_file() and is_sheet(path):
        raise InputError(f"{out} is a sheet of drawn rows, which is never changed; name another")
    with writing(out):
        check_writable(path)


def save(found: Findings, path: Path) -> None:
    with writing(option("out", str(path))):
        write_bytes(path, _WRITERS[path.suffix.lower()](found))
