"""Filters decide which guesses at the working labels are likely."""

from wla.filters.auto import Auto
from wla.filters.base import Filter, RowScore, SplitStatistic
from wla.filters.cells import Cells
from wla.filters.counted import Caused, Double, Loo, Random
from wla.filters.holdout import Holdout
from wla.filters.listed import Blocks, Centred, Complete, Pairs, Sampled
from wla.filters.progressive import Progressive
from wla.filters.svm import Svm
from wla.transductive.problem import Problem

_BUILT_IN: tuple[type[Filter], ...] = (
    *(Complete, Sampled, Blocks, Pairs, Loo, Double, Caused, Svm, Random),
    *(Centred, Cells, Holdout, Progressive, Auto),
)
BY_NAME = {kind.__name__.lower(): kind for kind in _BUILT_IN}

__all__ = [
    "Auto",
    "Blocks",
    "Caused",
    "Cells",
    "Centred",
    "Complete",
    "Double",
    "Filter",
    "Holdout",
    "Loo",
    "Pairs",
    "Problem",
    "Progressive",
    "Random",
    "RowScore",
    "Sampled",
    "SplitStatistic",
    "Svm",
]
