"""The tightness study's tables: two to read, and one file with every number."""

from pathlib import Path

import pandas as pd

from wla.papers.tightness import contest as roles
from wla.papers.wording import as_typed, in_words, trial_count
from wla.render.frames import write_frame
from wla.render.table import Best, Table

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
_DETAILS = [
    *("dataset", "t", "w", "delta", "role", "method", "ties", "trials", "bound_mean"),
    *("failure_rate", "exact_rate", "default_minus_this", "paired_se", "classifier", "error_mean"),
]


def table(entrants: pd.DataFrame) -> Table:
    """For settings that all have 1-NN, or all have other classifiers."""
    nearest = bool(entrants.nearest.all())
    shown = [role for role in _TITLES if role in set(entrants.role)]
    keys = {"dataset": "Data"} | ({} if nearest else {"classifier": "Classifier"})
    rows = []
    for _, contest in entrants.groupby("contest"):
        default, least = contest.iloc[0], contest.bound_mean[contest.role.isin(_VALID)].min()
        entries = {entrant.role: _entry(entrant, least) for _, entrant in contest.iterrows()}
        rows.append(
            [in_words(default, [key]) for key in keys]
            + [f"{default.t}/{default.w}", f"{default.error_mean:.3f}"]
            + [entries.get(role, "") for role in shown]
        )
    deltas = ", ".join(map(str, sorted(set(entrants.delta))))
    caption = (
        f"Mean bound on the error rate{' of 1-NN' * nearest}, with t labelled and w working rows, "
        f"at delta={deltas} over {trial_count(entrants.trials)}. "
        "The least valid bound of a row is in bold."
    )
    return Table(caption, [*keys.values(), "t/w", "Error", *map(_TITLES.__getitem__, shown)], rows)


def _entry(entrant: pd.Series, least: float) -> str:
    text = f"{entrant.bound_mean:.3f}"
    if entrant.role in (roles.DEFAULT, roles.CROSS_VALIDATION):
        text += f" ({entrant.failure_rate:.1%})"
    elif entrant.role in roles.WEAKER_MODEL:
        text += f" ({entrant.error_mean:.3f})"
    return Best(text) if entrant.role in _VALID and entrant.bound_mean == least else text


def write_details(entrants: pd.DataFrame, path: Path) -> None:
    details = entrants.rename(columns={"lead": "default_minus_this", "lead_se": "paired_se"})
    write_frame(path, details.assign(method=entrants.apply(_method, axis=1))[_DETAILS])


def _method(entrant: pd.Series) -> str:
    options = as_typed(entrant, ["partitions", "options"])
    return entrant.used.replace(" ", " or ") + (f" ({options})" if options else "")
