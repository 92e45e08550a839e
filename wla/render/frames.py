"""Data frames as CSV and xlsx files, in which text stays text."""

import csv
import io
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from wla.errors import InputError
from wla.files import write_text
from wla.text import for_csv

XLSX_ROWS, XLSX_COLUMNS, XLSX_CHARACTERS = 1_048_575, 16_384, 32_767


def as_csv(frame: pd.DataFrame, float_format: str | None = None) -> str:
    safe = frame.apply(lambda column: _safe(column) if column.dtype.kind == "O" else column)
    header = [*map(for_csv, frame.columns)]
    write = partial(
        safe.to_csv, index=False, header=header, float_format=float_format, lineterminator="\n"
    )
    # By itself, `csv` leaves a carriage return unquoted, where it would end the row.
    return write(quoting=csv.QUOTE_NONNUMERIC) if "\r" in (text := write()) else text


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """For results of our own, whose last digits are only rounding."""
    write_text(path, as_csv(frame.infer_objects(), "%.10g"))


def _safe(column: pd.Series) -> pd.Series:
    return column.map({c: for_csv(c) if isinstance(c, str) else c for c in column.unique()})


def as_workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A text that is too long for a cell is cut short, and ends in an ellipsis."""
    content = io.BytesIO()
    # In memory, so that a full disk cannot leave it with half-open files.
    with Workbook(content, {"in_memory": True}) as book:
        # Without the format "@", editing a cell such as =1+1 would make it a formula.
        text, bold = (book.add_format({"num_format": "@", "bold": on}) for on in (False, True))
        for name, frame in sheets.items():
            if len(frame) > XLSX_ROWS or frame.shape[1] > XLSX_COLUMNS:
                raise InputError(
                    f"a workbook holds at most {XLSX_ROWS:,} rows and {XLSX_COLUMNS:,} columns; "
                    "write a .csv file"
                )
            sheet = book.add_worksheet(name)
            for j, (title, column) in enumerate(frame.items()):
                sheet.write_string(0, j, _fitted(title), bold)
                for i, cell in enumerate(column.tolist(), 1):
                    if pd.isna(cell) or cell == "":
                        sheet.write_blank(i, j, None, text)
                    elif isinstance(cell, str):
                        sheet.write_string(i, j, _fitted(cell), text)
                    else:
                        sheet.write_number(i, j, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofit(500)
    return content.getvalue()


def _fitted(text: str) -> str:
    return text if len(text) <= XLSX_CHARACTERS else text[: XLSX_CHARACTERS - 1] + "…"
