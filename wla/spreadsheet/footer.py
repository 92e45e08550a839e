"""Totals and remarks at the foot of a table.

Dropping a working row would void the bound. So a row is skipped only if it shows that it is no
data, and the user is asked about one that might be either.
"""

import re
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from wla.errors import InputError, option
from wla.spreadsheet.cells import counted, fold, is_gap_among_numbers, listed, quoted
from wla.spreadsheet.numbers import all_numbers, choose, quantity, read_numbers
from wla.spreadsheet.sheet import Sheet, filled, texts

FOOT = 20  # Only this many last rows are looked at.
COINCIDENCE = 1e-3  # A row of means is skipped if data would match them less often than this.
SUMMARY_WORD = (
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|mean|average|avg|median|count|min|max|sd|std)\b"
)
_SUMMARY = re.compile(SUMMARY_WORD + r"( ?\(.*\))?(?P<colon> ?:)?(?P<more>.*)")
_REMARK = re.compile(r"[#*] |(source|notes?)\s*:|\(?\d+ rows")

Verdict = Literal["data", "lookalike", "doubt", "footer"]  # A lookalike is kept, with a warning.


def without_footer(sheet: Sheet, footer: int | None, second: bool = False) -> Sheet:
    """`sheet` without its last `footer` rows: by default, without those that are plainly no data.

    A count above 0 is about the first table, not a `second` one of working rows.
    """
    footer = None if second and footer else footer
    size = len(sheet.rows)
    if footer is not None and footer >= size:
        raise InputError(f"{option('footer', footer)} leaves none of {sheet.source}'s {size} rows")
    foot = _Foot(sheet, kept=np.arange(size) < size - (footer or 0))
    judged = range(max(1, size - FOOT), size) if footer is None else ()
    verdicts = {i: foot.judge(i) for i in judged}

    def rows(positions: list[int]) -> str:
        return listed(positions, 6, lambda i: f"row {sheet.rows[i]} ({quoted(foot.row(i)[0][1])})")

    # Data below a row shows that the table had not ended there.
    end = max((i for i in verdicts if verdicts[i] in ("data", "lookalike")), default=0)
    if doubts := [i for i in verdicts if verdicts[i] == "doubt" and i > end]:
        count = sum(i > end for i in verdicts)
        skip = f" or skip the last {counted(count, 'row')} with {option('footer', count)}"
        raise InputError(
            f"{sheet.source}, {rows(doubts[:1])} may be data, or a total or remark; if it is "
            f"data give {option('footer', 0)}, and otherwise delete it{'' if second else skip}"
        )
    if alike := [i for i in verdicts if verdicts[i] in ("lookalike", "doubt")]:
        warning = f"Kept as data: {rows(alike)}. Delete any that is a total or a remark."
        sheet = replace(
            sheet, warnings=[*sheet.warnings, warning], doubted=frozenset(map(sheet.place, alike))
        )
    skipped = np.flatnonzero(~foot.kept).tolist()
    return sheet.only(foot.kept, f"Skipped as totals or remarks: {rows(skipped)}.")


