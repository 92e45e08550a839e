"""From configurations to a study: check each value, build the objects, and merge equal ones."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from math import inf
from pathlib import Path
from typing import Any

from hydra.utils import get_original_cwd, instantiate, to_absolute_path

from wla.app.components import GROUPS, NAME, SIZES, arguments, flattened, label, locate, parameters
from wla.app.request import PLACE_KEYS, Composed, Request
from wla.app.sources import Config, defaults, unknown
from wla.data.datasets import Dataset
from wla.errors import InputError, check_count, check_fraction
from wla.filters import Filter
from wla.papers.langford.experiment import Trees
from wla.phrases import described
from wla.stats.rank import TIES
from wla.study import code
from wla.study.design import Component, Condition, Method, Setting, Study
from wla.study.rivals import Rival
from wla.transductive.template import is_classifier

LIMITS = ("budget", "max_fits")


def study(request: Request) -> tuple[Study, dict[Condition, Composed]]:
    """The study, and the first config that gave each of its conditions."""
    trials: dict[Condition, int] = {}
    origins: dict[Condition, Composed] = {}
    configs = [part.values for part in request.conditions]
    for condition, part in zip(_conditions(configs), request.conditions, strict=True):
        count = check_count("trials", part.values["trials"])
        trials[condition] = max(count, trials.get(condition, 0))
        origins.setdefault(condition, part)
    settings = _settings([part.values for part in request.parts])
    trees = _trees(request.trees.values) if request.trees else None
    return Study(trials, settings, request.experiments, trees), origins


def _conditions(configs: list[Config]) -> Iterator[Condition]:
    """The condition of each config: the same object, for those that come to the same."""
    built: dict[str, Any] = {}

    def once(build: Callable[[Config], Any], node: Config) -> Any:
        if (key := repr((build, node))) not in built:
            built[key] = build(node)
        return built[key]

    labelled: dict[str, Condition] = {}
    for config in configs:
        delta = check_fraction("delta", config["delta"])
        dataset = once(_dataset, {k: v for k, v in config["dataset"].items() if k not in SIZES})
        setting = Setting(
            dataset,
            *_sizes(config, dataset),
            check_count("seed", config["seed"], 0),
            once(_classifier, config["classifier"]),
            config["predictions"] and once(_classifier, config["predictions"]),
        )
        method = _method(config, once(_filter, config["filter"]))
        names = {key: config[key] and config[key][NAME] for key in GROUPS if key != "filter"}
        condition = Condition(setting, method, delta, names, _options(config, method))
        first = labelled.setdefault(condition.label, condition)
        if first.key != condition.key:
            raise InputError(
                f"two different conditions would both be called {condition.label}; "
                "run them apart, or give their files different names"
            )
        yield first


def _options(config: Config, method: Method) -> Config:
    """Those of the components, the limits, and any keys of the user's own."""
    nodes = {key: arguments(key, config[key]) for key in GROUPS if config[key]}
    own = {key: value for key, value in config.items() if key not in defaults()}
    options = flattened(nodes | method.limits | own)
    return _for_json({k: v for k, v in options.items() if k.partition(".")[2] != "_target_"})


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
    limits = {key: config[key] for key in LIMITS if config[key] is not None}
    for key, limit in limits.items():
        if (key, limit) != ("budget", inf):  # 1e6 is a float to Hydra, and a count to a user.
            whole = isinstance(limit, float) and limit.is_integer()
            limits[key] = check_count(key, int(limit) if whole else limit)
    return Method(filter, ties, limits)


def _dataset(node: Config) -> Dataset:
    is_ours = str(node["_target_"]).startswith("wla.")
    with chdir(get_original_cwd() if is_ours else "."):  # So that dataset.path is as it was typed.
        return Dataset.returned(label("dataset", node), _instantiate("dataset", node))


def _filter(node: Config) -> Component:
    filter, modules = _with_code("filter", node)
    if not isinstance(filter, Filter | Rival):
        raise InputError(
            f"filter={node[NAME]} must subclass wla.filters.RowScore or wla.filters.SplitStatistic"
        )
    return Component(node[NAME], filter, arguments("filter", node), modules)


def _classifier(node: Config) -> Component:
    if node["_target_"] is None:
        if others := [key for key in arguments("classifier", node) if key != "_target_"]:
            raise InputError(f"classifier={node[NAME]} takes no options, and got {others[0]}")
        return Component(node[NAME], None, {})
    estimator, modules = _with_code("classifier", node)
    if not is_classifier(estimator):
        raise InputError(f"{node[NAME]} must give a scikit-learn classifier or pipeline")
    return Component(label("classifier", node), estimator, arguments("classifier", node), modules)


def _with_code(group: str, node: Config) -> tuple[Any, dict[str, str]]:
    """The object, and the checksums of the user's modules that it names or needs."""
    targets = list(_targets(node))
    homes = [getattr(locate(target), "__module__", None) or "" for target in targets]
    known = set(sys.modules)
    built = _instantiate(group, node)
    return built, code.checksums([*targets, *homes, *(set(sys.modules) - known)])


def _instantiate(group: str, node: Config) -> Any:
    given = arguments(group, node)
    names, takes_any = parameters(node["_target_"])
    for key in (k for k in given if k not in names and not (takes_any or k.startswith("_"))):
        if not names:
            raise InputError(f"unknown key '{group}.{key}': {group}={node[NAME]} takes no options")
        raise unknown("key", f"{group}.{key}", (f"{group}.{name}" for name in names))
    try:
        return instantiate(given, _convert_="all")
    except Exception as error:
        cause = error.__cause__ or error
        if isinstance(cause, InputError | MemoryError):
            raise cause from None
        raise InputError(f"cannot build {group}={node[NAME]}: {described(cause)}") from cause


def _targets(node: Any) -> Iterator[str]:
    """The import paths in `node`, such as those of a pipeline and of its steps."""
    if isinstance(node, dict):
        yield from [node["_target_"]] if "_target_" in node else ()
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _targets(child)


def _trees(config: Config) -> Trees:
    folder = config["data_dir"]
    return Trees(
        check_fraction("delta", config["delta"]),
        check_count("seed", config["seed"], 0),
        check_count("splits", config["splits"]),
        None if folder is None else Path(to_absolute_path(str(Path(str(folder)).expanduser()))),
    )


def _settings(configs: list[Config]) -> Config:
    """For the record: each key's value, or its values if it has several."""
    settings = {}
    for key in (key for key in configs[0] if key not in PLACE_KEYS):
        found = [c[key] and c[key][NAME] if key in GROUPS else c.get(key) for c in configs]
        values = list({repr(value): value for value in found}.values())
        settings[key] = values[0] if len(values) == 1 else values
    return _for_json(settings)


def _for_json(values: Config) -> Config:
    return json.loads(json.dumps(values), parse_constant=str)  # JSON has no budget=inf.
