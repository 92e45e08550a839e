"""Which of our trials answer to a published figure, and how close they must come."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from wla.papers.bax_callejas.published import MARGINS, MISPRINTS, TRIALS, Entry
from wla.papers.comparison import (
    DIFFERS,
    OTHER_TIES,
    TOO_FEW_TRIALS,
    Comparison,
    Objection,
    Place,
    judge,
)
from wla.papers.wording import trial_count
from wla.study.results import Labels, Outcomes, Results, Spread


class Match(NamedTuple):
    """The trials that come closest to a published condition."""

    labels: Labels
    outcomes: Outcomes

    @property
    def objection(self) -> Objection | None:
        ties, trials = self.labels.ties, self.outcomes.trials
        if ties != "independent":
            return Objection(OTHER_TIES, f"ties={ties}, where the paper has independent ties")
        if trials < TRIALS:
            return Objection(TOO_FEW_TRIALS, f"{trials} trials; the tolerance is for {TRIALS}")
        return None

    def measured(self, entry: Entry) -> Spread:
        return self.outcomes.error if entry.is_error else self.outcomes.margin


def find(results: Results, wanted: Labels) -> Match | None:
    """The run of a published condition, with the paper's ties and trials if we have it so.

    Errors depend on neither filter nor ties, so the filter "error" matches any that leaves the
    classifier as it is.
    """
    matches = []
    for labels, outcomes in results.items():
        if labels.setting != wanted.setting:
            continue
        if wanted.filter == "error":
            if labels.filter not in ("holdout", "svm"):
                matches.append(Match(labels._replace(ties=wanted.ties), outcomes))
        elif _is(labels, wanted):
            matches.append(Match(labels, outcomes))
    return min(
        matches,
        key=lambda match: (match.objection is not None, abs(match.outcomes.trials - TRIALS)),
        default=None,
    )


def published_for(labels: Labels) -> list[tuple[Entry | None, Entry]]:
    """Wherever the paper has a condition, ties aside: that row's error, if any, and its margin."""
    return [
        (row[0] if row[0].is_error else None, entry)
        for rows in MARGINS.values()
        for row in rows
        for entry in row
        if _is(labels, entry.labels)
    ]


def _is(labels: Labels, published: Labels) -> bool:
    return labels._replace(ties=published.ties, seed=published.seed) == published


def compare_mean(entry: Entry, match: Match | None) -> Comparison:
    """Four standard errors of a difference of two means, plus the paper's rounding.

    The cubes get a little more, since their points cannot be the paper's.
    """
    tolerance = 4 * entry.sd * math.sqrt(2 / TRIALS) + 0.005
    if entry.labels.dataset.startswith("cube_"):
        tolerance += 0.01
    ours = match.measured(entry).mean if match else None
    place = (str(entry.table), entry.row, entry.column, "mean")
    return compare(place, entry.mean, ours, tolerance, match)


def compare_sd(entry: Entry, match: Match | None) -> Comparison:
    """Deviations are listed for the reader; no tolerance was set for them."""
    ours = match.measured(entry).sd if match else None
    return compare((str(entry.table), entry.row, entry.column, "sd"), entry.sd, ours, None, match)


def count_tolerance(a: float, b: float) -> float:
    """For two counts out of 1000 trials."""
    return 4 * math.sqrt(a + b) + 10


def compare(
    place: Place, published: float, ours: float | None, tolerance: float | None, match: Match | None
) -> Comparison:
    """A misprint earns a note, and is otherwise held to the same tolerance as any figure."""
    objection = match.objection if match else None
    return judge(place, published, ours, tolerance, objection, MISPRINTS.get(place, ""))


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


def as_run(matches: list[Match]) -> str:
    """The ties and trials behind a table."""
    if not matches:
        return "not run"
    ties = " and ".join(sorted({match.labels.ties for match in matches}))
    seeds = "".join(f"seed={seed}, " for seed in sorted({m.labels.seed for m in matches}) if seed)
    return f"ties={ties}, {seeds}{trial_count(match.outcomes.trials for match in matches)}"
