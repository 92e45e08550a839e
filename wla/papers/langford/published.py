"""Langford's appendix, and the two questions that we ask of it.

Does our calculation give his figures, given his trees' errors? That can be settled to his last
digit. Do our trees resemble his? That cannot, since he did not say how he grew them.
"""

import math
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wla.papers.comparison import NOT_JUDGED, TOO_FEW_SPLITS, Comparison, Objection, judge
from wla.papers.langford.results import TESTED, TreeRows, rate
from wla.stats.binomial import upper_limit

CITATION = 'John Langford, "Combining Train Set and Test Set Bounds", ICML 2002'
PUBLISHED = pd.read_csv(Path(__file__).with_name("published.csv"), index_col=0)
DELTA = 0.1
FULL_SPLITS = 21
NEAR = 0.05  # A convention and no test, since his trees are not ours.

# Which of our bounds answers to each column of the appendix.
COLUMNS = {"simple_hoeffding": "simple", "micro_hoeffding": "micro", "shell": "shell"} | {
    bound: bound for bound in TESTED
}
_MISPRINT = ("lung", "shell")


class Holdout(NamedTuple):
    """The test result that comes closest to explaining a published Holdout bound."""

    errors: int
    rows: int
    comparison: Comparison
    luck: float
    """The share of figures near his that some number of errors would match as well."""


def his_holdout(dataset: str) -> Holdout:
    """He held out a fifth of the rows, rounded down."""
    rows = int(PUBLISHED.loc[dataset, "examples"]) // 5
    printed = float(PUBLISHED.loc[dataset, "holdout"])

    def bound(errors: int) -> float:
        return upper_limit(rows, errors, math.log(DELTA))

    above = max(bisect_left(range(rows), printed, key=bound), 1)
    errors = min(above - 1, above, key=lambda errors: abs(bound(errors) - printed))
    rounding = 0.00005 if printed < 0.01 else 0.0005
    place = ("trees_calculation", dataset, "holdout", "upper_bound")
    comparison = judge(place, printed, bound(errors), rounding, note=f"{errors} errors in {rows}")
    luck = min(1, 2 * rounding / (bound(above) - bound(above - 1)))
    return Holdout(errors, rows, comparison, luck)


def compare_bound(
    results: TreeRows, dataset: str, bound: str, variant: str = "standard"
) -> Comparison:
    """Our tree resembles his if the bounds are within `NEAR`, and within a factor of two."""
    printed = float(PUBLISHED.loc[dataset, COLUMNS[bound]])
    place = ("trees", dataset, COLUMNS[bound], "upper_bound")
    if dataset not in results.sizes:
        return judge(place, printed, None, None)
    ours = results.summary(dataset, bound, variant)
    if bound in TESTED:
        note = f"median of {ours.n} splits, {rate(ours.low)} to {rate(ours.high)}"
    elif bound == "shell":
        note = "sampled" * results.is_sampled(dataset, bound, variant)
    else:
        note = "Hoeffding form"
    tolerance = min(NEAR, max(ours.median, printed) / 2)
    return judge(place, printed, ours.median, tolerance, _objection(results, dataset, bound), note)


def _objection(results: TreeRows, dataset: str, bound: str) -> Objection | None:
    if results.delta != DELTA:
        return Objection(NOT_JUDGED, f"delta={results.delta:g}, where the paper has {DELTA}")
    if (dataset, bound) == _MISPRINT:
        return Objection(NOT_JUDGED, "a misprint: no bound can be so far below the tree's error")
    if bound in TESTED and results.splits < FULL_SPLITS:
        return Objection(TOO_FEW_SPLITS, f"the tolerance is for {FULL_SPLITS} splits")
    return None


def compare_size(results: TreeRows, dataset: str) -> Comparison:
    ours = int(results.sizes[dataset]) if dataset in results.sizes else None
    printed = int(PUBLISHED.loc[dataset, "examples"])
    return judge(("trees", dataset, "examples", "count"), printed, ours, 0)


def to_draw(results: TreeRows, dataset: str, bound: str) -> float:
    """The figure to draw beside ours; NaN if none answers the same question."""
    if results.delta != DELTA or bound not in COLUMNS or (dataset, bound) == _MISPRINT:
        return math.nan
    return float(PUBLISHED.loc[dataset, COLUMNS[bound]])


def free_combinations(results: TreeRows) -> list[str]:
    """The data sets where combining cost him nothing, and costs us something on every split."""
    if results.delta != DELTA:
        return []
    found = pd.Series(False, results.sizes.index)
    for bound in TESTED[1:]:
        costly = (results.by_split(bound) > results.by_split("holdout")).groupby("dataset").all()
        found |= costly & (PUBLISHED[bound] <= PUBLISHED.holdout)[costly.index]
    return [name for name in results.sizes.index if found[name]]
