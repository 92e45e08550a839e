"""The default bound and its rivals in one setting, on the same trials."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wla.filters import BY_NAME
from wla.papers.bax_callejas.published import DATA_TITLES
from wla.study.results import Cell, Results, Tally, read_bounds, spread

DEFAULT = "default"
PAPER = "paper's best"
LOO = "loo"
HOLDOUT = "holdout 20%"
BEST_HOLDOUT = "best holdout"
CROSS_VALIDATION = "cross-validation"
LIMIT = "limit"
ROLES = (DEFAULT, PAPER, LOO, HOLDOUT, BEST_HOLDOUT, CROSS_VALIDATION, LIMIT)
BOUNDS = (PAPER, LOO, HOLDOUT, BEST_HOLDOUT)
"""The rivals that, like the default, keep their promise with the labels at hand."""


class Entrant(NamedTuple):
    cell: Cell
    tally: Tally
    lead: float
    """The default's mean bound minus this one's: positive where the default loses."""
    lead_se: float
    """Its standard error, from the differences trial by trial."""

    @property
    def allowance(self) -> float:
        """Delta plus two standard errors: what a valid bound's failure rate seldom exceeds."""
        delta = self.cell.delta
        return delta + 2 * math.sqrt(delta * (1 - delta) / self.tally.trials)

    @property
    def fails_too_often(self) -> bool:
        return self.tally.failure_rate > self.allowance


@dataclass(frozen=True)
class Contest:
    entrants: dict[str, Entrant]

    @property
    def default(self) -> Entrant:
        return self.entrants[DEFAULT]

    @property
    def winners(self) -> dict[str, Entrant]:
        """The valid rivals whose mean bound is below the default's."""
        return {role: e for role, e in self.entrants.items() if role in BOUNDS and e.lead > 0}

    @property
    def name(self) -> str:
        cell = self.default.cell
        return f"{DATA_TITLES.get(cell.dataset, cell.dataset)} {cell.t}/{cell.w}"


def contests(results: Results, path: Path) -> list[Contest]:
    """One for each setting in which the default ran."""
    casts = [_cast(cell, results) for cell in results if cell.filter == "auto"]
    bounds = read_bounds(path, results, (cell for cast in casts for cell in cast.values()))
    found = []
    for cast in casts:
        default = bounds[cast[DEFAULT]]
        entrants = {
            role: Entrant(cell, results[cell], *paired(default, bounds[cell], cell.w))
            for role, cell in cast.items()
        }
        found.append(Contest(entrants))
    order = list(dict.fromkeys([*DATA_TITLES, *(cell.dataset for cell in results)]))
    return sorted(found, key=lambda c: (order.index(c.default.cell.dataset), c.default.cell.w))


def paired(first: Sequence[int], second: Sequence[int], w: int) -> tuple[float, float]:
    """The mean of `first` minus `second`, as a rate, and its standard error."""
    mean, sd = spread(Counter(a - b for a, b in zip(first, second, strict=True)), w)
    return mean, sd / math.sqrt(len(first))


def _cast(default: Cell, results: Results) -> dict[str, Cell]:
    """The cell that plays each role; of several, the one with the least mean bound."""
    candidates = defaultdict(list, {DEFAULT: [default]})
    for cell, tally in results.items():
        same = cell.setting == default.setting and cell.seed == default.seed
        if same and tally.trials == results[default].trials:
            for role in _roles(cell):
                candidates[role].append(cell)
    return {
        role: min(candidates[role], key=lambda cell: results[cell].bound.mean)
        for role in ROLES
        if role in candidates
    }


def _roles(cell: Cell) -> list[str]:
    holdout = cell.filter == "holdout"
    plays = {
        PAPER: cell.filter in BY_NAME and BY_NAME[cell.filter].from_paper,
        LOO: cell.filter == "loo",
        HOLDOUT: holdout and "share=0.2" in cell.options.split() and cell.ties == "none",
        BEST_HOLDOUT: holdout and cell.ties == "shared",
        CROSS_VALIDATION: cell.filter == "cv",
        LIMIT: cell.filter == "limit",
    }
    return [role for role, does in plays.items() if does]