class _Foot:
    """Judges the last rows, from the top down, each against the kept rows above it."""

    def __init__(self, sheet: Sheet, kept: np.ndarray) -> None:
        self.sheet, self.kept = sheet, kept
        self._numbers: dict[int, np.ndarray] = {}

    def row(self, i: int) -> list[tuple[int, str]]:
        """The column and text of each cell that is not blank."""
        cells = (texts(column[i : i + 1])[0] for column in self.sheet.columns)
        return [(j, cell) for j, cell in enumerate(cells) if cell]

    def judge(self, i: int) -> Verdict:
        row = self.row(i)
        self.above = self.kept & (np.arange(len(self.kept)) < i)
        steps = np.diff(self.sheet.rows[: i + 1])
        self.set_off = bool(steps[-1] > (steps[:-1].min() if i > 1 else 1))  # By a blank row.
        lone = len(row) == 1 and quantity(row[0][1]) is None
        verdict = self._remark(*row[0]) if lone else self._summary(i, row)
        if not self.kept[i - 1] and verdict in ("lookalike", "doubt"):
            word = _SUMMARY.fullmatch(fold(row[0][1]))
            continues = not word["more"] if word else " " in row[0][1]
            verdict = "footer" if verdict == "doubt" and continues else "doubt"
        self.kept[i] = verdict != "footer"
        return verdict

    def _remark(self, j: int, text: str) -> Verdict:
        """A row with one cell of text may be a footnote, or a working row with one input."""
        if text == "```":
            return "footer"
        others = self._texts(j)
        if text in others or is_gap_among_numbers(fold(text)):
            return "data"
        marked = _REMARK.match(fold(text)) is not None
        prose = len(text.split()) > max([2, *(len(cell.split()) for cell in others)])
        if all_numbers(others) and (marked or prose):
            return "footer"
        cells = self._filled[:, self.above]
        width, always = cells.any(axis=1).sum(), np.delete(cells, j, axis=0).all(axis=1).any()
        if width <= 2 or (not always and cells.sum(axis=0).min() <= 2):  # Data is as bare.
            return "doubt" if marked or self.set_off else "data"
        marked_alone = marked and not any(_REMARK.match(fold(cell)) for cell in others)
        if marked_alone or (prose and self.set_off):
            return "footer"
        return "doubt" if marked or prose or self.set_off else "data"

    def _summary(self, i: int, row: list[tuple[int, str]]) -> Verdict:
        """A row of numbers, perhaps after a word, is a summary if the rows above give them."""
        left, text = row[0][0], "" if quantity(row[0][1]) else fold(row[0][1])
        word = _SUMMARY.fullmatch(text)
        computed, towering, chance = True, False, 1.0
        for j, cell in row[bool(text) :]:
            if is_gap_among_numbers(fold(cell)):
                continue
            if quantity(cell) is None:
                return "data"
            found = [_Match(cell, each[i], each[self.above]) for each in self._readings(j)]
            best = max(found, key=lambda match: (match.is_sum, match.is_statistic))
            if not (word or best.is_sum):
                return "data"
            computed &= best.is_statistic
            towering |= best.towers
            chance *= best.chance

        others = self._texts(left) if text else set()
        if text and text in map(fold, others):  # A value that the column holds elsewhere.
            return "doubt" if computed and towering else "data"
        if computed and towering:
            return "footer"
        if not word:
            return "data"
        if word["more"]:  # Such as a film called Total Eclipse.
            return "doubt" if towering or (computed and chance < COINCIDENCE) else "data"
        if computed and chance < COINCIDENCE:
            return "footer"
        # One blank may be the label.
        sparse = np.sum(self._filled[:, self.above].all(axis=1) & ~self._filled[:, i]) > 1
        odd = computed or towering or sparse or self.set_off or word["colon"] or all_numbers(others)
        return "doubt" if odd else "lookalike"

    @cached_property
    def _filled(self) -> np.ndarray:
        return np.array([filled(cells) for cells in self.sheet.columns])

    def _texts(self, j: int) -> set[str]:
        return set(compress(texts(self.sheet.columns[j]), self.above)) - {""}

    def _readings(self, j: int) -> np.ndarray:
        if j not in self._numbers:
            both, _ = read_numbers(self.sheet.columns[j], None)
            self._numbers[j] = np.array([choose(both, "point"), choose(both, "comma")])
        return self._numbers[j]


class _Match:
    """How a cell's `value` compares with the numbers above it, to the digits that it shows."""

    def __init__(self, cell: str, value: float, above: np.ndarray) -> None:
        self.is_sum = self.is_statistic = self.towers = False
        self.chance = 1.0  # About how often data would match the sum, mean or count like this.
        above = above[~np.isnan(above)]
        if len(above) < 2:
            return
        decimals = re.search(r"[.,](\d+)\D*$", cell)
        step = max(10.0 ** -len(decimals[1]) if decimals else 1, 1e-12 * abs(value))
        with np.errstate(all="ignore"):
            spread = above.std(ddof=1)
            telling = [above.sum(), above.mean(), len(above)]
            others = [np.median(above), above.min(), above.max(), spread]
            equal = np.abs(np.array(telling + others) - value) <= step * 0.5001
        self.is_sum, self.is_statistic = bool(equal[0]), bool(equal.any())
        self.towers = bool(np.count_nonzero(above) > 4 and abs(value) / 2 > np.abs(above).max())
        if equal[: len(telling)].any() and value not in above and spread > step:
            self.chance = step / spread
