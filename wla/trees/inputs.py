"""A caller's X and y, checked and read as categories."""

import warnings
from collections import Counter
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from wla.errors import InputError
from wla.transductive.labels import is_missing
from wla.trees.sample import Attribute, Sample, encode

_GAP = "?"
_GAP_MARKS = {_GAP, "*", "", "NA", "N/A", "n/a"}
_MANY_VALUES = 12


def read_sample(X: Any, y: Any, categories: Any = None, classes: Any = None) -> Sample:
    """X and y under the declared schema or, where none is declared, the one that they show."""
    table, labels = _as_array("X", X), _as_array("y", y)
    if table.ndim and not len(table):
        raise InputError("X is empty; a tree needs at least one row")
    if table.ndim != 2:
        raise InputError("X must be a table with the same number of values in every row")
    if labels.shape != (len(table),):
        raise InputError(
            f"y must hold one label for each of the {len(table)} rows, not shape {labels.shape}"
        )
    width = table.shape[1]
    declared = [None] * width if categories is None else _as_list("categories", categories)
    if len(declared) != width:
        raise InputError(f"categories must hold one list of values for each of {width} columns")
    if any(map(is_missing, labels)):
        raise InputError("y has missing labels; leave those rows out")
    names = [f"column {name!r}" for name in getattr(X, "columns", range(width))]
    columns = list(map(_attribute, names, table.T, declared, ["categories"] * width))
    return encode(columns, _attribute("y", labels, classes, "classes"))


def _as_array(name: str, values: Any) -> np.ndarray:
    try:
        return np.asarray(values, dtype=object)
    except ValueError:
        raise InputError(f"the rows of {name} differ in shape") from None


def _as_list(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | dict) or not isinstance(values, Iterable):
        raise InputError(f"{name} must list the allowed values, not be {values!r}")
    return list(values)


def _text(value: Any) -> str:
    """One spelling for each value, so that 1 and 1.0 are one category."""
    if isinstance(value, str | Integral):
        return str(value)
    if is_missing(value):
        return _GAP
    whole = isinstance(value, Real) and float(value).is_integer()
    return str(int(value) if whole else value)


def _attribute(name: str, values: np.ndarray, declared: Any, keyword: str) -> Attribute:
    texts = [_text(value) for value in values]
    if declared is not None:
        return Attribute(
            name, texts, sorted({_text(value) for value in _as_list(keyword, declared)})
        )
    _check_categorical(name, texts, keyword)
    return Attribute.observed(name, texts)


def _check_categorical(name: str, texts: list[str], keyword: str) -> None:
    """Refuse measurements, and warn of a column that plainly has values yet unseen."""
    counts = Counter(text for text in texts if text not in _GAP_MARKS)
    many = len(counts) > _MANY_VALUES
    # By Good and Turing, the share of values seen once estimates the chance of a new one.
    mostly_unique = 2 * sum(count == 1 for count in counts.values()) > counts.total()
    try:
        fractional = not all([float(value).is_integer() for value in counts])  # noqa: C419
    except ValueError:
        if many and mostly_unique:
            warnings.warn(
                f"most values of {name} occur once, so future rows will hold new ones, which the "
                f"bounds do not cover; leave it out, or list all its values in {keyword}=",
                stacklevel=5,
            )
        return
    # Any one sign alone is common in categories: doses of 0.5 and 1, day numbers, a tiny table.
    if many + mostly_unique + fractional >= 2:
        raise InputError(
            f"{name} looks continuous ({len(counts)} different numbers in {len(texts)} rows); "
            f"cut it into bins chosen without the data, or list all its values in {keyword}="
        )
