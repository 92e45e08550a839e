"""A command's arguments, and the settings of Hydra's own that follow from them."""

import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from hydra._internal.config_loader_impl import get_overrides_dirname
from hydra._internal.hydra import Hydra
from hydra.conf import HydraConf
from hydra.core.override_parser.types import Override, OverrideType
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf

from wla.app import overrides
from wla.app.components import GROUPS, NAME
from wla.app.overrides import Sweep, assign, spelled
from wla.app.session import plain_errors
from wla.app.sources import Config, Sources, plain, search_path
from wla.errors import InputError, check_count

BASIC = "hydra._internal.core_plugins.basic_"
# Each extra of wla that brings launchers, and one of them.
EXTRAS = {"joblib": "joblib", "submitit": "submitit_local"}
FOLDER_KEYS = ("hydra.run.dir", "hydra.sweep.dir")


def application(flags: Namespace) -> tuple[Hydra, Sources]:
    """Hydra on the search path that `flags` give."""
    searchpath = [
        text for text in flags.overrides if text.lstrip("+").startswith("hydra.searchpath")
    ]
    with plain_errors():
        hydra = Hydra.create_main_hydra2("wla", search_path(flags.config_path, flags.config_dir))
    loader: Any = hydra.config_loader
    return hydra, Sources(loader, flags.config_name or "config", searchpath)


