"""All that a multirun asks for: its own sweep, within each experiment that it names or includes."""

import shlex
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from hydra.types import RunMode

from wla.app.arguments import experiment_option, spelled
from wla.app.components import GROUPS
from wla.app.request import PLACE_KEYS, Request
from wla.app.sources import EXPERIMENTS, LIST_KEYS, Config, defaults, plain
from wla.app.sweeps import Composer, Sweep
from wla.errors import InputError, check_flag

SINGLE_KEYS = (*PLACE_KEYS, "trials", "splits")
# What an experiment leaves to the command line, even if it has values of its own.
OPEN_KEYS = (*SINGLE_KEYS, "seed", "budget", "max_fits")

# An experiment, after those that include it. It is composed on top of them.
Chain = tuple[str, ...]


def expand(composer: Composer) -> Request:
    return _Expansion(composer).request


class _Expansion:
    def __init__(self, composer: Composer) -> None:
        self.request, self.composer, self.files = Request(), composer, composer.files
        self.settings = settings = composer.master.hydra
        self.params = self._params(plain(settings))
        self.typed = composer.parse(plain(settings.overrides.task))
        self.decided: set[str] = set()  # The keys that `sweeps:` set.
        self.read = cache(self._read)

        self.chosen = settings.runtime.choices.get("experiment")  # By Hydra, so not a swept one.
        given = self.typed.pop("experiment", None) or self.params.pop("experiment", None)
        lines = given or [f"experiment={self.chosen or 'null'}"]
        self.listed = "experiment" in settings.runtime.choices and not lines[0].startswith("+")
        for line in lines:
            name = line.partition("=")[2]
            self._add(() if line.startswith("~") or name == "null" else (name,), inherited={})
        request = self.request
        request.conditions = list({repr(c.config): c for c in request.conditions}.values())
        request.experiments = list(dict.fromkeys(request.experiments))
        self._check_scope()

    def _add(self, chain: Chain, inherited: dict[str, Config]) -> None:
        """Add the last experiment of `chain`, which is in the files that are not `inherited`."""
        request, override = self.request, self._override(chain)
        files = self.read(*override)
        files = files | {(path := f"experiment/{name}"): self.files.read(path) for name in chain}
        own = {path: content for path, content in files.items() if path not in inherited}
        sweeps: list[tuple[Sweep, Config]] = []
        includes: list[str] = []
        trees = False
        for path, content in own.items():
            name = path
            if path.startswith("experiment/"):
                name = self.files.title(path.removeprefix("experiment/"))
                request.experiments.append(name)
                if chain != (self.chosen,):
                    _check_no_hydra_settings(name, content)
            request.experiments += _list(name, content, EXPERIMENTS)
            sweeps += [
                s for entry in _list(name, content, "sweeps") for s in self._sweeps(name, entry)
            ]
            includes += map(str, _list(name, content, "include"))
            check_flag(f"`trees:` in {name}", content.get("trees") or False)
            trees |= bool(content.get("trees"))
        if not (includes or trees or any("sweeps" in content for content in own.values())):
            sweeps = [({}, {})]

        beside = self.files.experiment_file(chain[-1]) if chain and includes else None
        for name in includes:
            if (
                option := experiment_option(name, beside.parent if beside else Path())
            ) not in chain:
                self._add((*chain, option), inherited | files)
        params = self.params.copy()
        for content in files.values() if chain != (self.chosen,) and chain else ():
            params |= self._params(content.get("hydra", {}))
        for sweep, fixed in sweeps:
            self.decided |= {key.partition(".")[0] for key in (*sweep, *fixed)}
            request.conditions += self.composer.combinations(
                override, params | sweep | self.typed, fixed
            )
        if trees:
            request.trees = self.composer.combinations(override, params | self.typed, {})[0]

    def _override(self, chain: Chain) -> list[str]:
        """What chooses the experiments, less those that only list sweeps and need no composing."""
        names = [name for name in chain if self.files.read(f"experiment/{name}").keys() - LIST_KEYS]
        if not names:
            return ["~experiment"] if self.listed and self.chosen else []
        value = names[0] if len(names) == 1 else f"[{','.join(names)}]"
        return [f"{'' if self.listed else '+'}experiment={value}"]

    def _read(self, *overrides: str) -> dict[str, Config]:
        """The top-level files that Hydra would merge, where a later `sweeps:` would hide others."""
        found = self.composer.loader.compute_defaults_list(
            self.settings.job.config_name,
            [*plain(self.settings.overrides.hydra), *overrides],
            RunMode.MULTIRUN,
        )
        paths = [str(default.config_path) for default in found.defaults if not default.package]
        return {path: self.files.read(path) for path in paths if not path.startswith("hydra/")}

    def _params(self, settings: Config) -> Sweep:
        """Hydra's own way to keep a sweep in a file."""
        params = settings.get("sweeper", {}).get("params") or {}
        return self.composer.parse(spelled(f"{key}={value}") for key, value in params.items())

    def _sweeps(self, name: str, entry: Any) -> Iterator[tuple[Sweep, Config]]:
        """An entry of `sweeps:` is a line, `each` of some lines `with` each of others, or keys."""
        fixed = {}
        if not isinstance(entry, dict):
            lines = [str(entry)]
        elif "each" in entry:
            pairs = product(_list(name, entry, "each"), _list(name, entry, "with") or [""])
            lines = [f"{first} {second}" for first, second in pairs]
        else:
            words = {
                k: v for k, v in entry.items() if "." in k or (k in GROUPS and isinstance(v, str))
            }
            fixed = {key: value for key, value in entry.items() if key not in words}
            lines = [shlex.join(f"{k}={'null' if v is None else v}" for k, v in words.items())]
        for line in lines:
            sweep = self.composer.parse(map(spelled, shlex.split(line)))
            if "experiment" in (*sweep, *fixed):
                raise InputError("`sweeps:` cannot name an experiment; list it under `include:`")
            yield sweep, fixed

    def _check_scope(self) -> None:
        """Refuse a key that would be ignored, or that would change what an experiment is."""
        request = self.request
        source = f"experiment={request.experiments[0]}" if request.experiments else "the config"
        if not request.parts:
            raise InputError(f"{source} lists no sweeps")
        single = (*SINGLE_KEYS, "seed", "delta") if request.trees else SINGLE_KEYS
        decided = self.decided if request.conditions else defaults().keys() - {"delta"}
        for key, values in self.typed.items():
            if key.partition(".")[0] in decided and key not in OPEN_KEYS:
                raise InputError(
                    f"{source} decides {key}; with it you may set {', '.join(OPEN_KEYS)}; "
                    "for other settings, sweep with -m"
                )
            if key in single and len(values) > 1:
                raise InputError(f"{key} takes one value for the whole run, and cannot be swept")


def _list(name: str, content: Config, key: str) -> list[Any]:
    if not isinstance(found := content.get(key, []), list):
        raise InputError(f"in {name}, `{key}:` must be a list")
    return found


def _check_no_hydra_settings(name: str, content: Config) -> None:
    if settings := content.get("hydra", {}).keys() - {"sweeper", "mode"}:
        raise InputError(
            f"{name} sets hydra.{min(settings)}, which has no effect in an experiment that is "
            "swept or included; give it on the command line"
        )
