"""The tightness study's chapter, with conclusions computed from its trials."""

from pathlib import Path

import pandas as pd

from wla.papers.chapter import Chapter
from wla.papers.tightness import contest
from wla.papers.tightness.figure import draw
from wla.papers.tightness.tables import table, write_details
from wla.phrases import counted
from wla.render.document import Section
from wla.render.style import save
from wla.render.table import wrapped
from wla.study.results import Results

_RIVALS = {
    "the other valid bounds on the same predictions": contest.SAME_MODEL,
    "a holdout's bound on its own model, which is trained on fewer rows": contest.WEAKER_MODEL,
}
_LEGEND = (
    "The paper's best filter and the best holdout are chosen in hindsight, by mean bound, which "
    "flatters them. A retrained holdout bounds the model trained on all labels, by adding the "
    "predictions that retraining changes. Cross-validation adds a normal interval to the 10-fold "
    "error and promises nothing. The limit is the holdout bound given t more labelled rows for "
    "free. tightness.csv has each method's ties, error and failure rate, and its difference from "
    "the default. After ± stands the standard error of that difference."
)


def report(results: Results, folder: Path) -> Chapter:
    """For results that have the default in some setting."""
    entrants = contest.entrants(results)
    groups = {
        "tightness" if nearest else "tightness_classifiers": group
        for nearest, group in entrants.groupby("nearest")
    }
    tables = [table(group) for group in groups.values()]
    for name, each in zip(groups, tables, strict=True):
        each.save(folder, name)
    write_details(entrants, folder / "tightness.csv")
    figure = save(draw(list(groups.values())), folder, "tightness")

    role = entrants.role
    scores = [_score(entrants[role.isin(roles)], rival) for rival, roles in _RIVALS.items()]
    findings = list(filter(None, [*scores, _failures(entrants[role == contest.DEFAULT])]))
    warning = _cross_validation(entrants[role == contest.CROSS_VALIDATION])
    text = "\n\n".join(filter(None, [*findings, warning]))
    section = Section("Tightness of the default bound", f"{text}\n\n{_LEGEND}", tables, [figure])
    terminal = "\n\n".join([*(each.terminal() for each in tables), wrapped(text)])
    shown = entrants.condition[role != contest.LOO]  # Only tightness.csv has that role.
    return Chapter([section], terminal, headline=" ".join(findings), shown=shown)


def _score(rivals: pd.DataFrame, name: str) -> str:
    """How often the default is at least as tight. Any loss counts, however small."""
    if rivals.empty:
        return ""
    leads, worst = rivals.groupby("contest").lead.max(), rivals.loc[rivals.lead.idxmax()]
    share = f"{(leads <= 0).sum()} of {counted(len(leads), 'setting')}"
    loss = f" It loses most on {worst.title}, by {worst.lead:.3f} ± {worst.lead_se:.3f}."
    return (
        f"In {share}, the default is at least as tight as {name}.{loss if worst.lead > 0 else ''}"
    )


def _failures(defaults: pd.DataFrame) -> str:
    excess = "; ".join(defaults.title[defaults.failure_rate > defaults.allowance])
    above = "above delta by more than two standard errors"
    verdict = f"{above} in {excess}" if excess else f"nowhere {above}"
    worst = defaults.failure_rate.max()
    return f"The default fails in at most {worst:.1%} of a setting's trials, {verdict}."


def _cross_validation(entrants: pd.DataFrame) -> str:
    if entrants.empty:
        return ""
    excess = sum(entrants.failure_rate > entrants.allowance)
    return (
        f"Cross-validation claims less than the default in {sum(entrants.lead > 0)} of "
        f"{counted(len(entrants), 'setting')}. "
        f"It fails in up to {entrants.failure_rate.max():.1%} of trials, "
        f"above delta by more than two standard errors in {counted(excess, 'setting')}."
    )
