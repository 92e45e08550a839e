"""Whether a figure of ours agrees with a published one."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from wla.papers.bax_callejas.published import MARGINS, MISPRINTS, TRIALS, Entry
from wla.study.results import Cell, Results, Spread, Tally

AGREES, DIFFERS = "agrees", "differs"


class Comparison(NamedTuple):
    """A row of comparison.csv."""

    table: str
    row: str
    column: str
    statistic: str
    published: float
    ours: float | None
    tolerance: float | None
    verdict: str
    note: str = ""


class Match(NamedTuple):
    """The trials that come closest to a published cell."""

    cell: Cell
    tally: Tally

    @property
    def objection(self) -> tuple[str, str] | None:
        """A verdict and a note, if the tolerances do not apply to these trials."""
        if self.cell.ties != "independent":
            return "other ties", f"ties={self.cell.ties}, where the paper has independent ties"
        if self.tally.trials < TRIALS:
            return "too few trials", f"{self.tally.trials} trials; the tolerance is for {TRIALS}"
        return None


def find(results: Results, wanted: Cell) -> Match | None:
    """The run of a published cell, with the paper's ties and trials if we have it so.

    Errors depend on neither filter nor ties, so the filter "error" matches any that leaves the
    classifier as it is.
    """
    matches = []
    for cell, tally in results.items():
        if cell.setting != wanted.setting:
            continue
        if wanted.filter == "error":
            if cell.filter not in ("holdout", "svm"):
                matches.append(Match(cell._replace(ties=wanted.ties), tally))
        elif _is(cell, wanted):
            matches.append(Match(cell, tally))
    return min(
        matches,
        key=lambda match: (match.objection is not None, abs(match.tally.trials - TRIALS)),
        default=None,
    )


def published_for(cell: Cell) -> list[tuple[Entry | None, Entry]]:
    """Wherever the paper has `cell`, ties aside: that row's error, if any, and its margin."""
    return [
        (row[0] if row[0].is_error else None, entry)
        for rows in MARGINS.values()
        for row in rows
        for entry in row
        if _is(cell, entry.cell)
    ]


def _is(cell: Cell, published: Cell) -> bool:
    return cell._replace(ties=published.ties, seed=published.seed) == published


def measured(entry: Entry, match: Match) -> Spread:
    return match.tally.error if entry.is_error else match.tally.margin


def compare_mean(entry: Entry, match: Match | None) -> Comparison:
    """Four standard errors of a difference of two means, plus the paper's rounding.

    The cubes get a little more, since their points cannot be the paper's.
    """
    tolerance = 4 * entry.sd * math.sqrt(2 / TRIALS) + 0.005
    if entry.cell.dataset.startswith("cube_"):
        tolerance += 0.01
    ours = measured(entry, match).mean if match else None
    place = (str(entry.table), entry.row, entry.column, "mean")
    return judge(place, entry.mean, ours, tolerance, match)


def compare_sd(entry: Entry, match: Match | None) -> Comparison:
    """Deviations are listed for the reader; no tolerance was set for them."""
    ours = measured(entry, match).sd if match else None
    return judge((str(entry.table), entry.row, entry.column, "sd"), entry.sd, ours, None, match)


def count_tolerance(a: float, b: float) -> float:
    """For two counts out of 1000 trials."""
    return 4 * math.sqrt(a + b) + 10


def judge(
    place: tuple[str, str, str, str],
    published: float,
    ours: float | None,
    tolerance: float | None,
    match: Match | None,
) -> Comparison:
    """A misprint earns a note, and is otherwise held to the same tolerance as any figure."""
    note = ""
    if match is None or ours is None:
        verdict = "not run"
    elif match.objection:
        verdict, note = match.objection
    elif tolerance is None:
        verdict = "not judged"
    else:
        verdict = AGREES if abs(ours - published) <= tolerance else DIFFERS
    note = "; ".join(filter(None, [note, MISPRINTS.get(place)]))
    return Comparison(*place, published, ours, tolerance, verdict, note)


def verdicts(comparisons: Iterable[Comparison], noun: str) -> str:
    """A sentence such as: 17 of 18 margins agree; 1 differs."""
    counts = Counter(comparison.verdict for comparison in comparisons)
    total, agreeing, differing = counts.total(), counts.pop(AGREES, 0), counts.pop(DIFFERS, 0)
    parts = [f"{n} {_UNJUDGED[verdict]}" for verdict, n in counts.items()]
    if not agreeing + differing:
        return f"{total} {noun} cannot be judged ({', '.join(parts)})."
    if differing:
        parts.insert(0, f"{differing} differ{'s' * (differing == 1)}")
    return "; ".join([f"{agreeing} of {total} {noun} agree", *parts]) + "."


_UNJUDGED = {
    "not run": "not run",
    "other ties": "run with other ties than the paper's",
    "too few trials": f"run with fewer than {TRIALS} trials",
}


def remarks(comparisons: Iterable[Comparison]) -> list[str]:
    """A sentence for each figure that differs or is misprinted."""
    sentences = []
    for c in comparisons:
        misprint = MISPRINTS.get(c[:4])
        if c.ours is not None and (misprint or c.verdict == DIFFERS):
            causes = [f"outside the tolerance of {c.tolerance:.3g}"] if c.verdict == DIFFERS else []
            causes += [f"the published figure is {misprint}"] if misprint else []
            sentences.append(
                f"Table {c.table}, {c.row}, {c.column}, {c.statistic}: ours is {c.ours:.3g} "
                f"against {c.published:g}; {'; '.join(causes)}."
            )
    return sentences
