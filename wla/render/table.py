"""A table of text, and its form in CSV, Markdown, LaTeX, HTML and the terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import pandas as pd

from wla.files import write_text
from wla.render.frames import write_frame
from wla.render.templates import fill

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
        rows = frame.itertuples(index=False, name=None)
        return cls(caption, list(frame), [["" if pd.isna(v) else str(v) for v in r] for r in rows])

    def save(self, folder: Path, name: str) -> None:
        """Write `tables/NAME.md`, `.csv` and `.tex` under `folder`."""
        write_text(folder / "tables" / f"{name}.md", self.markdown())
        write_text(folder / "tables" / f"{name}.tex", self.latex())
        write_frame(folder / "tables" / f"{name}.csv", pd.DataFrame(self.rows, columns=self.header))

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


def wrapped(text: str, indent: str = "") -> str:
    """Paragraphs broken into lines for a terminal. A path or a flag stays whole."""
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n\n".join(map(wrapper.fill, text.split("\n\n")))