class Command:
    """What was typed, read against the config files that it selects."""

    def __init__(self, flags: Namespace) -> None:
        self.flags = flags
        self.name: str = flags.config_name or "config"
        self.hydra, self.sources = application(flags)
        everything = self.parse(flags.overrides)
        # What was typed: for Hydra itself, and for the study.
        self.for_hydra = {key: v for key, v in everything.items() if v[0].is_hydra_override()}
        self.typed = {key: v for key, v in everything.items() if key not in self.for_hydra}
        for key, values in self.for_hydra.items():
            if len(values) > 1:
                raise InputError(f"{key} takes one value for the whole run, and cannot be swept")

        # As in Hydra, only an experiment that is not swept can change Hydra's settings.
        experiments = self.experiments(self.typed)
        self.experiment = experiments[0] if len(experiments) == 1 else ()
        first = (values[0] for values in self.typed.values())
        chosen = [*self.choices(self.experiment, first), *(v[0] for v in self.for_hydra.values())]
        self.lines = list(map(spelled, chosen))
        # Every setting of Hydra's, beside the settings of the condition that was loaded last.
        self.config = self._compose()
        self._loaded: Config = {}
        OmegaConf.register_new_resolver("hydra", self._setting, replace=True)
        self.multirun = flags.multirun or self.config.hydra.mode == RunMode.MULTIRUN
        self._check()

    def parse(self, arguments: Iterable[str]) -> Sweep:
        return overrides.parse(arguments, self.sources.options)

    def experiments(self, sweep: Sweep) -> list[tuple[str, ...]]:
        """Each experiment that `sweep` names, as a tuple that will grow by those it includes."""
        chosen = self.sources.compose().choices.get("experiment")
        names = [None if o.is_delete() else o.value() for o in sweep.get("experiment", ())]
        return [() if n is None else (self.sources.experiment(n),) for n in names or [chosen]]

    def choices(self, experiments: Sequence[str], given: Iterable[Override]) -> list[Override]:
        """The overrides that choose config files. Our own groups need no `+`, and forgive one."""
        chosen = []
        experiments = [name for name in experiments if self.sources.mere_list(name) is None]
        listed = "experiment" in self.sources.compose().choices
        if experiments:
            names = experiments[0] if len(experiments) == 1 else experiments
            kind = OverrideType.CHANGE if listed else OverrideType.ADD
            chosen.append(assign("experiment", names, kind))
        elif listed:
            chosen.append(assign("experiment", None, OverrideType.DEL))
        groups = self.sources.compose(chosen).choices
        for override in given:
            key, value = override.key_or_group, override.value()
            if key == "experiment" or isinstance(value, dict):
                continue
            if key not in GROUPS or override.package:
                chosen += [override] if self.sources.chooses(override) else []
            elif key in groups and override.is_delete():
                chosen.append(override)
            elif key in groups:
                self.sources.option(key, value)
                chosen.append(replace(override, type=OverrideType.CHANGE))
        return chosen

    @property
    def launcher(self) -> str | None:
        """The name of the launcher, unless the study runs in this process."""
        if self.config.hydra.launcher._target_.startswith(BASIC):
            return None
        return str(self.config.hydra.runtime.choices["hydra/launcher"])

    def load(self, config: Config) -> DictConfig:
        """Put a condition beside Hydra's settings, where each can refer to the other."""
        with plain_errors():
            for key in self.config.keys() - config.keys() - {"hydra"}:
                del self.config[key]
            for key, value in config.items():
                if repr(value) != repr(self._loaded.get(key, ...)):
                    self.config[key] = value
                    if key in GROUPS:
                        self.config.hydra.runtime.choices[key] = value and value[NAME]
        self._loaded = config
        return self.config

    def note_choices(self, choices: Config) -> None:
        """A user's own config group has no one choice to refer to, if conditions differ in it."""
        known = self.config.hydra.runtime.choices
        for group in choices.keys() - GROUPS - {"experiment"}:
            if OmegaConf.is_missing(known, group) or known.get(group) != choices[group]:
                known[group] = MISSING

    def resolved(self, config: Config) -> Config:
        """With interpolations such as `${w}` filled in."""
        if "${" not in repr(config) and "???" not in repr(config):
            return config
        keys = [key for key in GROUPS if config[key]]
        # `${filter.name}` is the name of the filter, unless that has an option `name`.
        whole = self.load(config | {key: {"name": config[key][NAME]} | config[key] for key in keys})
        with plain_errors():
            values = {key: whole[key] for key in config}  # In place, so that ${now:} stays put.
            values |= {
                k: plain(v, resolve=True) for k, v in values.items() if OmegaConf.is_config(v)
            }
        return values | {key: {k: values[key][k] for k in config[key]} for key in keys}

    def folders(self, configs: list[Config]) -> set[str]:
        """The run's folder, as the `resolved` configurations of its conditions have it."""
        outputs = {str(config["output"]) for config in configs if config["output"] is not None}
        typed = [key for key in FOLDER_KEYS if key in self.for_hydra]
        if outputs and not typed:
            return outputs
        key = typed[0] if len(typed) == 1 else FOLDER_KEYS[self.multirun]
        templates = repr([plain(self.config.hydra[mode])["dir"] for mode in ("run", "sweep")])
        if not re.search(r"\$\{(?!now:|hydra\.run\.dir)", templates):
            configs = configs[:1]  # It does not depend on the condition.
        with plain_errors():
            folders = {OmegaConf.select(self.load(c), key, throw_on_missing=True) for c in configs}
        if "output" in self.typed and outputs - folders:
            raise InputError(f"give output= or {key}=, not both: each names the run's folder")
        return folders

    def _setting(self, key: str) -> Any:
        """For `${hydra:KEY}`. Hydra's own resolver gives None for what it does not know."""
        if (value := OmegaConf.select(self.config.hydra, key, default=MISSING)) == MISSING:
            raise ValueError(f"hydra.{key} has no single value in this study")
        return value

    def _compose(self) -> DictConfig:
        for override in self.for_hydra.get("hydra/launcher", ()):
            extra = str(override.value()).partition("_")[0]
            if extra in EXTRAS and EXTRAS[extra] not in self.sources.options("hydra/launcher"):
                raise InputError(f"{override.input_line} needs wla's extra `{extra}`; install it")
        with plain_errors():
            config = self.hydra.compose_config(self.name, self.lines, RunMode.MULTIRUN)
            typed = [values[0] for values in self.typed.values()]
            config.hydra.overrides.task = [override.input_line for override in typed]
            style = config.hydra.job.config.override_dirname
            config.hydra.job.override_dirname = get_overrides_dirname(typed, **style)
        OmegaConf.set_struct(config, False)
        for name in self.experiment:
            config.hydra.runtime.choices.experiment = self.sources.title(name)
        return config

    @plain_errors()
    def _check(self) -> None:
        """Refuse what would be ignored."""
        for values in self.typed.values():
            if len(values) > 1 and not self.multirun:
                raise InputError(
                    f"{values[0].input_line} lists several values; add -m to sweep over them"
                )
        known = [field.name for field in fields(HydraConf) if field.name != "defaults"]
        for key in self.config.hydra.keys() - {*known, "env"}:
            raise overrides.unknown("key", f"hydra.{key}", (f"hydra.{name}" for name in known))
        if not self.config.hydra.sweeper._target_.startswith(BASIC):
            raise InputError("hydra/sweeper must be basic: a study runs every combination")
        if (size := self.config.hydra.sweeper.max_batch_size) not in (None, -1):
            check_count("hydra.sweeper.max_batch_size", size)
        for key in ("hydra.sweep.subdir", "hydra.sweeper.max_batch_size"):
            if not self.launcher and key in self.for_hydra:
                raise InputError(f"{key} needs hydra/launcher=: without one, a sweep is one job")
