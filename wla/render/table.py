"""A table of text, and its form in CSV, Markdown, LaTeX, HTML and the terminal."""

from __future__ import annotations

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import pandas as pd

from wla.files import write_text
from wla.render.templates import fill
from wla.text import for_csv

_NUMERIC = re.compile(r"[-+]?[\d.]|$")


class Best(str):
    """An entry shown in bold."""

    bold = True


@dataclass(frozen=True)
class Table:
    """All text is plain: each format escapes it."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of(cls, caption: str, frame: pd.DataFrame) -> Table:
        """The columns of `frame`, with a blank for each missing value."""
        rows = [["" if pd.isna(value) else str(value) for value in row] for row in _rows(frame)]
        return cls(caption, list(frame), rows)

    def save(self, folder: Path, name: str) -> None:
        """Write `tables/NAME.md`, `.csv` and `.tex` under `folder`."""
        write_text(folder / "tables" / f"{name}.md", self.markdown())
        write_text(folder / "tables" / f"{name}.tex", self.latex())
        write_csv(folder / "tables" / f"{name}.csv", self.header, self.rows)

    def markdown(self) -> str:
        return self._as("table.md")

    def latex(self) -> str:
        """A float for a document that loads booktabs and graphicx."""
        return self._as("table.tex")

    def tabular(self) -> str:
        """LaTeX with no float around it, and no caption."""
        return self._as("tabular.tex").rstrip()

    def html(self) -> str:
        return self._as("table.html")

    def terminal(self) -> str:
        columns = zip(zip(self.header, *self.rows, strict=True), self._right_aligned(), strict=True)
        padded = (
            map(str.rjust if right else str.ljust, column, repeat(max(map(len, column))))
            for column, right in columns
        )
        lines = map(str.rstrip, map("  ".join, zip(*padded, strict=True)))
        return "\n".join([wrapped(self.caption), "", *lines]).strip("\n")

    def _as(self, template: str) -> str:
        return fill(template, table=self, numeric=self._right_aligned())

    def _right_aligned(self) -> list[bool]:
        return [
            all(map(_NUMERIC.match, cells))
            for _, *cells in zip(self.header, *self.rows, strict=True)
        ]


def wrapped(text: str) -> str:
    """Paragraphs broken into lines for a terminal."""
    return "\n\n".join(
        textwrap.fill(part, 100, break_on_hyphens=False) for part in text.split("\n\n")
    )


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None and NaN become a blank, and text never a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(map(_field, row))
    write_text(path, text.getvalue())


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_csv(path, list(frame), _rows(frame))


def _rows(frame: pd.DataFrame) -> Iterable[Sequence[object]]:
    return frame.itertuples(index=False, name=None)


def _field(value: object) -> object:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.10g}"
    return for_csv(value) if isinstance(value, str) else value
