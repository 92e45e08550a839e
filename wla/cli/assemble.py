"""From jobs to a study: check each value, build the objects, and merge identical conditions."""

import hashlib
import sys
import sysconfig
from math import inf
from pathlib import Path
from typing import Any

import hydra

from wla.cli.config import Choice, Config, locate
from wla.cli.overrides import unknown
from wla.data.datasets import Dataset
from wla.errors import InputError, check_count, check_fraction
from wla.filters import Filter
from wla.stats.rank import TIES
from wla.study.design import Component, Condition, Method, Setting, describe, digest, spell
from wla.study.rivals import Rival


def conditions(jobs: list[Config]) -> dict[Condition, int]:
    """Each distinct condition, with the most trials that any job asks of it."""
    built: dict[str, Any] = {}

    def once(build: Any, choice: Choice) -> Any:
        key = digest(build.__name__, choice.name, choice.config)
        if key not in built:
            built[key] = build(choice)
        return built[key]

    trials: dict[Condition, int] = {}
    labelled: dict[str, Condition] = {}
    for job in jobs:
        delta, count = check_fraction("delta", job["delta"]), check_count("trials", job["trials"])
        dataset = once(_dataset, job["dataset"])
        setting = Setting(
            dataset,
            *_sizes(job, dataset),
            check_count("seed", job["seed"], 0),
            once(_classifier, job["classifier"]),
            job["predictions"] and once(_classifier, job["predictions"]),
        )
        condition = Condition(setting, _method(job, once(_filter, job["filter"])), delta)
        first = labelled.setdefault(describe(condition.columns), condition)
        if first.key != condition.key:
            raise InputError(
                f"two different conditions would both be called {describe(condition.columns)}; "
                "run them apart, or give their files different names"
            )
        trials[first] = max(count, trials.get(first, 0))
    return trials


def _sizes(job: Config, dataset: Dataset) -> tuple[int, int]:
    """As given, or the paper's for this data set, or about the cubes' as far as the rows allow."""
    own, rows = job["dataset"].config, len(dataset.y)
    t, w = (own.get(key) if job[key] is None else job[key] for key in "tw")
    t = t if t is None else check_count("t", t)
    w = max(1, min(10, rows // 5, rows - (t or 0))) if w is None else check_count("w", w)
    return t or max(1, min(100, rows - w)), w


def _method(job: Config, filter: Component) -> Method:
    ties = job["ties"]
    if ties is None and isinstance(filter.value, Rival):
        ties = filter.value.default_ties
    elif ties is None:
        ties = "independent" if filter.value.from_paper else "shared"
    elif ties not in TIES:
        raise unknown("ties", ties, TIES)
    limits = {key: job[key] for key in ("budget", "max_fits") if job[key] is not None}
    for key, limit in limits.items():
        if (key, limit) != ("budget", inf):  # 1e6 is a float to Hydra, and a count to a user.
            whole = isinstance(limit, float) and limit.is_integer()
            limits[key] = check_count(key, int(limit) if whole else limit)
    return Method(filter, ties, limits)


def _dataset(choice: Choice) -> Dataset:
    config = {key: value for key, value in choice.config.items() if key not in ("t", "w")}
    return Dataset.returned(choice.name, _instantiate("dataset", choice.name, config))


def _filter(choice: Choice) -> Component:
    filter = _instantiate("filter", choice.name, choice.config)
    if not isinstance(filter, Filter | Rival):
        raise InputError(
            f"filter={choice.name} must subclass wla.filters.RowScore or wla.filters.SplitStatistic"
        )
    return Component(choice.name, filter, choice.config, _own_code(choice.config["_target_"]))


def _classifier(choice: Choice) -> Component:
    if choice.config["_target_"] is None:
        return Component(choice.name, None, {})
    estimator = _instantiate("classifier", choice.name, choice.config)
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        raise InputError(f"{choice.name} must give a scikit-learn classifier or pipeline")
    name = f"{choice.name}({spell(choice.changed)})" if choice.changed else choice.name
    return Component(name, estimator, choice.config, _own_code(choice.config["_target_"]))


def _instantiate(group: str, name: str, config: Config) -> Any:
    locate(config["_target_"])
    try:
        return hydra.utils.instantiate(config, _convert_="all")
    except Exception as error:
        cause = error.__cause__ or error
        if isinstance(cause, InputError):
            raise cause from None
        raise InputError(f"cannot build {group}={name}: {type(cause).__name__}: {cause}") from None


def _own_code(target: str) -> dict[str, str]:
    """The checksum of the module that holds `target`, unless it is ours or an installed one."""
    module = sys.modules[locate(target).__module__]
    path = Path(getattr(module, "__file__", None) or "")
    installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    if module.__name__.startswith("wla.") or any(map(path.is_relative_to, installed)):
        return {}
    return (
        {module.__name__: hashlib.sha256(path.read_bytes()).hexdigest()} if path.is_file() else {}
    )
