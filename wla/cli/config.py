"""From overrides to jobs: the full configuration of each cell of a run.

Hydra takes a tenth of a second to compose a configuration, and an experiment has hundreds of
cells. So one composition loads every option that is chosen, and jobs are put together from those.
"""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from wla.cli.experiments import bundled
from wla.cli.overrides import Overrides, unknown
from wla.errors import InputError

# The keys that choose an option, and the folder of conf/ in which each finds it.
GROUPS = {
    "dataset": "dataset",
    "filter": "filter",
    "classifier": "classifier",
    "predictions": "classifier",
}

Config = dict[str, Any]


@dataclass(frozen=True)
class Choice:
    """An option of a group, or a class named by its import path."""

    name: str
    config: Config
    # The part of `config` that differs from the option's own file.
    changed: Config


@contextmanager
def session() -> Iterator[None]:
    """Hydra on our configs, and the current folder on the path, for the user's own modules."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    with hydra.initialize_config_dir(str(bundled("conf")), version_base="1.3"):
        yield


def options(group: str) -> list[str]:
    return GlobalHydra.instance().config_loader().get_group_options(GROUPS[group])


def locate(target: str) -> Any:
    """What an import path names. Hydra's own look-up would log a second line when it fails."""
    module, _, name = target.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except Exception as error:
        raise InputError(f"cannot import {target}: {type(error).__name__}: {error}") from None


class Composer:
    """The defaults, and the options that some sweeps choose."""

    def __init__(self, sweeps: list[Overrides]) -> None:
        chosen = list(dict.fromkeys(_chosen(sweeps)))
        loads = [f"+{GROUPS[g]}@chosen.c{i}={name}" for i, (g, name) in enumerate(chosen)]
        config = hydra.compose("config", loads, return_hydra_config=True)
        defaults = config.hydra.runtime.choices
        plain: Any = OmegaConf.to_container(config)
        loaded = plain.pop("chosen", {})
        del plain["hydra"]
        self._options = {pair: loaded[f"c{i}"] for i, pair in enumerate(chosen)}
        for group in GROUPS:
            if group in defaults:
                self._options[group, defaults[group]] = plain[group]
                plain[group] = defaults[group]
        self.defaults: Config = plain

    def check_keys(self, sweep: Overrides) -> None:
        for key in sweep:
            if (key.partition(".")[0] not in GROUPS) and key not in self.defaults:
                raise unknown("key", key, self.defaults)

    def jobs(self, sweep: Overrides) -> list[Config]:
        """Every combination. An option such as `filter.partitions` goes to whatever takes it."""
        self.check_keys(sweep)
        jobs = []
        offered: dict[str, None] = {}
        for values in product(*sweep.values()):
            given = dict(zip(sweep, values, strict=True))
            job = self.defaults | {key: value for key, value in given.items() if "." not in key}
            for group in GROUPS:
                if job[group] is not None:
                    job[group], keys = self._choose(group, job[group], given)
                    offered |= dict.fromkeys(keys)
            jobs.append(_resolved(job))
        for key in sweep:
            if "." in key and key not in offered:
                group = key.partition(".")[0]
                siblings = [other for other in offered if other.startswith(f"{group}.")]
                if siblings:
                    raise unknown("key", key, siblings)
                names = ",".join(map(str, sweep.get(group, [self.defaults[group] or "null"])))
                raise InputError(f"unknown key {key!r}: {group}={names} takes no options")
        return jobs

    def _choose(self, group: str, name: str, given: Config) -> tuple[Choice, list[str]]:
        """The option with the overrides that it takes, and the keys of all that it would take."""
        own = self._options.get((group, name), {"_target_": name})
        changed = {
            key.removeprefix(f"{group}."): value
            for key, value in given.items()
            if key.startswith(f"{group}.")
        }
        takes = [key for key in own if key != "_target_"]
        if changed and own["_target_"]:
            takes += _parameters(own["_target_"])
        changed = {
            key: value
            for key, value in changed.items()
            if key in takes and (key not in own or repr(own[key]) != repr(value))
        }
        return Choice(name, own | changed, changed), [f"{group}.{key}" for key in takes]


def _chosen(sweeps: list[Overrides]) -> Iterator[tuple[str, str]]:
    """The options named in `sweeps`. A dotted name is an import path, and needs no file."""
    for group in GROUPS:
        known = options(group)
        for name in (name for sweep in sweeps for name in sweep.get(group, ())):
            if name in known:
                yield group, name
            elif not (
                (isinstance(name, str) and "." in name) or (group, name) == ("predictions", None)
            ):
                raise unknown(group, name, known)


@cache
def _parameters(target: str) -> list[str]:
    located = locate(target)
    try:
        return list(inspect.signature(located).parameters)
    except (TypeError, ValueError):  # Building it will say what is wrong with it.
        return []


def _resolved(job: Config) -> Config:
    """With interpolations such as `${t}` and `${oc.env:HOME}` filled in."""
    if "${" not in repr(job):
        return job
    choices = {key: value for key, value in job.items() if isinstance(value, Choice)}
    nested = job | {key: {"name": c.name} | c.config for key, c in choices.items()}
    try:
        plain: Any = OmegaConf.to_container(OmegaConf.create(nested), resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"cannot resolve {error.full_key}: {str(error).splitlines()[0]}") from None
    for key, choice in choices.items():
        config, changed = ({k: plain[key][k] for k in d} for d in (choice.config, choice.changed))
        plain[key] = Choice(choice.name, config, changed)
    return plain
