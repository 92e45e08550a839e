"""Other ways in which Langford may have run the data sets whose figures we do not reproduce.

Each changes one thing. They explain differences; no reported bound uses them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import eq, le

import numpy as np

from wla.trees.id3 import Tree
from wla.trees.occam import hoeffding_bound
from wla.trees.pruning import prune, subtree
from wla.trees.sample import Attribute

_UNEXPLAINED = ("balance", "soybean")


def _random_orders(rows: int, seeds: range) -> list[np.ndarray]:
    return [np.random.default_rng(seed).permutation(rows) for seed in seeds]


@dataclass(frozen=True)
class Variant:
    """`recode` maps columns to columns, label last. Each order's first fifth is held out."""

    name: str
    recode: Callable[[list[Attribute]], list[Attribute]] = list
    prune: Callable[[Tree, int, float], Tree] = prune
    orders: Callable[[int, range], list[np.ndarray]] = _random_orders
    datasets: tuple[str, ...] = _UNEXPLAINED


def _values_in_file_order(columns: list[Attribute]) -> list[Attribute]:
    return [Attribute(c.name, c.texts, list(dict.fromkeys(c.texts))) for c in columns]


def _every_fifth(rows: int, _seeds: range) -> list[np.ndarray]:
    return [np.argsort(np.arange(rows) % 5 != start, kind="stable") for start in range(5)]


def _questions(ask: Callable[[str, str], bool], columns: list[Attribute]) -> list[Attribute]:
    """A yes-or-no attribute for each value of each column, so that ID3 grows a binary tree."""
    questions = [
        Attribute.observed(column.name, [str(ask(text, value)) for text in column.texts])
        for column in columns[:-1]
        for value in (column.values if len(column.values) > 2 else column.values[:1])
    ]
    return [*questions, columns[-1]]


VARIANTS = (
    Variant("no pruning", prune=lambda tree, *_: tree, datasets=(*_UNEXPLAINED, "postop")),
    Variant("pruned for the Hoeffding form", prune=partial(prune, form=hoeffding_bound)),
    Variant("pruned to one split", prune=lambda tree, *_: subtree(tree, tree.parent < 0)),
    Variant("values in file order", recode=_values_in_file_order),
    Variant("columns reversed", recode=lambda columns: [*columns[-2::-1], columns[-1]]),
    Variant("first fifth held out", orders=lambda rows, _: [np.arange(rows)]),
    Variant("last fifth held out", orders=lambda rows, _: [np.arange(rows)[::-1]]),
    Variant("every fifth row held out", orders=_every_fifth),
    # Car and nursery are controls: a learner that explains one set should not spoil others.
    Variant("two-way splits", partial(_questions, eq), datasets=(*_UNEXPLAINED, "car", "nursery")),
    Variant("splits at a threshold", partial(_questions, le)),  # Both sets are coded as digits.
    Variant("first attribute as the label", recode=lambda columns: [*columns[1:], columns[0]]),
    Variant("no identifier", lambda columns: [*columns[:-2], columns[-1]], datasets=("audio",)),
)
