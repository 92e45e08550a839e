"""The stored trials of a run, counted by cell, so that memory does not grow with their number."""

from __future__ import annotations

import csv
import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from wla.errors import InputError
from wla.text import from_csv

_OUTCOME = ("errors", "bound", "exact", "used")


class Cell(NamedTuple):
    """The settings that a group of trials shares."""

    dataset: str
    t: int
    w: int
    delta: float
    filter: str
    partitions: int | None = None
    options: str = ""
    ties: str = "independent"
    classifier: str = "1nn"
    seed: str = ""
    """Stored only by a sweep over seeds."""

    @property
    def setting(self) -> tuple[str, int, int, float, str]:
        """The question that a filter answers."""
        return self.dataset, self.t, self.w, self.delta, self.classifier

    def texts(self) -> dict[str, str]:
        """Every setting by name, as text; blank where it does not apply."""
        return {key: "" if value is None else str(value) for key, value in self._asdict().items()}


class Spread(NamedTuple):
    """The mean and sample deviation of a rate over trials. One trial has a deviation of 0."""

    mean: float
    sd: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.sd:.3f}"


@dataclass
class Tally:
    """The trials of one cell."""

    w: int
    counts: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Trials by (errors, bound)."""
    exact: int = 0
    used: set[str] = field(default_factory=set)

    @property
    def trials(self) -> int:
        return self.counts.total()

    @property
    def error(self) -> Spread:
        return self._spread(lambda errors, _: errors)

    @property
    def bound(self) -> Spread:
        return self._spread(lambda _, bound: bound)

    @property
    def margin(self) -> Spread:
        return self._spread(lambda errors, bound: bound - errors)

    @property
    def failure_rate(self) -> float:
        return sum(n for (errors, bound), n in self.counts.items() if bound < errors) / self.trials

    @property
    def exact_rate(self) -> float:
        return self.exact / self.trials

    def _spread(self, count: Callable[[int, int], int]) -> Spread:
        values: Counter[int] = Counter()
        for outcome, n in self.counts.items():
            values[count(*outcome)] += n
        return spread(values, self.w)


Results = dict[Cell, Tally]


def spread(values: Counter[int], w: int) -> Spread:
    """Of counts out of `w`, given how often each occurred. Integer sums do not depend on order."""
    n = values.total()
    total = sum(value * times for value, times in values.items())
    squares = sum(value * value * times for value, times in values.items())
    variance = (n * squares - total * total) / (n * max(n - 1, 1))
    return Spread(total / (n * w), math.sqrt(variance) / w)


def read_results(path: Path, first: int | None = None) -> Results:
    """Every cell of a trials.csv, in the order of the file; with `first`, only so many trials."""
    results: Results = {}
    with _open(path) as (column, rows):
        if first is not None:
            trial = column("trial")
            rows = (row for row in rows if int(trial(row)) < first)
        kinds = Counter(map(column(*_OUTCOME, *Cell._fields), rows))
        for (errors, bound, exact, used, *settings), n in kinds.items():
            cell = _parse(*settings)
            tally = results.setdefault(cell, Tally(cell.w))
            outcome = int(errors), int(bound)
            if not 0 <= min(outcome) <= max(outcome) <= cell.w:
                raise ValueError(f"it counts {max(outcome, key=abs)} errors in {cell.w} rows")
            tally.counts[outcome] += n
            tally.exact += n * int(exact)
            tally.used.add(from_csv(used))
    return results


def read_bounds(path: Path, results: Results, cells: Iterable[Cell]) -> dict[Cell, array[int]]:
    """The bound of each of `cells` in each trial, for comparisons that pair trials."""
    bounds = {cell: array("i", [0]) * results[cell].trials for cell in cells}
    with _open(path) as (column, rows):
        settings, trial, bound = column(*Cell._fields), column("trial"), column("bound")
        for row in rows:
            if (cell := _parse(*settings(row))) in bounds:
                bounds[cell][int(trial(row))] = int(bound(row))
    return bounds


@contextmanager
def _open(path: Path) -> Iterator[tuple[Callable[..., Any], Iterator[list[str]]]]:
    """A maker of getters of columns by name, and the rows. What will not parse is damage."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = filter(None, csv.reader(file))
            header = next(rows, [])
            for name in (*Cell._fields[:-1], "trial", *_OUTCOME):
                if name not in header:
                    raise ValueError(f"it has no column {name}")
            yield lambda *names: itemgetter(*(header.index(n) for n in names if n in header)), rows
    except (ValueError, IndexError, csv.Error) as error:
        cause = "a row is cut short or missing" if isinstance(error, IndexError) else error
        raise InputError(
            f"{path} is damaged ({cause}); repeat the run with the same output= to rewrite it"
        ) from None


@cache
def _parse(*texts: str) -> Cell:
    dataset, t, w, delta, filter, partitions, *rest = map(from_csv, texts)
    splits = int(partitions) if partitions else None
    return Cell(dataset, int(t), int(w), float(delta), filter, splits, *rest)
