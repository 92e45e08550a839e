"""Totals and remarks at the foot of a table.

Dropping a working row would void the bound. So a row is skipped only if it shows that it is no
data, and the user is asked about one that might be either.
"""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import numpy as np

from wla.errors import InputError, option
from wla.phrases import counted, quoted
from wla.spreadsheet.cells import fold, is_gap_among_numbers
from wla.spreadsheet.content import as_text, filled, texts
from wla.spreadsheet.notes import warn_of_rows
from wla.spreadsheet.numbers import all_numbers, choose, quantity
from wla.spreadsheet.sheet import Sheet

FOOT = 20  # Only this many last rows are looked at.
COINCIDENCE = 1e-3  # A row of means is skipped if data would match them less often than this.
SUMMARY_WORD = (
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|mean|average|avg|median|count|min|max|sd|std)\b"
)
_SUMMARY = re.compile(SUMMARY_WORD + r"( ?\(.*\))?(?P<colon> ?:)?(?P<more>.*)")
_REMARK = re.compile(r"[#*] |(source|notes?)\s*:|\(?\d+ rows")

Judgement = Literal["data", "doubt", "footer"]


def without_footer(sheet: Sheet, footer: int | None, second: bool = False) -> Sheet:
    """`sheet` without its last `footer` rows: by default, without those that are plainly no data.

    A count above 0 is about the first table, not a `second` one of working rows.
    """
    footer = None if second and footer else footer
    name, size = sheet.name, len(sheet)
    if footer is not None and footer >= size:
        raise InputError(f"{option('footer', footer)} leaves none of {name}'s {size} rows")
    foot = _Foot(sheet, kept=np.arange(size) < size - (footer or 0))
    doubts: list[int] = []
    end = 0
    for i in range(max(1, size - FOOT), size) if footer is None else ():
        verdict = foot.judge(i)
        if verdict == "data":  # Data below a row shows that the table had not ended there.
            end, doubts = i, []
        elif verdict == "doubt":
            doubts.append(i)
    if doubts:
        count = size - max(end + 1, size - FOOT)
        skip = f" or skip the last {counted(count, 'row')} with {option('footer', count)}"
        raise InputError(
            f"{name}, row {sheet.numbers[doubts[0]]} ({quoted(foot.first_cell(doubts[0]))}) may be "
            "data, or a total or remark; if it is "
            f"data give {option('footer', 0)}, and otherwise delete it{'' if second else skip}"
        )
    skipped = {sheet.numbers[i]: foot.first_cell(i) for i in np.flatnonzero(~foot.kept).tolist()}
    return sheet.only(foot.kept, warn_of_rows("Skipped as totals or remarks: {}.", skipped))


