"""All that a command runs: its own sweep, within each experiment that it names or includes."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from wla.app.command import Command
from wla.app.overrides import Sweep, assign, unknown
from wla.app.session import plain_errors
from wla.app.sources import EXPERIMENTS, FILE_KEYS, Config, defaults, plain
from wla.app.sweeps import combinations
from wla.errors import InputError, check_flag

# These say where and how a study runs. They change no number, so no manifest records them.
PLACE_KEYS = ("output", "workers", "scheduler", "jobs", "data_dir")
SINGLE_KEYS = (*PLACE_KEYS, "trials", "splits")
# What an experiment leaves to the command line, even if it has values of its own.
OPEN_KEYS = (*SINGLE_KEYS, "seed", "budget", "max_fits")

# An experiment, after those that include it. It is composed on top of them.
Chain = tuple[str, ...]


@dataclass
class Expansion:
    """A command, written out in full."""

    conditions: list[Config] = field(default_factory=list)
    # The settings of the tree experiment, if it runs.
    trees: Config | None = None
    experiments: list[str] = field(default_factory=list)
    # The keys that `sweeps:` set.
    decided: set[str] = field(default_factory=set)

    @property
    def configs(self) -> list[Config]:
        return [*([self.trees] if self.trees else []), *self.conditions]

    def resolved(self, command: Command) -> "Expansion":
        conditions = [*map(command.resolved, self.conditions)]
        return replace(
            self, conditions=conditions, trees=self.trees and command.resolved(self.trees)
        )

    def saved(self) -> Config:
        """One configuration that runs all this again, and needs no other config file."""
        configs = self.configs
        keys = dict.fromkeys(key for config in configs for key in config)
        varied = [key for key in keys if len({repr(config.get(key)) for config in configs}) > 1]
        sweeps = [{key: c[key] for key in varied if key in c} for c in self.conditions]
        listed = {
            "sweeps": len(configs) > 1 and sweeps,
            "trees": bool(self.trees),
            EXPERIMENTS: self.experiments,
        }
        return configs[0] | {key: value for key, value in listed.items() if value}


@plain_errors()
def expand(command: Command) -> Expansion:
    found = Expansion()
    for chain in command.experiments(_params(command, command.experiment) | command.typed):
        _add(found, command, chain, inherited={})
    found.conditions = list({repr(config): config for config in found.conditions}.values())
    found.experiments = list(dict.fromkeys(found.experiments))
    source = f"experiment={found.experiments[0]}" if found.experiments else command.name
    if not found.configs:
        raise InputError(f"{source} lists no sweeps")
    _check_scope(command.typed, found, source)
    command.multirun |= len(found.configs) > 1 or command.launcher is not None
    return found


def _add(found: Expansion, command: Command, chain: Chain, inherited: dict[str, Config]) -> None:
    """Add the last experiment of `chain`, which is in the files that are not `inherited`."""
    files = command.sources.compose(command.choices(chain, ())).files
    if chain and (listed := command.sources.mere_list(chain[-1])) is not None:
        files = files | {f"experiment/{chain[-1]}": listed}
    own = {path: content for path, content in files.items() if path not in inherited}
    sweeps: list[Sweep] = []
    includes: list[str] = []
    trees = None
    for path, content in own.items():
        name = command.sources.title(path.removeprefix("experiment/"))
        if path.startswith("experiment/"):
            found.experiments.append(name)
            if chain != command.experiment:
                _check_no_hydra_settings(name, content)
        if "sweep" in content:
            raise unknown(f"key in {name}:", "sweep", FILE_KEYS[:-1])
        try:
            found.experiments += _list(content, EXPERIMENTS)
            sweeps += [s for entry in _list(content, "sweeps") for s in _sweeps(command, entry)]
            includes += _list(content, "include")
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"in {name}, `sweeps:` must list lines such as `filter=loo,double w=5,10`, "
                "and `include:` must list experiments"
            ) from None
        check_flag(f"`trees:` in {name}", content.get("trees") or False)
        trees = trees or content.get("trees")
    if not (includes or trees or any("sweeps" in content for content in own.values())):
        sweeps = [{}]

    for name in includes:
        if (included := command.sources.experiment(name, *chain[-1:])) not in chain:
            _add(found, command, (*chain, included), inherited | files)
    params = _params(command, chain)
    for sweep in sweeps:
        found.decided |= {key.partition(".")[0] for key in sweep}
        found.conditions += combinations(command, chain, params | sweep | command.typed)
    if trees:
        found.trees = combinations(command, chain, params | command.typed)[0]


def _params(command: Command, chain: Chain) -> Sweep:
    """Hydra's own way to keep a sweep in a file: `hydra.sweeper.params`."""
    params = command.config.hydra.sweeper.params
    params = plain(params) if params else {}
    if chain != command.experiment:
        config = command.sources.compose(command.choices(chain, ())).config
        params |= config.get("hydra", {}).get("sweeper", {}).get("params") or {}
    return _for_study(command.parse(f"{key}={value}" for key, value in params.items()))


def _sweeps(command: Command, entry: Any) -> Iterator[Sweep]:
    """An entry of `sweeps:` is a line, `each` of some lines `with` each of others, or keys."""
    if isinstance(entry, str):
        sweeps = [command.parse(shlex.split(entry))]
    elif "each" in entry:
        pairs = product(_list(entry, "each"), entry["with"])
        sweeps = [command.parse(shlex.split(" ".join(pair))) for pair in pairs]
    else:
        sweeps = [{key: [assign(key, value)] for key, value in entry.items()}]
    if any("experiment" in sweep for sweep in sweeps):
        raise InputError("`sweeps:` cannot name an experiment; list it under `include:`")
    return map(_for_study, sweeps)


def _for_study(sweep: Sweep) -> Sweep:
    for key, values in sweep.items():
        if values[0].is_hydra_override():
            raise InputError(f"{key} takes one value for the whole run, and cannot be swept")
    return sweep


def _list(content: Config, key: str) -> list[Any]:
    if not isinstance(found := content.get(key, []), list):
        raise TypeError(key)
    return found


def _check_no_hydra_settings(name: str, content: Config) -> None:
    if settings := content.get("hydra", {}).keys() - {"sweeper", "mode"}:
        raise InputError(
            f"{name} sets hydra.{min(settings)}, which has no effect in an experiment that is "
            "swept or included; give it on the command line"
        )


def _check_scope(typed: Sweep, found: Expansion, source: str) -> None:
    """Refuse a key that would be ignored, or that would change what an experiment is."""
    single = (*SINGLE_KEYS, "seed", "delta") if found.trees else SINGLE_KEYS
    decided = found.decided if found.conditions else defaults().keys() - {"delta"}
    for key, values in typed.items():
        if key.partition(".")[0] in decided and key not in OPEN_KEYS:
            raise InputError(
                f"{source} decides {key}; with it you may set {', '.join(OPEN_KEYS)}; "
                "for other settings, sweep with -m"
            )
        if key in single and len(values) > 1:
            raise InputError(f"{key} takes one value for the whole run, and cannot be swept")
