"""A column of measurements becomes one standardised coordinate."""

from dataclasses import dataclass

import numpy as np

from wla.encoding.treatment import Treatment, filling
from wla.phrases import counted, listed
from wla.spreadsheet import Column, Kind
from wla.spreadsheet.kinds import FEW, in_unit, usual_unit

_FAR = 1000  # A value this many times further out than the one before it drowns the rest.
_CODES = {-9, -99, -999, -9999, -99999, -99.9, -999.9, -999.25, 99, 999, 9999, 99999, 999.9}


@dataclass(frozen=True, kw_only=True)
class Scaling(Treatment):
    unit: str
    mark: str | None  # The decimal one.
    ends: tuple[float, float]  # The least and the greatest value.
    missing: list[float]  # Codes such as -999.
    span: tuple[float, float]  # Values beyond it are moved in.
    size: float  # Divided out first, so that squares cannot overflow.
    median: float
    mean: float
    spread: float
    grades: np.ndarray | None  # The values, if they are a few whole numbers.

    @classmethod
    def fit(cls, column: Column, keep: bool) -> "Scaling":
        """With `keep`, no value is taken for a code."""
        unit = usual_unit(column)
        numbers = in_unit(column, unit)
        distinct = np.unique(numbers[~np.isnan(numbers)])
        missing = [] if keep else _codes(distinct)
        coded, distinct = np.isin(numbers, missing), distinct[~np.isin(distinct, missing)]
        gaps = np.isnan(numbers) | coded
        known = np.sort(numbers[~gaps])  # So that not even rounding depends on the order of rows.
        low, high = _ordinary_range(distinct)
        size = np.abs(np.clip(distinct, low, high)).max()
        known = np.clip(known, low, high) / size
        median = known[(len(known) - 1) // 2] / 2 + known[len(known) // 2] / 2

        text, details, changes = "numbers, standardised", [], filling(column, gaps)
        if gaps.any():
            text += f"; {counted(int(gaps.sum()), 'missing cell')} filled with the median"
            details.append(f"the median is {median * size:g}")
        if (strays := gaps & ~column.gaps).any():
            details.append(f"counted as missing: {listed(column.values(strays), 3)}")
        outside = (numbers < low) | (numbers > high)
        for change, rows in {
            "Read as missing a code that lies far from the other values": coded,
            "Moved in extreme values, which would drown the rest of their column": outside & ~gaps,
            "Read <x as half of x, and >x as x": column.limits & ~gaps,
        }.items():
            if rows.any():
                changes[change] = int(rows.sum()), column.values(rows)
        if high < np.inf:
            text += "; extreme values moved in"
            details.append(f"all now lie between {low:g} and {high:g}")
        return cls(
            name=column.name,
            kind=Kind.NUMBERS,
            text=text,
            detail="; ".join(details),
            width=1,
            gaps=int(gaps.sum()),
            changes=changes,
            unit=unit,
            mark=column.mark,
            ends=(distinct[0], distinct[-1]),
            missing=missing,
            span=(low, high),
            size=size,
            median=median,
            mean=known.mean(),
            spread=known.std(),
            grades=distinct if len(distinct) <= FEW and not (distinct % 1 > 0).any() else None,
        )

    def apply(self, column: Column) -> np.ndarray:
        numbers = in_unit(column, self.unit)
        gaps = np.isnan(numbers) | np.isin(numbers, self.missing)
        with np.errstate(over="ignore"):  # Rows that were not fitted may lie anywhere.
            shrunk = np.where(gaps, self.median, np.clip(numbers, *self.span) / self.size)
            return np.clip((shrunk - self.mean) / self.spread, -1e6, 1e6)[:, None]

    def strange(self, column: Column) -> np.ndarray:
        numbers = in_unit(column, self.unit)
        sizes = np.abs(np.where(np.isin(numbers, self.missing), np.nan, numbers))
        # As with grams in place of kilograms.
        rescaled = (sizes / 100 > np.abs(self.ends).max()) | (sizes < self.ends[0] / 100)
        fractions = self.unit == "%" and self.size > 1 and not (sizes > 1).any()
        return (np.isnan(numbers) | rescaled | (fractions & (column.units == ""))) & ~column.gaps

    def codes(self, column: Column) -> np.ndarray | None:
        if self.grades is None:
            return None
        numbers = in_unit(column, self.unit)
        seen = np.isin(numbers, self.grades)
        return np.where(seen, np.searchsorted(self.grades, numbers), len(self.grades))


def _codes(distinct: np.ndarray) -> list[float]:
    """Values such as -999 at either end, if they lie where no measurement of this column would."""
    if not (ends := [end for end in distinct[[0, -1]].tolist() if end in _CODES]):
        return []
    rest = distinct[~np.isin(distinct, ends)]
    if len(rest) < 2:
        return []
    low, high = rest[0] / 4, rest[-1] / 4  # So that no difference overflows.
    far = [end for end in ends if max(low - end / 4, end / 4 - high) / 3 > high - low]
    return [end for end in ends if end in far or end < 0 <= low]


def _ordinary_range(distinct: np.ndarray) -> tuple[float, float]:
    """A range that holds all values but those far beyond the others, such as one 1e300."""
    values = distinct / 4  # So that no difference overflows.
    centre = values[(len(values) - 1) // 2]
    outer = np.sort(np.abs(values - centre))[max(1, (len(values) - 1) // 2) :]
    jumps = np.flatnonzero((outer[1:] / _FAR > outer[:-1]) & (outer[:-1] > 0))
    if not len(jumps):
        return -np.inf, np.inf
    reach = 2 * outer[jumps[0]]
    return 4 * float(centre - reach), 4 * float(centre + reach)
