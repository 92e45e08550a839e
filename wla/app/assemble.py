"""From configurations to a study: check each value, build the objects, and merge equal ones."""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Callable, Iterator
from math import inf
from pathlib import Path
from typing import Any

import hydra

from wla.app.components import GROUPS, NAME, SIZES, arguments, label, locate
from wla.app.experiments import PLACE_KEYS, Expansion
from wla.app.overrides import unknown
from wla.app.sources import Config
from wla.data.datasets import Dataset
from wla.errors import InputError, check_count, check_fraction
from wla.filters import Filter
from wla.papers.langford.experiment import Trees
from wla.stats.rank import TIES
from wla.study.design import Component, Condition, Method, Setting, Study
from wla.study.rivals import Rival
from wla.transductive.template import is_classifier


def study(resolved: Expansion) -> Study:
    return Study(
        _conditions(resolved.conditions),
        settings=_settings(resolved.configs),
        experiments=resolved.experiments,
        trees=_trees(resolved.trees) if resolved.trees else None,
    )


def _conditions(configs: list[Config]) -> dict[Condition, int]:
    """Each distinct condition, with the most trials that any configuration asks of it."""
    built: dict[str, Any] = {}

    def once(build: Callable[[Config], Any], node: Config) -> Any:
        if (key := repr((build, node))) not in built:
            built[key] = build(node)
        return built[key]

    trials: dict[Condition, int] = {}
    labelled: dict[str, Condition] = {}
    for config in configs:
        delta = check_fraction("delta", config["delta"])
        count = check_count("trials", config["trials"])
        dataset = once(_dataset, {k: v for k, v in config["dataset"].items() if k not in SIZES})
        setting = Setting(
            dataset,
            *_sizes(config, dataset),
            check_count("seed", config["seed"], 0),
            once(_classifier, config["classifier"]),
            config["predictions"] and once(_classifier, config["predictions"]),
        )
        condition = Condition(setting, _method(config, once(_filter, config["filter"])), delta)
        first = labelled.setdefault(condition.label, condition)
        if first.key != condition.key:
            raise InputError(
                f"two different conditions would both be called {condition.label}; "
                "run them apart, or give their files different names"
            )
        trials[first] = max(count, trials.get(first, 0))
    return trials


def _sizes(config: Config, dataset: Dataset) -> tuple[int, int]:
    """As given, or the paper's for this data set, or about the cubes' as far as the rows allow."""
    own, rows = config["dataset"], len(dataset.y)
    t, w = (own.get(key) if config[key] is None else config[key] for key in SIZES)
    t = t if t is None else check_count("t", t)
    w = max(1, min(10, rows // 5, rows - (t or 0))) if w is None else check_count("w", w)
    return t or max(1, min(100, rows - w)), w


def _method(config: Config, filter: Component) -> Method:
    ties = config["ties"]
    if ties is None and isinstance(filter.value, Rival):
        ties = filter.value.default_ties
    elif ties is None:
        ties = "independent" if filter.value.from_paper else "shared"
    elif ties not in TIES:
        raise unknown("ties", ties, TIES)
    limits = {key: config[key] for key in ("budget", "max_fits") if config[key] is not None}
    for key, limit in limits.items():
        if (key, limit) != ("budget", inf):  # 1e6 is a float to Hydra, and a count to a user.
            whole = isinstance(limit, float) and limit.is_integer()
            limits[key] = check_count(key, int(limit) if whole else limit)
    return Method(filter, ties, limits)


def _dataset(node: Config) -> Dataset:
    return Dataset.returned(label(node), _instantiate("dataset", node))


def _filter(node: Config) -> Component:
    filter = _instantiate("filter", node)
    if not isinstance(filter, Filter | Rival):
        raise InputError(
            f"filter={node[NAME]} must subclass wla.filters.RowScore or wla.filters.SplitStatistic"
        )
    return Component(node[NAME], filter, arguments(node), _own_code(node))


def _classifier(node: Config) -> Component:
    if node["_target_"] is None:
        if others := [key for key in arguments(node) if key != "_target_"]:
            raise InputError(f"classifier={node[NAME]} takes no options, and got {others[0]}")
        return Component(node[NAME], None, {})
    estimator = _instantiate("classifier", node)
    if not is_classifier(estimator):
        raise InputError(f"{node[NAME]} must give a scikit-learn classifier or pipeline")
    return Component(label(node), estimator, arguments(node), _own_code(node))


def _instantiate(group: str, node: Config) -> Any:
    for target in _targets(node):
        locate(target)
    try:
        return hydra.utils.instantiate(arguments(node), _convert_="all")
    except Exception as error:
        cause = error.__cause__ or error
        if isinstance(cause, InputError | MemoryError):
            raise cause from None
        why = f"{type(cause).__name__}: {cause}"
        raise InputError(f"cannot build {group}={node[NAME]}: {why}") from None


def _targets(node: Any) -> Iterator[str]:
    """The import paths in `node`, such as those of a pipeline and of its steps."""
    if isinstance(node, dict):
        yield from [node["_target_"]] if "_target_" in node else ()
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _targets(child)


def _own_code(node: Config) -> dict[str, str]:
    """The checksums of the modules that `node` names, but for ours and installed ones."""
    installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    checksums = {}
    for target in _targets(node):
        name = getattr(locate(target), "__module__", "")
        path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        if path.is_file() and not (
            name.startswith("wla.") or any(map(path.is_relative_to, installed))
        ):
            checksums[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return checksums


def _trees(config: Config) -> Trees:
    return Trees(
        check_fraction("delta", config["delta"]),
        check_count("seed", config["seed"], 0),
        check_count("splits", config["splits"]),
        None
        if config["data_dir"] is None
        else Path(str(config["data_dir"])).expanduser().absolute(),
    )


def _settings(configs: list[Config]) -> Config:
    """For the record: each key's value, or its values if it has several."""
    settings = {}
    for key in (key for key in configs[0] if key not in PLACE_KEYS):
        found = [c[key] and c[key][NAME] if key in GROUPS else c.get(key) for c in configs]
        values = list({repr(value): value for value in found}.values())
        settings[key] = values[0] if len(values) == 1 else values
    return json.loads(json.dumps(settings), parse_constant=str)  # JSON has no budget=inf.
