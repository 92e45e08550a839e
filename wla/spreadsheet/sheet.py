"""A table of typed columns, before any of them has a role."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa

from wla.errors import InputError, option
from wla.progress import shown
from wla.spreadsheet.cells import as_cell, fold_name, visible
from wla.spreadsheet.column import Column, typed_columns
from wla.spreadsheet.content import as_text, content_of, filled, is_nested, repeated
from wla.spreadsheet.formats import read_raw
from wla.spreadsheet.formats.joining import joined
from wla.spreadsheet.formats.source import Source
from wla.spreadsheet.notes import Note, listed, quoted
from wla.spreadsheet.reading import Name, Reading


@dataclass(frozen=True)
class Sheet:
    sources: list[Source]  # The table, and perhaps a second one of working rows.
    columns: list[Column]
    numbers: np.ndarray  # Each row's number, as a spreadsheet program shows it.
    second: np.ndarray  # Whether each row is from the second table.
    drawn: np.ndarray  # Whether each row's label came through `with_labels`.
    doubted: np.ndarray  # Whether a warning already asks if the row is data.
    reading: Reading
    declared: dict[str, list[str]]  # The possible values of an ARFF file's columns.
    notes: list[Note]

    @property
    def name(self) -> str:
        return self.sources[0].name

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, i: int) -> str:
        """Where row `i` is, for a message."""
        return f"{self.sources[int(self.second[i])].name}, row {self.numbers[i]}"

    def in_use(self) -> list[Column]:
        """The columns that have a name or a value."""
        return [column for column in self.columns if column.name or filled(column.content).any()]

    def get(self, name: Name) -> Column | None:
        """The one column called `name`, or else the one with that number, if there is any."""
        name = visible(as_cell(name))
        found = [j for j, each in enumerate(self.columns) if each.name == name] or [
            j for j, each in enumerate(self.columns) if fold_name(each.name) == fold_name(name)
        ]
        if len(found) > 1:
            raise InputError(
                f"{self.name}: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{quoted(name)}; rename one"
            )
        if not found and name.isdecimal() and 1 <= float(name) <= len(self.columns):
            found = [int(name) - 1]
        return self.columns[found[0]] if found else None

    def require(self, name: Name, why: str) -> Column:
        """As `get`, for a column that must be there. `why` is the option that named it."""
        if (column := self.get(name)) is not None:
            return column
        names = [each.name for each in self.columns if each.name]
        close = get_close_matches(str(name), names, 1)
        raise InputError(
            f"{self.name} has no column {quoted(str(name))} ({why}); "
            + (f"did you mean {quoted(close[0])}? Its" if close else "its")
            + f" columns are {listed(names)}"
            # One of these may be the cause.
            + "".join(f". {note.text[:-1]}" for note in self.notes if note.warning)
        )

    def find(self, name: Name, why: str) -> Column:
        """As `require`, for a column whose cells are taken at their word."""
        column = self.require(name, why)
        check_flat(column)
        for k, source in enumerate(self.sources):
            if source.guess:
                cells = column.distinct(self.second == k).to_pylist()
                cells += [column.name] * as_cell(name).isdecimal()  # A typed name bears it out.
                if unsure := sorted(cell for cell in cells if not cell.isascii()):
                    raise InputError(
                        f"{source.name} is not in UTF-8, and {listed(unsure, 2)} in the column "
                        f"{quoted(column.name)} rests on a guess; give "
                        f"{option('encoding', source.guess)} if that reads right, or else another, "
                        "such as cp1250, mac_roman, shift_jis or gbk"
                    )
        return column

    def with_labels(self, label: Name, positions: Sequence[int], texts: Sequence[str]) -> "Sheet":
        """The sheet with `texts` in these rows of the column `label`, which may be new."""
        old, size = self.get(label), len(self)
        order = np.arange(size)
        order[list(positions)] = size + np.arange(len(texts))
        before = repeated("", size) if old is None else old.text
        content = pa.concat_arrays([before, as_text(content_of(list(texts)))]).take(order)
        new = Column.of(as_cell(label) if old is None else old.name, content, self.reading)
        columns = [new if each is old else each for each in self.columns] + [new] * (old is None)
        return replace(self, columns=columns, drawn=self.drawn | (order >= size))

    def only(self, kept: np.ndarray, note: Note) -> "Sheet":
        """The rows where `kept` is true, with a `note` on the others."""
        return replace(
            self,
            columns=[column.take(kept) for column in self.columns],
            numbers=self.numbers[kept],
            second=self.second[kept],
            drawn=self.drawn[kept],
            doubted=self.doubted[kept],
            notes=[*self.notes, note],
        )


def check_flat(column: Column) -> None:
    if is_nested(column.content):
        raise InputError(
            f"the column {quoted(column.name)} holds several values in each cell; give each "
            f"value a column of its own, or leave it out with {option('ignore')}"
        )


def read_sheet(
    source: Any,
    wanted: Sequence[Name | None],
    reading: Reading = Reading(),  # noqa: B008 (It is frozen.)
    working: Any = None,
    *,
    every_row: bool = False,
) -> Sheet:
    """The table in a file or a data frame, with the rows of a `working` one below it.

    A file's header is the row that holds the `wanted` names, of which the first is the label's.
    With `every_row`, rows of blank cells are kept.
    """
    names = [as_cell(name) for name in wanted]
    own = raw = read_raw(source, names, reading, blanks=every_row)
    sources = [own.source]
    partial: set[int] = set()
    if working is not None or reading.working_sheet is not None:
        other = read_raw(source if working is None else working, own.names, reading, second=True)
        raw, partial = joined(own, other, None if reading.header else names[0])
        sources.append(other.source)
    size = len(raw.numbers)
    second, drawn = np.arange(size) >= len(own.numbers), np.zeros(size, bool)
    doubted = np.isin(np.arange(size), raw.doubted)
    sheet = Sheet(
        sources, [], raw.numbers, second, drawn, doubted, reading, raw.declared, raw.notes
    )
    named = shown(zip(raw.names, raw.contents, strict=True), "Reading columns", len(raw.names))
    typed = enumerate(typed_columns(named, reading, raw.separator, sheet.place))
    columns = [replace(each, partial=j in partial, files=len(sources)) for j, each in typed]
    return replace(sheet, columns=columns)
