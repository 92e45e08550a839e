"""What every format is read into: named columns that are not typed yet."""

from dataclasses import dataclass, field, replace

import numpy as np

from wla.spreadsheet.content import Content
from wla.spreadsheet.formats.source import Source
from wla.spreadsheet.notes import Note


@dataclass(frozen=True)
class RawSheet:
    source: Source
    names: list[str]  # "" for a column without one.
    contents: list[Content]
    numbers: np.ndarray  # Each row's number, as a spreadsheet program shows it.
    separator: str | None = None  # Of a text file.
    declared: dict[str, list[str]] = field(default_factory=dict)  # A column's possible values.
    notes: list[Note] = field(default_factory=list)
    doubted: list[int] = field(default_factory=list)  # Rows that a warning questions, by position.

    def only(self, kept: np.ndarray, notes: list[Note]) -> "RawSheet":
        """The rows where `kept` is true, with further `notes`."""
        contents = self.contents if kept.all() else [each.filter(kept) for each in self.contents]
        notes = [*self.notes, *notes]
        return replace(self, contents=contents, numbers=self.numbers[kept], notes=notes)
