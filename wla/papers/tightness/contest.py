"""The default bound and its rivals in each setting, on the same trials."""

import pandas as pd

from wla.filters import BY_NAME
from wla.papers.wording import DATA_TITLES, in_words
from wla.study.results import Results

DEFAULT = "default"
PAPER = "paper's best"
LOO = "loo"
RETRAINED = "holdout 50%, retrained"
HOLDOUT_20 = "holdout 20%"
HOLDOUT_30 = "holdout 30%"
BEST_HOLDOUT = "best holdout"
CROSS_VALIDATION = "cross-validation"
LIMIT = "limit"

SAME_MODEL = (PAPER, LOO, RETRAINED)
"""Valid bounds on the default's own predictions, from the labels at hand."""
WEAKER_MODEL = (HOLDOUT_20, HOLDOUT_30, BEST_HOLDOUT)
"""Valid bounds on the predictions of a model trained on fewer rows."""

_SETTING = ["dataset", "t", "w", "delta", "classifier", "seed", "trials"]


def entrants(results: Results) -> pd.DataFrame:
    """For each setting in which the default ran, the condition that plays each `role` there.

    Of several, that is the one with the least mean bound. Its `lead` is the default's bound minus
    its own, trial by trial: positive where the default loses. `contest` numbers the settings.
    """
    summary = results.summary.reset_index()
    # 1-NN has rivals of its own, since the paper's filters are made for it.
    summary["nearest"] = summary.classifier == "1nn"
    players = pd.concat(
        summary[plays].assign(role=role, place=place)
        for place, (role, plays) in enumerate(_roles(summary).items())
    )
    found = _contests(summary).merge(players, on=_SETTING)
    found = found[(found.role != DEFAULT) | (found.condition == found.default)]
    found = found.sort_values(["contest", "place", "bound_mean", "condition"])
    found = found.drop_duplicates(["contest", "role"], ignore_index=True)

    bounds = results.trials.set_index(["condition", "trial"]).bound.sort_index()
    gaps = [bounds[entrant.default] - bounds[entrant.condition] for entrant in found.itertuples()]
    return found.assign(
        lead=[gap.sum() for gap in gaps] / (found.trials * found.w),
        lead_se=([gap.sem() for gap in gaps] / found.w).fillna(0),
        # Delta plus two standard errors: what a valid bound's failure rate seldom exceeds.
        allowance=found.delta + 2 * (found.delta * (1 - found.delta) / found.trials) ** 0.5,
    )


def _contests(summary: pd.DataFrame) -> pd.DataFrame:
    order = list(dict.fromkeys([*DATA_TITLES, *summary.dataset]))
    defaults = summary[summary["filter"] == "auto"].assign(order=summary.dataset.map(order.index))
    defaults = defaults.sort_values(["order", "w", "t"], ignore_index=True)
    return defaults[_SETTING].assign(
        contest=defaults.index,
        title=defaults.apply(_title, axis=1),
        default=defaults.condition,
        default_error=defaults.error_mean,
    )


def _title(default: pd.Series) -> str:
    keys = ["dataset"] if default.nearest else ["dataset", "classifier"]
    return f"{in_words(default, keys)} {default.t}/{default.w}"


def _roles(summary: pd.DataFrame) -> dict[str, pd.Series]:
    """Which conditions can play each role."""
    filter, nearest, ties = summary["filter"], summary.nearest, summary.ties
    options = [cell.get("definition", {}).get("filter", {}) for cell in summary.cell]
    share = pd.Series([each.get("share") for each in options])
    retrained = pd.Series([bool(each.get("retrain")) for each in options])
    holdout = (filter == "holdout") & ~retrained
    return {
        DEFAULT: filter == "auto",
        PAPER: filter.isin([name for name, kind in BY_NAME.items() if kind.from_paper]),
        LOO: filter == "loo",
        RETRAINED: (filter == "holdout") & retrained & (share == 0.5),
        HOLDOUT_20: holdout & nearest & (share == 0.2) & (ties == "none"),
        HOLDOUT_30: holdout & ~nearest & (share == 0.3),
        BEST_HOLDOUT: holdout & nearest & (ties == "shared"),
        CROSS_VALIDATION: filter == "cv",
        LIMIT: filter == "limit",
    }
