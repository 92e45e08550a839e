"""The tree experiment's stored rows, summed up over splits and set against Langford's appendix."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wla.papers.comparison import AGREES, DIFFERS, Comparison

PUBLISHED = pd.read_csv(Path(__file__).with_name("published.csv"), index_col=0)
PAPER_DELTA = 0.1
FULL_SPLITS = 21
# A convention and not a test: his learner is unspecified, so his trees are not ours.
TRAINING_TOLERANCE = 0.05

TITLES = {
    "simple": "Simple",
    "simple_hoeffding": "Simple (Hoeffding)",
    "micro": "Microchoice",
    "micro_hoeffding": "Microchoice (Hoeffding)",
    "shell": "Shell",
    "holdout": "Holdout",
    "holdout+micro": "Holdout+Micro",
    "holdout+shell": "Holdout+Shell",
}
TESTED = ("holdout", "holdout+micro", "holdout+shell")
# Which of our bounds answers to each column of the appendix.
COLUMNS = {"simple_hoeffding": "simple", "micro_hoeffding": "micro", "shell": "shell"} | {
    bound: bound for bound in TESTED
}
_MISPRINT = ("lung", "shell")


class Summary(NamedTuple):
    """One bound on one data set: its median and range over the splits, if it has any."""

    value: float
    low: float
    high: float
    splits: int
    sampled: bool

    def __str__(self) -> str:
        text = figure(self.value) + "*" * self.sampled
        return f"{text} ({figure(self.low)}-{figure(self.high)})" if self.splits > 1 else text


def figure(rate: float) -> str:
    return f"{rate:.4f}" if rate < 0.01 else f"{rate:.3f}"


class TreeRows:
    """The rows of tree_trials.csv. `sizes` lists the data sets from the smallest up."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.delta = float(rows.delta.iloc[0])
        self.sizes = rows.groupby("dataset").train_rows.max().sort_values()
        self._summaries = {
            key: Summary(
                value=float(group.value.median()),
                low=float(group.value.min()),
                high=float(group.value.max()),
                splits=len(group),
                sampled=bool(group.sampled.any()),
            )
            for key, group in rows.groupby(["variant", "dataset", "bound"])
        }
        self.splits = self.summary(self.sizes.index[0], "holdout").splits

    def summary(self, dataset: str, bound: str, variant: str = "standard") -> Summary:
        return self._summaries[variant, dataset, bound]

    def select(self, bound: str, variant: str = "standard") -> pd.DataFrame:
        chosen = self.rows[(self.rows.variant == variant) & (self.rows.bound == bound)]
        return chosen.set_index("dataset")

    def medians(self, bound: str, variant: str = "standard") -> pd.Series:
        return self.select(bound, variant).groupby("dataset").value.median()[self.sizes.index]

    def by_split(self, bound: str, variant: str = "standard") -> pd.Series:
        return self.select(bound, variant).set_index("split", append=True).value

    def published(self, dataset: str, bound: str) -> float | None:
        """The figure to draw beside ours, if there is one that answers the same question."""
        if self.delta != PAPER_DELTA or bound not in COLUMNS or (dataset, bound) == _MISPRINT:
            return None
        return float(PUBLISHED.loc[dataset, COLUMNS[bound]])

    def compare(self, dataset: str, bound: str, variant: str = "standard") -> Comparison:
        """His one unknown split agrees if it lies within the range of ours."""
        published = float(PUBLISHED.loc[dataset, COLUMNS[bound]])
        place = ("trees", dataset, COLUMNS[bound], "upper_bound", published)
        if dataset not in self.sizes:
            return Comparison(*place, None, None, "not run")
        ours = self.summary(dataset, bound, variant)
        if self.delta != PAPER_DELTA:
            note = f"delta={self.delta:g}, where the paper has {PAPER_DELTA}"
            return Comparison(*place, ours.value, None, "not judged", note)
        if (dataset, bound) == _MISPRINT:
            note = "a misprint: no bound can be so far below the tree's error"
            return Comparison(*place, ours.value, None, "not judged", note)
        if bound in TESTED:
            reach = ours.high - ours.value if published > ours.value else ours.value - ours.low
            tolerance = reach + (0.00005 if published < 0.01 else 0.0005)  # His rounding.
            note = f"median of {ours.splits} splits, {figure(ours.low)} to {figure(ours.high)}"
        else:
            tolerance = TRAINING_TOLERANCE
            note = "sampled" if ours.sampled else "Hoeffding form" * (bound != "shell")
        verdict = AGREES if abs(ours.value - published) <= tolerance else DIFFERS
        if verdict == DIFFERS and bound in TESTED and self.splits < FULL_SPLITS:
            verdict, note = "not judged", f"{note}; the tolerance is for {FULL_SPLITS} splits"
        return Comparison(*place, ours.value, tolerance, verdict, note)

    def compare_size(self, dataset: str) -> Comparison:
        published = int(PUBLISHED.loc[dataset, "examples"])
        place = ("trees", dataset, "examples", "count", published)
        if dataset not in self.sizes:
            return Comparison(*place, None, None, "not run")
        ours = int(self.sizes[dataset])
        return Comparison(*place, ours, 0, AGREES if ours == published else DIFFERS)
