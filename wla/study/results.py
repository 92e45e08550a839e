"""The stored trials of a run, counted by condition, so that memory does not grow with their number.

The standard library streams the rows: importing pandas would take longer than a small run's report.
"""

from __future__ import annotations

import csv
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wla.errors import InputError
from wla.render.table import write_csv
from wla.study.design import describe
from wla.study.manifest import Manifest
from wla.study.store import TRIALS
from wla.text import from_csv

_OUTCOME = ("errors", "bound", "exact", "used")
_SUMMARY = (
    *("dataset", "filter", "partitions", "t", "w", "delta", "trials"),
    *("error_mean", "error_sd", "margin_mean", "margin_sd", "failure_rate"),
    *("classifier", "options", "ties", "used", "bound_mean", "bound_sd", "exact_rate"),
)


class Labels(NamedTuple):
    """How a condition is known in the stored rows."""

    dataset: str
    t: int
    w: int
    delta: float
    filter: str
    partitions: int | None = None
    options: str = ""
    """For a reader. A program finds the values in `Outcomes.filter_options`."""
    ties: str = "independent"
    classifier: str = "1nn"
    seed: str = ""
    """Stored only by a sweep over seeds."""

    @property
    def setting(self) -> tuple[str, int, int, float, str]:
        """The question that a filter answers."""
        return self.dataset, self.t, self.w, self.delta, self.classifier

    def texts(self) -> dict[str, str]:
        """Every label by name, as text; blank where it does not apply."""
        return {key: "" if value is None else str(value) for key, value in self._asdict().items()}


