"""The tightness study: the default bound against its rivals."""

from collections.abc import Sequence
from pathlib import Path

from wla.papers.chapter import Chapter
from wla.papers.labels import describe, percent, trial_count
from wla.papers.tightness.contest import (
    BOUNDS,
    CROSS_VALIDATION,
    DEFAULT,
    ROLES,
    Contest,
    Entrant,
    contests,
)
from wla.papers.tightness.figure import draw
from wla.render.section import Section
from wla.render.style import save
from wla.render.table import Best, Table, wrapped, write_csv
from wla.study import store
from wla.study.results import Results

_LEGEND = (
    "The paper's best filter and the best holdout are chosen in hindsight, by mean bound, which "
    "flatters them. The paper's filters break ties independently, as published; the 20% holdout "
    "breaks none, as is usual; the default and the best holdout use shared random ties. "
    "Cross-validation adds a normal interval to the 10-fold error and promises nothing. The limit "
    "is the holdout bound given t more labelled rows for free. tightness.csv names each choice."
)


def report(results: Results, folder: Path) -> Chapter | None:
    """None if the default ran nowhere, which leaves nothing to compare."""
    found = contests(results, folder / store.TRIALS)
    if not found:
        return None
    table = _table(found)
    table.save(folder, "tightness")
    _write_details(found, folder / "tightness.csv")
    text = "\n\n".join(filter(None, [_losses(found), _failures(found), _cross_validation(found)]))
    figure = save(draw(found), folder, "tightness")
    section = Section("Tightness of the default bound", f"{text}\n\n{_LEGEND}", [table], [figure])
    wins = sum(not contest.winners for contest in found)
    headline = (
        f"Against the paper's filters and holdout sets, the default has the least mean bound in "
        f"{wins} of {_of(found)}. {_failures(found)}"
    )
    return Chapter([section], f"{table.terminal()}\n\n{wrapped(text)}", headline=headline)


def _losses(found: Sequence[Contest]) -> str:
    """Every setting in which a valid rival has a lower mean bound, by however little."""
    lost = []
    for contest in found:
        ahead = contest.winners.items()
        gaps = [f"{role} by {e.lead:.3f} ± {e.lead_se:.3f}" for role, e in ahead]
        lost += [f"{contest.name}, to {' and '.join(gaps)}"] if gaps else []
    if not lost:
        return f"No valid rival has a lower mean bound than the default in any of {_of(found)}."
    return (
        f"The default loses to a valid rival in {len(lost)} of {_of(found)} (difference of mean "
        f"bounds ± its paired standard error): {'; '.join(lost)}."
    )


def _failures(found: Sequence[Contest]) -> str:
    worst = max(contest.default.tally.failure_rate for contest in found)
    excess = [contest.name for contest in found if contest.default.fails_too_often]
    verdict = f"above delta by more than two standard errors in {', '.join(excess)}"
    if not excess:
        verdict = "nowhere above delta by more than two standard errors"
    return f"The default fails in at most {percent(worst)} of a setting's trials, {verdict}."


def _cross_validation(found: Sequence[Contest]) -> str:
    entrants = [c.entrants[CROSS_VALIDATION] for c in found if CROSS_VALIDATION in c.entrants]
    if not entrants:
        return ""
    return (
        f"Cross-validation claims less than the default in {sum(e.lead > 0 for e in entrants)} of "
        f"{_of(entrants)}. It fails in up to {percent(max(e.tally.failure_rate for e in entrants))}"
        f" of trials, above delta by more than two standard errors in "
        f"{sum(e.fails_too_often for e in entrants)}."
    )


def _table(found: Sequence[Contest]) -> Table:
    rows = []
    for contest in found:
        entrants = contest.entrants
        valid = [role for role in (DEFAULT, *BOUNDS) if role in entrants]
        least = min(entrants[role].tally.bound.mean for role in valid)
        row = [contest.name, f"{contest.default.tally.error.mean:.3f}"]
        for role in ROLES:
            if role not in entrants:
                row.append("")
                continue
            tally = entrants[role].tally
            text = f"{tally.bound.mean:.3f} ({percent(tally.failure_rate)})"
            row.append(Best(text) if role in valid and tally.bound.mean == least else text)
        rows.append(row)
    deltas = ", ".join(sorted({str(contest.default.cell.delta) for contest in found}))
    trials = trial_count(contest.default.tally.trials for contest in found)
    caption = f"Mean bound (and how often it fails) at delta={deltas}, {trials} a setting."
    return Table(caption, ["data, t/w", "error", *ROLES], rows)


def _write_details(found: Sequence[Contest], path: Path) -> None:
    header = ["dataset", "t", "w", "delta", "role", "method", "ties", "trials", "bound_mean"]
    header += ["failure_rate", "exact_rate", "default_minus_this", "paired_se"]
    rows = []
    for contest in found:
        for role, entrant in contest.entrants.items():
            cell, tally, lead, lead_se = entrant
            rates = (tally.bound.mean, tally.failure_rate, tally.exact_rate, lead, lead_se)
            rows.append([*cell[:4], role, _name(entrant), cell.ties, tally.trials, *rates])
    write_csv(path, header, rows)


def _name(entrant: Entrant) -> str:
    options = describe(entrant.cell, ["partitions", "options"])
    return " or ".join(sorted(entrant.tally.used)) + (f" ({options})" if options else "")


def _of(settings: Sequence[object]) -> str:
    return f"{len(settings)} setting{'s' * (len(settings) != 1)}"
