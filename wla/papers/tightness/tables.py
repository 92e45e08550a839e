"""The tightness study's tables: two to read, and one file with every number."""

from collections.abc import Sequence
from pathlib import Path

from wla.papers.tightness import contest as roles
from wla.papers.tightness.contest import Contest, Entrant
from wla.papers.wording import as_typed, in_words, percent, trial_count
from wla.render.table import Best, Table, write_csv

_VALID = (roles.DEFAULT, *roles.SAME_MODEL, *roles.WEAKER_MODEL)
_TITLES = {
    roles.DEFAULT: "Default (fails)",
    roles.PAPER: "Paper's best",
    roles.RETRAINED: "Holdout 50%, retrained",
    roles.HOLDOUT_20: "Holdout 20% (its error)",
    roles.HOLDOUT_30: "Holdout 30% (its error)",
    roles.BEST_HOLDOUT: "Best holdout (its error)",
    roles.LIMIT: "Limit",
    roles.CROSS_VALIDATION: "Cross-validation (fails)",
}


def table(found: Sequence[Contest]) -> Table:
    """For settings that all have 1-NN, or all have other classifiers."""
    nearest = found[0].is_nearest
    shown = [role for role in _TITLES if any(role in contest.entrants for contest in found)]
    keys = {"dataset": "Data"} | ({} if nearest else {"classifier": "Classifier"})
    rows = []
    for contest in found:
        labels, outcomes, _ = contest.default
        rows.append(
            [in_words(labels, [key]) for key in keys]
            + [f"{labels.t}/{labels.w}", f"{outcomes.error.mean:.3f}"]
            + [_entry(contest, role) for role in shown]
        )
    deltas = ", ".join(sorted({str(contest.default.labels.delta) for contest in found}))
    trials = trial_count(contest.default.outcomes.trials for contest in found)
    caption = (
        f"Mean bound on the error rate{' of 1-NN' * nearest}, with t labelled and w working rows, "
        f"at delta={deltas} over {trials}. The least valid bound of a row is in bold."
    )
    return Table(caption, [*keys.values(), "t/w", "Error", *map(_TITLES.__getitem__, shown)], rows)


def _entry(contest: Contest, role: str) -> str:
    if role not in contest.entrants:
        return ""
    entrant = contest.entrants[role]
    outcomes, best = entrant.outcomes, contest.best_of(_VALID)
    text = f"{outcomes.bound.mean:.3f}"
    if role in (roles.DEFAULT, roles.CROSS_VALIDATION):
        text += f" ({percent(outcomes.failures.mean)})"
    elif role in roles.WEAKER_MODEL:
        text += f" ({outcomes.error.mean:.3f})"
    return Best(text) if role in _VALID and best and entrant.lead.mean == best.lead.mean else text


def write_details(found: Sequence[Contest], path: Path) -> None:
    header = ["dataset", "t", "w", "delta", "role", "method", "ties", "trials", "bound_mean"]
    header += ["failure_rate", "exact_rate", "default_minus_this", "paired_se"]
    header += ["classifier", "error_mean"]
    rows = []
    for contest in found:
        for role, entrant in contest.entrants.items():
            labels, outcomes, lead = entrant
            rows.append(
                [
                    *(*labels[:4], role, _method(entrant), labels.ties, outcomes.trials),
                    *(outcomes.bound.mean, outcomes.failures.mean, outcomes.exact_rate),
                    *(lead.mean, lead.standard_error, labels.classifier, outcomes.error.mean),
                ]
            )
    write_csv(path, header, rows)


def _method(entrant: Entrant) -> str:
    options = as_typed(entrant.labels, ["partitions", "options"])
    return " or ".join(sorted(entrant.outcomes.used)) + (f" ({options})" if options else "")