class Spread(NamedTuple):
    """What every report says of a number that varies over trials or splits."""

    n: int
    mean: float
    sd: float
    """The sample deviation, or 0 for one value."""
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, counts: Mapping[Any, int], per: int = 1) -> Spread:
        """Given how often each value occurred. Values are divided by `per`."""
        values, times = map(np.array, zip(*sorted(counts.items()), strict=True))
        n, total = int(times.sum()), values @ times
        sd = math.sqrt((values - total / n) ** 2 @ times / max(n - 1, 1))
        median = values[times.cumsum().searchsorted([(n + 1) // 2, n // 2 + 1])].mean()
        rest = (float(x / per) for x in (sd, values[0], median, values[-1]))
        return cls(n, float(total / (n * per)), *rest)

    @property
    def standard_error(self) -> float:
        return self.sd / math.sqrt(self.n)

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.sd:.3f}"


@dataclass
class Outcomes:
    """The trials of one condition. Errors are those of the predictions that it bounds."""

    w: int
    counts: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Trials by (errors, bound)."""
    exact: int = 0
    used: set[str] = field(default_factory=set)
    filter_options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def trials(self) -> int:
        return self.counts.total()

    @cached_property
    def error(self) -> Spread:
        return self._spread(lambda errors, _: errors)

    @cached_property
    def bound(self) -> Spread:
        return self._spread(lambda _, bound: bound)

    @cached_property
    def margin(self) -> Spread:
        return self._spread(lambda errors, bound: bound - errors)

    @cached_property
    def failures(self) -> Spread:
        return self._spread(lambda errors, bound: self.w * (bound < errors))

    @property
    def exact_rate(self) -> float:
        return self.exact / self.trials

    def _spread(self, count: Callable[[int, int], int]) -> Spread:
        values: Counter[int] = Counter()
        for outcome, n in self.counts.items():
            values[count(*outcome)] += n
        return Spread.of(values, per=self.w)


Results = dict[Labels, Outcomes]
Pair = tuple[Labels, Labels]


def read_results(folder: Path, manifest: Manifest, first: int | None = None) -> Results:
    """Every condition with trials, in the order of the file; with `first`, only so many trials."""
    if not manifest["cells"]:
        return {}
    results: Results = {}
    with _open(folder) as (column, rows):
        if first is not None:
            trial = column("trial")
            rows = (row for row in rows if int(trial(row)) < first)
        kinds = Counter(map(column(*_OUTCOME, *Labels._fields), rows))
        for (errors, bound, exact, used, *texts), n in kinds.items():
            labels = _parse(*texts)
            outcomes = results.setdefault(labels, Outcomes(labels.w))
            outcome = int(errors), int(bound)
            if not 0 <= min(outcome) <= max(outcome) <= labels.w:
                raise ValueError(f"it counts {max(outcome, key=abs)} errors in {labels.w} rows")
            outcomes.counts[outcome] += n
            outcomes.exact += n * int(exact)
            outcomes.used.add(from_csv(used))
        if first is None and (found := kinds.total()) < (promised := _promised(manifest)):
            raise ValueError(f"it holds {found} of its {promised} rows")
    options = {
        Labels(*map(entry.get, Labels._fields[:-1])): entry.get("definition", {}).get("filter", {})
        for entry in manifest["cells"]
    }
    for labels, outcomes in results.items():
        outcomes.filter_options = options.get(labels._replace(seed=""), {})
    return results


def _promised(manifest: Manifest) -> int:
    failed = {failure["cell"] for failure in manifest["failed"]}
    return sum(entry["trials"] for entry in manifest["cells"] if describe(entry) not in failed)


def read_differences(folder: Path, pairs: Collection[Pair]) -> dict[Pair, Spread]:
    """Each pair's first bound minus its second, as a rate, on the trials that both have."""
    pairs_of = defaultdict(list)
    for pair in pairs:
        pairs_of[pair[0]].append((pair, 1))
        pairs_of[pair[1]].append((pair, -1))
    differences: dict[Pair, Counter[int]] = defaultdict(Counter)
    waiting: dict[tuple[Pair, str], int] = {}  # Few, since a trial's rows are stored together.
    with _open(folder) as (column, rows):
        for trial, bound, *texts in map(column("trial", "bound", *Labels._fields), rows):
            for pair, sign in pairs_of.get(_parse(*texts), ()):
                if (pair, trial) in waiting:
                    differences[pair][waiting.pop((pair, trial)) + sign * int(bound)] += 1
                else:
                    waiting[pair, trial] = sign * int(bound)
    return {pair: Spread.of(counts, per=pair[0].w) for pair, counts in differences.items()}


def write_summary(results: Results, folder: Path) -> None:
    """summary.csv: one row a condition, in rates."""
    columns = [*_SUMMARY, *["seed"] * any(labels.seed for labels in results)]
    rows = []
    for labels, outcomes in results.items():
        row: dict[str, object] = {
            **labels.texts(),
            "trials": outcomes.trials,
            "failure_rate": outcomes.failures.mean,
            "used": " ".join(sorted(outcomes.used)),
            "exact_rate": outcomes.exact_rate,
        }
        for name in ("error", "margin", "bound"):
            spread = getattr(outcomes, name)
            row |= {f"{name}_mean": spread.mean, f"{name}_sd": spread.sd}
        rows.append([row[column] for column in columns])
    write_csv(folder / "summary.csv", columns, rows)


@contextmanager
def _open(folder: Path) -> Iterator[tuple[Callable[..., Any], Iterator[list[str]]]]:
    """A maker of getters of columns by name, and the rows. What will not parse is damage."""
    path = folder / TRIALS
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = filter(None, csv.reader(file))
            header = next(rows, [])
            for name in (*Labels._fields[:-1], "trial", *_OUTCOME):
                if name not in header:
                    raise ValueError(f"it has no column {name}")
            yield lambda *names: itemgetter(*(header.index(n) for n in names if n in header)), rows
    except (ValueError, IndexError, csv.Error) as error:
        cause = "a row is cut short or missing" if isinstance(error, IndexError) else error
        raise InputError(
            f"{path} is damaged ({cause}); repeat the run with the same output= to rewrite it"
        ) from None


@cache
def _parse(*texts: str) -> Labels:
    dataset, t, w, delta, filter, partitions, *rest = map(from_csv, texts)
    splits = int(partitions) if partitions else None
    return Labels(dataset, int(t), int(w), float(delta), filter, splits, *rest)
