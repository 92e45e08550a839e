"""A typed column: its cells as numbers, gaps, text and times."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from wla.errors import option
from wla.spreadsheet.cells import DATE, GAPS
from wla.spreadsheet.content import Content, among, as_text, matching
from wla.spreadsheet.notes import quoted
from wla.spreadsheet.numbers import choose, quantity, read_numbers
from wla.spreadsheet.reading import Reading

_SERIAL_1970 = 25569  # Spreadsheets store a date as a count of days.
_DATED = re.compile(r"(?<![a-z])(date|datum|timestamp|when)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # "" if it has none.
    content: Content
    numbers: np.ndarray  # NaN where a cell is no number.
    gaps: np.ndarray  # Blank, marked as missing, or named in `reading.missing`.
    plain: bool  # Every cell is a bare number or a gap, so its text need not be looked at.
    reading: Reading
    mark: str | None = None  # The decimal one: "point" or "comma".
    doubt: str = ""  # Why `numbers` cannot be relied on, if they cannot.
    partial: bool = False  # Only one of two tables has it.
    files: int = 1  # Row numbers may start again in each.

    @classmethod
    def of(
        cls,
        name: str,
        content: Content,
        reading: Reading,
        mark: str | None = None,
        parsed: tuple[np.ndarray, bool] | None = None,
    ) -> "Column":
        """Type the `content`, which `read_numbers` may have `parsed` already."""
        both, plain = parsed or read_numbers(content)
        numbers = choose(both, mark)
        gaps = np.isnan(numbers) if plain else among(as_text(content), [*GAPS, *reading.missing])
        for code in filter(None, map(quantity, reading.missing)):
            if not code.unit and not code.limit:
                gaps |= numbers == choose(np.array(code[:2]), mark)
        return cls(name, content, np.where(gaps, np.nan, numbers), gaps, plain, reading, mark)

    def __len__(self) -> int:
        return len(self.gaps)

    def take(self, rows: np.ndarray) -> "Column":
        """Some of the rows, by mask or by position."""
        rows = np.arange(len(self))[rows]
        content = self.content.take(rows)
        return replace(self, content=content, numbers=self.numbers[rows], gaps=self.gaps[rows])

    @cached_property
    def text(self) -> Content:
        return as_text(self.content)

    @cached_property
    def cells(self) -> pd.Categorical:
        """Each cell as the user sees it. The categories are sorted."""
        distinct = pc.unique(self.text).sort()
        codes = pc.index_in(self.text, distinct).to_numpy()
        return pd.Categorical.from_codes(codes, pd.Index(distinct.to_pylist(), dtype=object))

    def distinct(self, where: np.ndarray) -> Content:
        """The different cells of the rows `where`."""
        return pc.unique(as_text(self.content.filter(where)))

    def each(self, function: Callable[[str], Any], where: np.ndarray) -> np.ndarray:
        """`function` of the cells of the rows `where`, called once for each different cell."""
        coded = as_text(self.content.filter(where)).dictionary_encode()
        results = np.array(list(map(function, coded.dictionary.to_pylist())), dtype=object)
        return results[coded.indices.to_numpy()]

    @cached_property
    def dated(self) -> bool:
        """Whether it holds dates or times: as text, or as counts under a name such as `date`."""
        known = self.numbers[~np.isnan(self.numbers)]
        if 2 * len(known) > np.sum(~self.gaps):
            return bool(_DATED.search(self.name) and known.min() > _SERIAL_1970)
        return bool(2 * matching(self.text, DATE).sum() > np.sum(~self.gaps))

    @cached_property
    def moments(self) -> np.ndarray | None:
        """Each cell's time in seconds, or NaN. Dates that are stored as counts stay counts."""
        if not self.dated:
            return None
        if 2 * np.sum(~np.isnan(self.numbers)) > np.sum(~self.gaps):
            return self.numbers
        coded = self.text.dictionary_encode()
        return _seconds(coded.dictionary)[coded.indices.to_numpy()]


def _seconds(cells: Content) -> np.ndarray:
    day_first = matching(cells, r"(1[3-9]|[23]\d)[-/.]\d.*|\d\d?\.\d.*").any()
    text = pd.Series(cells.to_pylist()).where(matching(cells, DATE))
    text = text.mask(matching(cells, r"\d\d?:.*"), "1970-01-01 " + text)  # A time of day.
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    others = text.where(times.isna())
    guessed = pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    epoch = pd.Timestamp(0, unit="s", tz="UTC")
    return (
        (times - epoch).dt.total_seconds().fillna((guessed - epoch).dt.total_seconds()).to_numpy()
    )


def typed_columns(
    named: Iterable[tuple[str, Content]],
    reading: Reading,
    separator: str | None,
    place: Callable[[int], str],
) -> Iterator[Column]:
    """Type each (name, content). `place` says where a row is, for a message.

    Whether 1,234 is about one or about a thousand is settled by `reading.decimal`, else by the
    rest of its column, else by the other columns, else by what goes with the file's `separator`.
    """
    parsed = [(name, content, read_numbers(content)) for name, content in named]
    marks = [_marks_in_use(both) for _, _, (both, _) in parsed]
    in_use = set().union(*marks)
    usual = None if separator == ";" else "point"
    elsewhere = in_use.pop() if len(in_use) == 1 else usual
    for (name, content, (both, plain)), own in zip(parsed, marks, strict=True):
        mark, doubt = reading.decimal or (own.pop() if len(own) == 1 else None), ""
        if mark is None and (doubtful := np.abs(both[0] - both[1]) > 0).any():
            mark, i = _settle(both, doubtful, elsewhere, separator), int(doubtful.argmax())
            doubt = (
                f"{place(i)}, column {quoted(name)}: {quoted(content[i].as_py())} may be "
                f"{both[0, i]:g} or {both[1, i]:g}; give {option('decimal', 'point')} or "
                f"{option('decimal', 'comma')}"
            )
        column = Column.of(name, content, reading, mark, (both, plain))
        yield column if mark else replace(column, doubt=doubt)


def _marks_in_use(both: np.ndarray) -> set[str]:
    point, comma = ~np.isnan(both)
    alone = {"point": point & ~comma, "comma": comma & ~point}
    return {mark for mark, cells in alone.items() if cells.any()}


def _settle(
    both: np.ndarray, doubtful: np.ndarray, elsewhere: str | None, separator: str | None
) -> str | None:
    """The decimal mark of a column whose own cells do not show it, or None if it is in doubt."""
    point, comma = np.abs(both[:, doubtful])
    written = set(np.where(point < comma, "point", "comma").tolist())
    sure = np.abs(choose(both, None)[~doubtful])
    sure = sure[~np.isnan(sure)]
    if not len(sure) and len(written) == 1:
        return written.pop()  # The readings differ by one factor, which standardising removes.
    if elsewhere in written and (elsewhere, separator) != ("point", ",") and len(sure):
        # 883 beside 1.260 suggests thousands, whatever the other columns say.
        small = comma if elsewhere == "comma" else point
        return None if np.median(sure) > 10 * np.median(small) else elsewhere
    return elsewhere
