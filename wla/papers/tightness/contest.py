"""The default bound and its rivals in one setting, on the same trials."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wla.filters import BY_NAME
from wla.papers.wording import DATA_TITLES, in_words
from wla.study.results import Labels, Outcomes, Results, Spread, read_differences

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
ROLES = (DEFAULT, *SAME_MODEL, *WEAKER_MODEL, CROSS_VALIDATION, LIMIT)


class Entrant(NamedTuple):
    labels: Labels
    outcomes: Outcomes
    lead: Spread
    """The default's bound minus this one's, trial by trial: positive where the default loses."""

    @property
    def allowance(self) -> float:
        """Delta plus two standard errors: what a valid bound's failure rate seldom exceeds."""
        delta = self.labels.delta
        return delta + 2 * math.sqrt(delta * (1 - delta) / self.outcomes.trials)

    @property
    def fails_too_often(self) -> bool:
        return self.outcomes.failures.mean > self.allowance


@dataclass(frozen=True)
class Contest:
    entrants: dict[str, Entrant]

    @property
    def default(self) -> Entrant:
        return self.entrants[DEFAULT]

    @property
    def is_nearest(self) -> bool:
        """1-NN has rivals of its own, since the paper's filters are made for it."""
        return self.default.labels.classifier == "1nn"

    @property
    def name(self) -> str:
        labels = self.default.labels
        keys = ["dataset"] if self.is_nearest else ["dataset", "classifier"]
        return f"{in_words(labels, keys)} {labels.t}/{labels.w}"

    def best_of(self, roles: tuple[str, ...]) -> Entrant | None:
        present = [self.entrants[role] for role in roles if role in self.entrants]
        return max(present, key=lambda entrant: entrant.lead.mean, default=None)


def contests(results: Results, folder: Path) -> list[Contest]:
    """One for each setting in which the default ran."""
    casts = {labels: _cast(labels, results) for labels in results if labels.filter == "auto"}
    pairs = {(default, labels) for default, cast in casts.items() for labels in cast.values()}
    leads = read_differences(folder, pairs) if pairs else {}
    order = list(dict.fromkeys([*DATA_TITLES, *(labels.dataset for labels in results)]))
    return [
        Contest({role: Entrant(c, results[c], leads[d, c]) for role, c in casts[d].items()})
        for d in sorted(casts, key=lambda d: (order.index(d.dataset), d.w, d.t))
    ]


def _cast(default: Labels, results: Results) -> dict[str, Labels]:
    """The condition that plays each role; of several, the one with the least mean bound."""
    candidates = defaultdict(list, {DEFAULT: [default]})
    for labels, outcomes in results.items():
        same = labels.setting == default.setting and labels.seed == default.seed
        if same and outcomes.trials == results[default].trials:
            for role in _roles(labels, outcomes):
                candidates[role].append(labels)
    return {
        role: min(candidates[role], key=lambda labels: results[labels].bound.mean)
        for role in ROLES
        if role in candidates
    }


def _roles(labels: Labels, outcomes: Outcomes) -> list[str]:
    filter, nearest = labels.filter, labels.classifier == "1nn"
    share, retrain = map(outcomes.filter_options.get, ("share", "retrain"))
    holdout = filter == "holdout" and not retrain
    plays = {
        PAPER: filter in BY_NAME and BY_NAME[filter].from_paper,
        LOO: filter == "loo",
        RETRAINED: filter == "holdout" and retrain and share == 0.5,
        HOLDOUT_20: holdout and nearest and share == 0.2 and labels.ties == "none",
        HOLDOUT_30: holdout and not nearest and share == 0.3,
        BEST_HOLDOUT: holdout and nearest and labels.ties == "shared",
        CROSS_VALIDATION: filter == "cv",
        LIMIT: filter == "limit",
    }
    return [role for role, does in plays.items() if does]
