"""The tree experiment's stored rows, summed up over splits."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd

from wla.errors import InputError
from wla.papers.langford import experiment
from wla.study.manifest import Manifest
from wla.study.results import Spread
from wla.study.store import TREE_TRIALS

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
_TYPES = {
    **dict.fromkeys(("dataset", "variant", "bound"), str),
    **dict.fromkeys(("delta", "split", "value", "length"), float),
    **dict.fromkeys(("sampled", "nodes", "train_rows", "train_errors"), int),
    **dict.fromkeys(("test_rows", "test_errors"), int),
}


def rate(value: float) -> str:
    return f"{value:.4f}" if 0 < value < 0.01 else f"{value:.3f}"


class TreeRows:
    """The rows of tree_trials.csv. `sizes` lists the data sets from the smallest up."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.delta = float(rows.delta.iloc[0])
        self.sizes = rows.groupby("dataset").train_rows.max().sort_values()
        groups = rows.groupby(["variant", "dataset", "bound"])
        self._values = groups.value.agg(list)
        self._sampled = groups.sampled.any()
        self.splits = self.summary(self.sizes.index[0], "holdout").n

    @classmethod
    def read(cls, folder: Path, manifest: Manifest) -> TreeRows:
        path = folder / TREE_TRIALS
        datasets = len(experiment.DATASETS) - len(manifest["missing"])
        # A split's rows end with this one, so a file that has them all is not cut short.
        with suppress(FileNotFoundError, ValueError, LookupError):
            found = cls(pd.read_csv(path, usecols=list(_TYPES), dtype=_TYPES))
            splits = len(found.select("holdout+shell", "either"))
            if splits >= datasets * manifest["trees"]["splits"]:
                return found
        raise InputError(
            f"{path} is missing or damaged; repeat the run with the same output= to rewrite it"
        )

    def summary(self, dataset: str, bound: str, variant: str = "standard") -> Spread:
        """Over the splits, for a bound that has any."""
        return Spread.of(Counter(self._values[variant, dataset, bound]))

    def is_sampled(self, dataset: str, bound: str, variant: str = "standard") -> bool:
        return bool(self._sampled[variant, dataset, bound])

    def select(self, bound: str, variant: str = "standard") -> pd.DataFrame:
        chosen = self.rows[(self.rows.variant == variant) & (self.rows.bound == bound)]
        return chosen.set_index("dataset")

    def medians(self, bound: str, variant: str = "standard") -> pd.Series:
        return self.select(bound, variant).groupby("dataset").value.median()[self.sizes.index]

    def by_split(self, bound: str, variant: str = "standard") -> pd.Series:
        return self.select(bound, variant).set_index("split", append=True).value
