"""The keys that choose a data set, a filter or a classifier: their names and their options.

Results name a component, so its configuration carries `_name_`, the option that it came from, and
`_changed_`, the keys in which it differs from that option's file.
"""

import inspect
import pkgutil
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from wla.app.sources import Config, Sources
from wla.errors import InputError

# Each key, and the config group in which it finds its options.
GROUPS = {
    "dataset": "dataset",
    "filter": "filter",
    "classifier": "classifier",
    "predictions": "classifier",
}
NAME, CHANGED = "_name_", "_changed_"
# A data set's own t and w, which are no arguments of its function.
SIZES = ("t", "w")


class Takes(IntEnum):
    """How a component takes an option."""

    NOT = 0
    AS_KWARGS = 1
    BY_NAME = 2


def locate(target: Any) -> Any:
    """What an import path names. Hydra's own look-up would log a second line when it fails."""
    try:
        return pkgutil.resolve_name(target)
    except Exception as error:
        raise InputError(f"cannot import {target}: {type(error).__name__}: {error}") from None


def named(sources: Sources, key: str, node: Any, choice: Any) -> tuple[Config, Config]:
    """A component with its name, and what that name stands for.

    `node` is an option's name, or keys: those of the option `choice`, perhaps changed, or others.
    """
    if not isinstance(node, dict):
        node, choice = sources.option(GROUPS[key], node), node
    if "_target_" not in node:
        raise InputError(f"{key} needs a _target_, the import path of a class or function")
    if NAME in node:
        return node, {k: v for k, v in node.items() if k not in node.get(CHANGED, ())}
    original = sources.option(GROUPS[key], choice) if isinstance(choice, str) else {}
    if original.get("_target_", "") != node["_target_"]:
        choice, original = node["_target_"] or "1nn", {"_target_": node["_target_"]}
    return {NAME: choice} | node, original


def with_changes(key: str, node: Config, original: Config, order: Iterable[str]) -> Config:
    """`node`, noting how it differs from `original`. A filter's label lists all its options."""
    changed = [
        option
        for option in dict.fromkeys([*order, *node, *original, *node.get(CHANGED, ())])
        if option not in (NAME, CHANGED) and (key != "dataset" or option not in SIZES)
        if repr(node.get(option, ...)) != repr(original.get(option, ...))
    ]
    return node | {CHANGED: changed} if changed and key != "filter" else node


def arguments(node: Config) -> Config:
    """What Hydra needs to build the component."""
    return {key: value for key, value in node.items() if key not in (NAME, CHANGED)}


def label(node: Config) -> str:
    """Such as `knn(n_neighbors=5)`."""
    changes = " ".join(f"{key}={node.get(key, 'default')}" for key in node.get(CHANGED, ()))
    return f"{node[NAME]}({changes})" if changes else str(node[NAME])


def offers(key: str, node: Config | None) -> tuple[list[str], bool]:
    """The options that a component takes by name, and whether it takes any other."""
    if node is None:
        return [], False
    names = [*(SIZES if key == "dataset" else ()), *(k for k in arguments(node) if k != "_target_")]
    target = node["_target_"] and locate(node["_target_"])
    # A class with **kwargs, as in XGBoost, hands them on to its bases.
    for function in getattr(target, "__mro__", [target]):
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):  # Building it will say what is wrong with it.
            return names, False
        names += [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        if all(p.kind != p.VAR_KEYWORD for p in parameters):
            return names, function is not target
    return names, True


def takes(key: str, node: Config | None, option: str) -> Takes:
    if node is not None and option in node:  # Spares importing its class.
        return Takes.BY_NAME
    names, anything = offers(key, node)
    return Takes.BY_NAME if option in names else Takes.AS_KWARGS if anything else Takes.NOT
