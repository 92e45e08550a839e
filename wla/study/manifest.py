"""The record of what a folder's results were computed from, and what may be added to them."""

import platform
from importlib import metadata
from typing import Any

from wla.study.design import COLUMNS, Study, describe, spell

FORMAT_VERSION = 1
PACKAGES = ("wla", "numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "hydra-core")

Manifest = dict[str, Any]
# What reports read.
REQUIRED = {"experiments": list, "cells": list, "failed": list, "missing": dict, "versions": dict}


def draft(study: Study) -> Manifest:
    """The manifest of a study that has yet to run. Where and how it runs is left out."""
    trees = study.trees and {key: getattr(study.trees, key) for key in ("delta", "seed", "splits")}
    return {
        "format_version": FORMAT_VERSION,
        "finished": False,
        "experiments": study.experiments,
        "settings": study.settings,
        "trees": trees,
        "swept": study.swept,
        "failed": [],
        "missing": {},
        "checksums": {dataset.name: dataset.checksum for dataset in study.datasets},
        "notes": {dataset.name: dataset.notes for dataset in study.datasets if dataset.notes},
        "versions": _versions(),
        "cells": [
            condition.columns | {"trials": trials, "definition": condition.definition}
            for condition, trials in study.conditions.items()
        ],
    }


def conflict(old: Manifest, new: Manifest) -> str | None:
    """Why the run that `new` describes cannot continue the one that `old` does, if it cannot."""
    if old["versions"].get("wla") != new["versions"].get("wla"):
        return f"it was made by wla {old['versions'].get('wla')}"
    before, after = (
        {describe(condition): condition for condition in m["cells"]} for m in (old, new)
    )
    if set(old["experiments"]) != set(new["experiments"]):
        return f"different settings: it has experiment={','.join(old['experiments']) or 'null'}"
    if before.keys() != after.keys():
        return f"different settings: {_difference(before, after)}"
    if old["trees"] != new["trees"]:
        return f"different settings: its trees have {spell(old['trees'] or {})}"
    for name, checksum in old["checksums"].items():
        if new["checksums"].get(name, checksum) != checksum:
            return f"the data of {name} have changed"
        if name in new["missing"]:
            return f"it has results for {name}, whose data are missing now"
    failed = {failure["cell"] for failure in old["failed"]}
    for label, condition in before.items():
        if condition["definition"] != after[label]["definition"] and label not in failed:
            return f"the code or configuration behind {label} has changed"
        if old["finished"] and after[label]["trials"] < condition["trials"]:
            return f"it holds {condition['trials']} trials, and trials= can only be raised"
    return None


def _difference(before: dict[str, Any], after: dict[str, Any]) -> str:
    for column in COLUMNS:
        was, now = (
            sorted({str(c[column]) for c in conditions.values()}) for conditions in (before, after)
        )
        if was != now:
            return f"it has {column}={','.join(was) or 'none'}, not {','.join(now) or 'none'}"
    return f"only one of the two runs has {min(before.keys() ^ after.keys())}"


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES:
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
    return versions
