"""Items that stand in a table more than once, so that a model may be tested on what it has seen."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from wla.certificate.layout import Layout
from wla.errors import InputError, option
from wla.phrases import quoted
from wla.spreadsheet import Column, Kind, kind_of, names_identifier

FEW, MANY = 5, 20  # Different values. With only a few, even `site_id` is a category.
BY_CHANCE = 1e-4
_BEINGS = re.compile(r"(?i)participant|person|user|customer|client|donor|speaker|animal|household")


def identifiers(layout: Layout) -> Iterator[Column]:
    """The columns that name items such as patients, ignored or not."""
    ignored = [(column, kind_of(column)) for column in layout.rows.ignored]
    for column, kind in [*zip(layout.inputs, layout.kinds, strict=True), *ignored]:
        if column is not layout.group and kind is not Kind.DATES and _names_items(column, kind):
            yield column


def _names_items(column: Column, kind: Kind) -> bool:
    if kind is Kind.IDENTIFIER:
        return True
    if names_identifier(column.name) or _BEINGS.fullmatch(column.name):
        return kind is not Kind.RUNNING and len(column.cells.categories) > FEW
    if kind is Kind.CATEGORIES and len(codes := column.cells.categories) > MANY:
        return bool(codes.str.contains(r"\d").mean() > 0.9)  # Such as P017.
    if kind is Kind.NUMBERS and np.nanmin(column.numbers) >= 10_000:
        # Long numbers, too sparse to repeat by chance, and not rounded as amounts are.
        values = np.unique(column.numbers[~np.isnan(column.numbers)])
        sparse = 0.7 * len(column) > len(values) > MANY and np.ptp(values) > 100 * len(values)
        return bool(sparse and (values % 1 == 0).all() and np.mean(values % 5 == 0) < 0.5)
    return False


def check_independent(layout: Layout) -> None:
    """Future rows are new items, so held-out rows must be too. No permutation can test that."""
    labelled, groups = np.flatnonzero(~layout.rows.working), layout.roles.groups
    units = labelled if groups is None else groups[labelled]
    for column in identifiers(layout):
        part = column.take(labelled)
        pairs = pd.DataFrame({"item": part.cells.codes, "unit": units})[~part.gaps]
        items, holders = (each.duplicated().any() for _, each in pairs.drop_duplicates().items())
        # Visit 1 of every patient repeats too, but it holds no whole groups.
        if items and not holders and column.name not in layout.rows.kept:
            raise InputError(
                f"the identifier {quoted(column.name)} repeats, so held-out rows would not be new "
                f"ones, and {option('true_error', True)} would claim too much. Give "
                f"{option('group', column.name)}, or keep one row for each item. If it is only a "
                f"category, give {option('keep', column.name)}"
            )
    contents = pd.DataFrame({"content": layout.chance.contents[labelled], "unit": units})
    if _are_copies(layout, labelled[~contents.duplicated()]):  # Within a group they do no harm.
        raise InputError(
            "many labelled rows are copies of each other, so held-out rows would not be new ones. "
            f"Keep one row for each item, or name the items with {option('group')}. If they are "
            f"equal by chance, give {option('assume_random', True)}"
        )


def _are_copies(layout: Layout, rows: np.ndarray) -> bool:
    """Rows of categories are often equal by chance. Rows with two fine measurements are not."""
    copies = np.unique(layout.chance.contents[rows], return_counts=True)[1]
    if _are_too_even(np.bincount(copies, minlength=copies.max() + 2)):
        return True
    different = len(copies)
    if not MANY < different <= 0.9 * len(rows):
        return False
    pairs = zip(layout.inputs, layout.kinds, strict=True)
    values = [len(np.unique(c.numbers[rows])) for c, kind in pairs if kind is Kind.NUMBERS]
    return sum(count > different / 2 for count in values) >= 2 and max(values) ** 2 > 25 * len(rows)


def _are_too_even(n: np.ndarray) -> bool:
    """Whether it is beyond chance that n[k] different rows occur k times each, as if all are twins.

    For independent draws from any source, the means obey n[k]^2 <= (1 + 1/k) n[k-1] n[k+1], by
    Cauchy and Schwarz. The root of each count is given three standard deviations of room.
    """
    low, high = np.maximum(np.sqrt(n) - 1.5, 0) ** 2, (np.sqrt(n) + 1.5) ** 2
    k = np.arange(2, len(n) - 1)
    return bool((low[k] ** 2 > (1 + 1 / k) * high[k - 1] * high[k + 1]).any())


def check_not_copied(layout: Layout) -> None:
    """A drawn row that was pasted among the earlier labels would train the models that it tests."""
    from scipy.stats import hypergeom

    roles, contents = layout.roles, layout.chance.contents
    copied = np.isin(contents, contents[roles.earlier])
    drawn, others = (roles.units(rows[copied[rows]]) for rows in (roles.tested, roles.work))
    tested = roles.units(roles.tested)
    everything = tested + roles.units(roles.work)
    if hypergeom.sf(drawn - 1, everything, drawn + others, tested) < BY_CHANCE:
        raise InputError(
            f"drawn rows also stand among the earlier labelled rows of {layout.rows.sheet.name}, "
            f"so they would train the model that they test; delete those copies"
        )
