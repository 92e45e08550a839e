"""From a sweep to the configuration of each of its conditions.

Hydra composes the files once for each combination of config groups, and the other values only
override the result.
"""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.override_parser.types import Override, OverrideType
from omegaconf import OmegaConf

from wla.app import components
from wla.app.command import Command
from wla.app.components import GROUPS, NAME, Takes
from wla.app.overrides import MOST_CONDITIONS, Sweep, unknown
from wla.app.session import plain_errors
from wla.app.sources import FILE_KEYS, Config, Sources, defaults, plain
from wla.errors import InputError


def combinations(command: Command, experiments: Sequence[str], sweep: Sweep) -> list[Config]:
    """Every combination. An option such as `filter.partitions` goes to whatever takes it."""
    sweep = {key: values for key, values in sweep.items() if key != "experiment"}
    if prod(map(len, sweep.values())) > MOST_CONDITIONS:
        raise InputError(f"a sweep may have at most {MOST_CONDITIONS:,} combinations")
    choosing = [key for key in sweep if key in GROUPS or command.sources.chooses(sweep[key][0])]
    bases = {
        tuple(map(id, given)): _Base.of(command, experiments, given)
        for given in product(*(sweep[key] for key in choosing))
    }
    options = [key for key in sweep if key.partition(".")[0] in GROUPS and key not in choosing]
    takers = {key: _takers(key, list(bases.values())) for key in options}
    configs = []
    for values in product(*sweep.values()):
        given = dict(zip(sweep, values, strict=True))
        base = bases[tuple(id(given.pop(key)) for key in choosing)]
        taken = [given[key] for key in given if key not in takers or base in takers[key]]
        configs.append(base.overridden(taken))
        _check_keys(configs[-1], command)
    return configs


@dataclass(frozen=True, eq=False)
class _Base:
    """A configuration whose files are chosen, and whose values are yet to be overridden."""

    config: Config
    # What the name of each component stands for.
    originals: dict[str, Config]

    @classmethod
    def of(cls, command: Command, experiments: Sequence[str], given: Sequence[Override]) -> "_Base":
        sources = command.sources
        composed = sources.compose(command.choices(experiments, given))
        if missing := [group for group, option in composed.choices.items() if option == "???"]:
            options = ", ".join(sources.options(missing[0].partition("@")[0]))
            raise InputError(f"{command.name} needs {missing[0]}=; choose from {options}")
        command.note_choices(composed.choices)
        own = {key: v for key, v in composed.config.items() if key not in (*FILE_KEYS, "hydra")}
        config, originals = defaults() | own, {}
        typed = {override.key_or_group: override for override in given if not override.package}
        for key, group in GROUPS.items():
            choice = composed.choices.get(key) or composed.choices.get(f"{group}@{key}")
            if key in typed and not _stands(sources, typed[key], config[key], choice):
                whole = typed[key]
                config[key], choice = defaults()[key] if whole.is_delete() else whole.value(), None
            if config[key] is not None or key != "predictions":
                config[key], originals[key] = components.named(sources, key, config[key], choice)
        return cls(config, originals)

    def overridden(self, given: list[Override]) -> Config:
        config = copy.deepcopy(self.config)
        for override in given:
            config = _applied(override, config)
        paths = [override.key_or_group.split(".") for override in given]
        for key, original in self.originals.items():
            order = [path[1] for path in paths if path[0] == key]
            config[key] = components.with_changes(key, config[key], original, order)
        return config


def _stands(sources: Sources, override: Override, node: Any, choice: Any) -> bool:
    """Whether Hydra's composition gave the component that was asked for.

    It does not if the primary config has no defaults list, or if a file names another component.
    """
    if override.is_delete() or choice is None or override.value() != choice:
        return False
    target = sources.option(GROUPS[override.key_or_group], choice).get("_target_")
    return isinstance(node, dict) and node.get("_target_") == target


def _applied(override: Override, config: Config) -> Config:
    """Our keys and the components' options need no `+`, whether or not a file lists them."""
    *parents, last = override.key_or_group.split(".")
    if not (override.is_delete() or override.package) and parents in ([], *([g] for g in GROUPS)):
        if not isinstance(override.value(), dict):  # Nearly always, and far quicker than Hydra.
            (config[parents[0]] if parents else config)[last] = override.value()
            return config
        override = replace(override, type=OverrideType.FORCE_ADD)
    with plain_errors():
        node = OmegaConf.create(config, flags={"struct": True})
        ConfigLoaderImpl._apply_overrides_to_config([override], node)
    return defaults() | plain(node)


def _takers(key: str, bases: list[_Base]) -> set[_Base]:
    """Those that take option `key`. A component's **kwargs get only what no other one takes."""
    group, option = key.split(".")[:2]
    nodes = [base.config[group] for base in bases]
    ways = [components.takes(group, node, option) for node in nodes]
    if (best := max(ways)) > Takes.NOT:
        return {base for base, way in zip(bases, ways, strict=True) if way == best}
    if offered := [f"{group}.{name}" for n in nodes for name in components.offers(group, n)[0]]:
        raise unknown("key", key, dict.fromkeys(offered))
    names = ",".join(dict.fromkeys(str(node[NAME]) if node else "null" for node in nodes))
    raise InputError(f"unknown key {key!r}: {group}={names} takes no options")


def _check_keys(config: Config, command: Command) -> None:
    """Hydra lets `+detla=0.1` pass. A key of the user's own serves only in interpolations."""
    for key in (key for key in config if key not in defaults()):
        text = repr(config) + repr(plain(command.config.hydra))
        if not re.search(rf"\$\{{(oc\.select:)?\s*\.*{re.escape(str(key))}\b", text):
            raise unknown("key", key, [*defaults(), "experiment"])
