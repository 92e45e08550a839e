"""A caller's estimator as a template: checked, unfitted, and with all its randomness seeded."""

from collections.abc import Iterator
from functools import partial
from inspect import ismethod
from typing import Any

import numpy as np

from wla.errors import InputError

# To these libraries `random_state=None` means a fixed seed, which the caller's own fit would use.
SEEDED_BY_DEFAULT = ("xgboost", "lightgbm")


def template_of(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which every step and splitter that has no seed gets this one."""
    from sklearn.base import clone, is_regressor

    usable = all(hasattr(estimator, method) for method in ("fit", "predict", "get_params"))
    if not usable or isinstance(estimator, type) or is_regressor(estimator):
        raise InputError(
            "estimator must be a scikit-learn classifier or pipeline, such as SVC(), not "
            f"{getattr(estimator, '__name__', type(estimator).__name__)}"
        )
    template = clone(estimator)
    originals = {id(each): each for each in contents(estimator)}
    for each in contents(template):
        if isinstance(each, str) and each == "precomputed":
            raise InputError(
                "estimator cannot use a precomputed kernel or metric, whose columns belong to one "
                "split; give it a callable, or fit once and pass predictions="
            )
        if _is_step(each) and id(each) in originals:  # As `clone` leaves a FrozenEstimator.
            raise _frozen(each)
        if ismethod(each) and hasattr(each.__self__, "n_features_in_"):
            raise _frozen(each.__self__)
        unseeded = getattr(each, "__dict__", {}).get("random_state", 0) is None
        if unseeded and not type(each).__module__.startswith(SEEDED_BY_DEFAULT):
            each.random_state = seed
    return template


def contents(value: Any) -> Iterator[Any]:
    """`value` and all that it holds. `get_params` alone would not look inside a grid."""
    yield value
    if _is_step(value):
        value = value.get_params(deep=False)
    elif isinstance(value, partial):
        value = [value.func, value.args, value.keywords]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set) or (
        isinstance(value, np.ndarray) and value.dtype == object
    ):
        for each in value:
            yield from contents(each)


def _is_step(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _frozen(step: Any) -> InputError:
    return InputError(
        f"estimator holds a frozen {type(getattr(step, 'estimator', step)).__name__}, which stays "
        "fitted and may have seen the labels that test it; put the unfitted step there, or pass "
        "the fitted model's predictions=, or call wla.audit if it never saw these labels"
    )