class _Foot:
    """Judges the last rows, from the top down, each against the kept rows above it."""

    def __init__(self, sheet: Sheet, kept: np.ndarray) -> None:
        self.sheet, self.kept = sheet, kept
        self.start = min(max(0, len(kept) - FOOT), int(kept.sum()))
        self._last = [texts(column.content[self.start :]) for column in sheet.columns]
        self._earlier: dict[int, set[str]] = {}

    def row(self, i: int) -> list[tuple[int, str]]:
        """The column and text of each cell that is not blank."""
        cells = (column[i - self.start] for column in self._last)
        return [(j, cell) for j, cell in enumerate(cells) if cell]

    def first_cell(self, i: int) -> str:
        return next((cell for _, cell in self.row(i)), "")

    def judge(self, i: int) -> Judgement:
        if not (row := self.row(i)):
            return "data"
        self.above = self.kept & (np.arange(len(self.kept)) < i)
        steps = np.diff(self.sheet.numbers[: i + 1])
        self.set_off = bool(steps[-1] > (steps[:-1].min() if i > 1 else 1))  # By a blank row.
        self.in_footer = not self.kept[i - 1]
        lone = len(row) == 1 and quantity(row[0][1]) is None
        verdict = self._remark(*row[0]) if lone else self._summary(i, row)
        self.kept[i] = verdict != "footer"
        return verdict

    def _remark(self, j: int, text: str) -> Judgement:
        """A row with one cell of text may be a footnote, or a working row with one input."""
        if text == "```":
            return "footer"
        others = self._texts(j)
        if text in others or is_gap_among_numbers(fold(text)):
            return "data"
        marked = _REMARK.match(fold(text)) is not None
        words = len(text.split())
        prose = words > 2 and all(len(cell.split()) < words for cell in others)
        if all_numbers(others) and (marked or prose):
            return "footer"
        cells = self._filled[:, self.above]
        width, always = cells.any(axis=1).sum(), np.delete(cells, j, axis=0).all(axis=1).any()
        bare = width <= 2 or (not always and cells.sum(axis=0).min() <= 2)  # Data is as bare.
        marked_alone = marked and not any(_REMARK.match(fold(cell)) for cell in others)
        if not bare and (marked_alone or (prose and self.set_off)):
            return "footer"
        if marked or self.set_off or (prose and not bare):
            return "footer" if self.in_footer and words > 1 else "doubt"
        return "data"

    def _summary(self, i: int, row: list[tuple[int, str]]) -> Judgement:
        """A row of numbers, perhaps after a word, is a summary if the rows above give them."""
        left, text = row[0][0], "" if quantity(row[0][1]) else fold(row[0][1])
        word = _SUMMARY.fullmatch(text)
        last = row[-1][1]
        if len(row) > 1 and not (quantity(last) or is_gap_among_numbers(fold(last))):
            return "data"  # Most rows end in a label, and then no column need be read.
        computed, towering, chance = True, False, 1.0
        for j, cell in row[bool(text) :]:
            if is_gap_among_numbers(fold(cell)):
                continue
            if quantity(cell) is None:
                return "data"
            readings = (choose(self.sheet.columns[j].both, mark) for mark in ("point", "comma"))
            found = [_Match(cell, each[i], each[self.above]) for each in readings]
            if not (word or any(match.is_sum for match in found)):
                return "data"
            best = max(found, key=lambda match: (match.is_sum, match.is_statistic))
            computed &= best.is_statistic
            towering |= best.towers
            chance *= best.chance

        if not word and not (computed and towering):
            return "data"
        others = self._texts(left) if text else set()
        if text and text in map(fold, others):  # A value that the column holds elsewhere.
            return "doubt" if computed and towering else "data"
        if not word or (computed and towering):
            return "footer"
        if word["more"]:  # Such as a film called Total Eclipse.
            return "doubt" if towering or (computed and chance < COINCIDENCE) else "data"
        if computed and chance < COINCIDENCE:
            return "footer"
        # One blank may be the label.
        sparse = np.sum(self._filled[:, self.above].all(axis=1) & ~self._filled[:, i]) > 1
        if computed or towering or sparse or self.set_off or word["colon"] or all_numbers(others):
            return "footer" if self.in_footer else "doubt"
        return "doubt" if self.in_footer else "data"

    @cached_property
    def _filled(self) -> np.ndarray:
        return np.array([filled(column.content) for column in self.sheet.columns])

    def _texts(self, j: int) -> set[str]:
        if j not in self._earlier:
            self._earlier[j] = set(as_text(self.sheet.columns[j].content[: self.start]).to_pylist())
        later = compress(self._last[j], self.above[self.start :])
        return self._earlier[j].union(later) - {""}


class _Match:
    """How a cell's `value` compares with the numbers above it, to the digits that it shows."""

    def __init__(self, cell: str, value: float, above: np.ndarray) -> None:
        self.value, self.above = value, above[~np.isnan(above)]
        decimals = re.search(r"[.,](\d+)\D*$", cell)
        self.step = max(10.0 ** -len(decimals[1]) if decimals else 1, 1e-12 * abs(value))
        self.is_sum = self._equals(np.sum)

    def _equals(self, *statistics: Callable[[np.ndarray], Any]) -> bool:
        with np.errstate(all="ignore"):
            errors = (abs(statistic(self.above) - self.value) for statistic in statistics)
            return len(self.above) > 1 and any(error <= self.step * 0.5001 for error in errors)

    @cached_property
    def is_statistic(self) -> bool:
        return self._equals(np.sum, np.mean, len, np.median, np.min, np.max, _spread)

    @property
    def towers(self) -> bool:
        sizes = np.abs(self.above)
        return bool(np.count_nonzero(sizes) > 4 and abs(self.value) / 2 > sizes.max())

    @property
    def chance(self) -> float:
        """About how often data would match the sum, mean or count like this."""
        if not self._equals(np.sum, np.mean, len) or self.value in self.above:
            return 1.0
        return self.step / max(self.step, _spread(self.above))


def _spread(numbers: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return numbers.std(ddof=1)
