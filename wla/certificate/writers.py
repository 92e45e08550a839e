"""A certificate as a file, which is written whole or not at all."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from wla.certificate import listing
from wla.certificate.document import Document
from wla.drawing.filled import is_sheet
from wla.errors import InputError, option
from wla.files import check_writable, write_bytes, writing
from wla.render.frames import XLSX_CHARACTERS, as_csv, as_workbook
from wla.render.templates import fill


def as_page(document: Document) -> str:
    from wla.certificate import figures  # Matplotlib is slow to import.

    found, images, series = document.found, {}, dict[str, Any]()
    if found.batch is not None:
        series["the unlabelled rows"] = found.batch.verdict.statements
    if found.future is not None:
        series["future rows"] = found.future.statements
    if found.layout.slices is not None:
        images["slices"] = figures.of_slices(series)
    if found.curve:
        images["deltas"] = figures.against_delta(found.curve, found.layout.options.delta)
    return fill("certificate.html", document=document, topics=document.topics, images=images)


def as_fragment(document: Document) -> str:
    """For a notebook."""
    return fill("certificate_body.html", document=document, topics=[], images={})


def _as_workbook(document: Document) -> bytes:
    if max(map(len, document.found.layout.rows.classes)) > XLSX_CHARACTERS:
        raise InputError("the name of a class is too long for a workbook; write a .csv file")
    lines = []
    for claim in document.claims:
        lines += [claim.headline, *claim.points, *claim.assumptions, *claim.warnings, ""]
    for topic in document.topics:
        tables = (line for table in topic.tables for line in table.terminal().splitlines())
        lines += [topic.title, *topic.paragraphs, *tables, ""]
    bound = pd.DataFrame({document.subject: lines})
    return as_workbook({"predictions": listing.results(document.found), "bound": bound})


_WRITERS: dict[str, Callable[[Document], bytes]] = {
    ".html": lambda document: as_page(document).encode(),
    ".csv": lambda document: as_csv(listing.results(document.found)).encode(),
    ".xlsx": _as_workbook,
    ".md": lambda document: fill("certificate.md", document=document).encode(),
    ".tex": lambda document: fill("certificate.tex", document=document).encode(),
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


def save(document: Document, path: Path) -> None:
    with writing(option("out", str(path))):
        write_bytes(path, _WRITERS[path.suffix.lower()](document))
