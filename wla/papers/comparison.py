"""Whether a figure of ours agrees with a published one. Both papers get these verdicts."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

AGREES, DIFFERS = "agrees", "differs"
NOT_RUN, NOT_JUDGED = "not run", "not judged"
OTHER_TIES, TOO_FEW_TRIALS, TOO_FEW_SPLITS = "other ties", "too few trials", "too few splits"

_IN_A_SENTENCE = {
    OTHER_TIES: "run with other ties than the paper's",
    TOO_FEW_TRIALS: "run with too few trials",
    TOO_FEW_SPLITS: "run with too few splits",
}

Place = tuple[str, str, str, str]
"""The table, row, column and statistic of a published figure."""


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

    def marked(self, text: str) -> str:
        """An entry of a table, with a mark if the figures differ."""
        return f"{text} !".lstrip() if self.verdict == DIFFERS else text


class Objection(NamedTuple):
    """Why a tolerance does not apply to the figure that we have."""

    verdict: str
    reason: str


def judge(
    place: Place,
    published: float,
    ours: float | None,
    tolerance: float | None,
    objection: Objection | None = None,
    note: str = "",
) -> Comparison:
    reason = ""
    if ours is None:
        verdict = NOT_RUN
    elif objection:
        verdict, reason = objection
    elif tolerance is None:
        verdict = NOT_JUDGED
    else:
        verdict = AGREES if abs(ours - published) <= tolerance else DIFFERS
    note = "; ".join(filter(None, [reason, note]))
    return Comparison(*place, published, ours, tolerance, verdict, note)


def verdicts(comparisons: Iterable[Comparison], noun: str) -> str:
    """A sentence such as: 17 of 18 margins agree; 1 differs."""
    counts = Counter(comparison.verdict for comparison in comparisons)
    total, agreeing, differing = counts.total(), counts.pop(AGREES, 0), counts.pop(DIFFERS, 0)
    parts = [f"{n} {_IN_A_SENTENCE.get(verdict, verdict)}" for verdict, n in counts.items()]
    if not agreeing + differing:
        return f"{total} {noun} cannot be judged ({', '.join(parts)})."
    if differing:
        parts.insert(0, f"{differing} differ{'s' * (differing == 1)}")
    return "; ".join([f"{agreeing} of {total} {noun} agree", *parts]) + "."
