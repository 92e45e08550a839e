"""The tightness study's chapter, with conclusions computed from its trials."""

from collections.abc import Sequence
from pathlib import Path

from wla.papers.chapter import Chapter
from wla.papers.tightness.contest import (
    CROSS_VALIDATION,
    SAME_MODEL,
    WEAKER_MODEL,
    Contest,
    contests,
)
from wla.papers.tightness.figure import draw
from wla.papers.tightness.tables import table, write_details
from wla.papers.wording import percent, several
from wla.render.document import Section
from wla.render.style import save
from wla.render.table import wrapped
from wla.study.results import Results

_RIVALS = {
    "the other valid bounds on the same predictions": SAME_MODEL,
    "a holdout's bound on its own model, which is trained on fewer rows": WEAKER_MODEL,
}
_LEGEND = (
    "The paper's best filter and the best holdout are chosen in hindsight, by mean bound, which "
    "flatters them. A retrained holdout bounds the model trained on all labels, by adding the "
    "predictions that retraining changes. Cross-validation adds a normal interval to the 10-fold "
    "error and promises nothing. The limit is the holdout bound given t more labelled rows for "
    "free. tightness.csv has each method's ties, error and failure rate, and its difference from "
    "the default. After ± stands the standard error of that difference."
)


def report(results: Results, folder: Path) -> Chapter | None:
    """None if the default ran nowhere, which leaves nothing to compare."""
    found = contests(results, folder)
    if not found:
        return None
    groups = {
        "tightness_classifiers": [contest for contest in found if not contest.is_nearest],
        "tightness": [contest for contest in found if contest.is_nearest],
    }
    groups = {name: group for name, group in groups.items() if group}
    tables = {name: table(group) for name, group in groups.items()}
    for name, each in tables.items():
        each.save(folder, name)
    write_details(found, folder / "tightness.csv")
    figure = save(draw(list(groups.values())), folder, "tightness")

    scores = [_score(found, rival, roles) for rival, roles in _RIVALS.items()]
    findings = list(filter(None, [*scores, _failures(found)]))
    text = "\n\n".join(filter(None, [*findings, _cross_validation(found)]))
    section = Section(
        "Tightness of the default bound", f"{text}\n\n{_LEGEND}", list(tables.values()), [figure]
    )
    terminal = "\n\n".join([*(each.terminal() for each in tables.values()), wrapped(text)])
    return Chapter([section], terminal, headline=" ".join(findings))


def _score(found: Sequence[Contest], rival: str, roles: tuple[str, ...]) -> str:
    """How often the default is at least as tight. Any loss counts, however small."""
    leads = [(best.lead, contest.name) for contest in found if (best := contest.best_of(roles))]
    if not leads:
        return ""
    share = f"{sum(lead.mean <= 0 for lead, _ in leads)} of {several(len(leads), 'setting')}"
    worst, name = max(leads, key=lambda pair: pair[0].mean)
    loss = f" It loses most on {name}, by {worst.mean:.3f} ± {worst.standard_error:.3f}."
    return f"In {share}, the default is at least as tight as {rival}.{loss * (worst.mean > 0)}"


def _failures(found: Sequence[Contest]) -> str:
    worst = max(contest.default.outcomes.failures.mean for contest in found)
    excess = [contest.name for contest in found if contest.default.fails_too_often]
    verdict = f"above delta by more than two standard errors in {'; '.join(excess)}"
    if not excess:
        verdict = "nowhere above delta by more than two standard errors"
    return f"The default fails in at most {percent(worst)} of a setting's trials, {verdict}."


def _cross_validation(found: Sequence[Contest]) -> str:
    entrants = [c.entrants[CROSS_VALIDATION] for c in found if CROSS_VALIDATION in c.entrants]
    if not entrants:
        return ""
    worst = max(entrant.outcomes.failures.mean for entrant in entrants)
    return (
        f"Cross-validation claims less than the default in {sum(e.lead.mean > 0 for e in entrants)}"
        f" of {several(len(entrants), 'setting')}. It fails in up to {percent(worst)} of trials, "
        "above delta by more than two standard errors in "
        f"{several(sum(e.fails_too_often for e in entrants), 'setting')}."
    )
