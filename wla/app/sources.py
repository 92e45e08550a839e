"""Where config files are found, and Hydra's composition of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository, IConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.config_store import ConfigNode, ConfigStore
from hydra.core.default_element import InputDefault
from hydra.core.override_parser.types import Override, OverrideType
from hydra.plugins.config_source import ConfigResult
from omegaconf import DictConfig, OmegaConf

from wla.app.overrides import assign, spelled, unknown
from wla.app.session import allow_imports, one_line, plain_errors
from wla.errors import InputError

Config = dict[str, Any]

# What a file says about the conditions to run, as opposed to the settings of each.
EXPERIMENTS = "_experiments_"
FILE_KEYS = ("sweeps", "include", "trees", EXPERIMENTS)


def bundled(name: str) -> Path:
    """`conf` or `experiments`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


@cache
def defaults() -> Config:
    """The value of every key that a configuration leaves out."""
    config = plain(OmegaConf.load(bundled("conf") / "config.yaml"))
    groups = [entry for entry in config.pop("defaults") if isinstance(entry, dict)]
    return {key: name for entry in groups for key, name in entry.items()} | config


def search_path(config_path: str | None, config_dir: str | None) -> ConfigSearchPath:
    """Hydra's, with our configs ahead of its own, since some of them replace its defaults."""
    path = create_config_search_path(None)
    path.prepend("wla", str(bundled("conf")))
    if config_path is not None:
        path.prepend("main", _folder("--config-path", config_path))
    if config_dir is not None:
        path.prepend("command-line", _folder("--config-dir", config_dir), SearchPathQuery("schema"))
    return path


@dataclass(frozen=True)
class Composed:
    config: Config
    # The option that each config group has.
    choices: dict[str, Any]
    # What each file holds, by its path without .yaml, in the order in which they were merged.
    files: dict[str, Config]


class Sources:
    """Composes the study's own part of a configuration, which takes a tenth as long as it all."""

    def __init__(self, loader: ConfigLoaderImpl, name: str, searchpath: list[str]) -> None:
        self._loader, self._name = loader, name
        self._composed: dict[tuple[str | None, ...], Composed] = {}
        self._own_experiments: dict[str, Path] = {}
        ConfigStore.instance().repo.setdefault("experiment", {}).update(_our_experiments())
        with plain_errors():
            _, found = loader._parse_overrides_and_create_caching_repo(name, searchpath)
        self._files = _WithoutHydra(found.delegate)
        for source in self._files.get_sources():
            if source.scheme() == "file" and source.provider != "wla":
                allow_imports(source.path)

    def chooses(self, override: Override) -> bool:
        """Whether it chooses a file. A folder named like a key of ours is no config group."""
        key = override.key_or_group
        ours = key in defaults() and not override.package
        return not (ours or isinstance(override.value(), dict)) and self._files.group_exists(key)

    def options(self, group: str) -> list[str]:
        return self._files.get_group_options("classifier" if group == "predictions" else group)

    def compose(self, choices: Sequence[Override] = (), *, alone: bool = False) -> Composed:
        """The primary config with `choices` made, or those `alone`. Do not change the result."""
        name = None if alone else self._name
        key = (name, *map(spelled, choices))
        if key not in self._composed:
            with plain_errors():
                found = create_defaults_list(self._files, name, list(choices), False, True)
                loaded = (self._loader._load_single_config(d, self._files) for d in found.defaults)
                config = OmegaConf.merge({}, *(file.config for file in loaded))
            files = {str(default.config_path): default.package for default in found.defaults}
            for path, package in files.items():
                if path.startswith("experiment/") and package:
                    raise InputError(f"{path}.yaml must start with `# @package _global_`")
            self._composed[key] = Composed(
                plain(config),
                found.overrides.known_choices,
                {path: self._files.content(path)[0] for path, at in files.items() if not at},
            )
        return self._composed[key]

    def option(self, group: str, name: Any) -> Config:
        """The content of an option of `group`. An import path needs no file."""
        if not (isinstance(name, str) and self._files.config_exists(f"{group}/{name}")):
            if not (isinstance(name, str) and "." in name):
                raise unknown(group, name, self.options(group))
            ConfigStore.instance().store(name, {"_target_": name}, group)
        return self.compose([assign(group, name, OverrideType.ADD)], alone=True).config.get(
            group, {}
        )

    def experiment(self, name: Any, beside: str | None = None) -> str:
        """The option for an experiment's name, or for a path, relative to experiment `beside`."""
        if not str(name).endswith((".yaml", ".yml")):
            if not self._files.config_exists(f"experiment/{name}"):
                raise unknown("experiment", name, self.options("experiment"))
            return str(name)
        folder = self._own_experiments.get(beside or "", Path("any")).parent
        path = (folder / Path(name).expanduser()).resolve()
        option = path.name.replace(".", "_")
        if self._own_experiments.setdefault(option, path) != path:
            raise InputError(f"two experiments are both called {path.name}; rename one")
        try:
            ConfigStore.instance().repo["experiment"][f"{option}.yaml"] = _experiment(option, path)
        except Exception as error:
            raise InputError(f"cannot read experiment {name}: {one_line(error)}") from None
        return option

    def mere_list(self, experiment: str) -> Config | None:
        """The content of an experiment that only lists what to run, and so needs no composing."""
        with plain_errors():
            content, has_defaults = self._files.content(f"experiment/{experiment}")
        return None if has_defaults or content.keys() - FILE_KEYS else content

    def title(self, experiment: str) -> str:
        """What results call an experiment."""
        own = self._own_experiments.get(experiment)
        return own.name if own else experiment


def plain(config: Any, *, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)


class _WithoutHydra(CachingConfigRepository):
    """The config files, each read once, less their mentions of Hydra's own config groups."""

    def __init__(self, delegate: IConfigRepository) -> None:
        super().__init__(delegate)
        self._contents: dict[str, tuple[Config, bool]] = {}

    def load_config(self, config_path: str) -> ConfigResult | None:
        if f"config_path={config_path}" not in self.cache:
            self._check_not_hidden(config_path)
        if (loaded := super().load_config(config_path)) is None:
            return None
        kept = [entry for entry in loaded.defaults_list or () if not _is_hydras(entry)]
        return replace(loaded, defaults_list=kept)

    def content(self, config_path: str) -> tuple[Config, bool]:
        """What a file holds, and whether it has a defaults list too."""
        if config_path not in self._contents:
            self.load_config(config_path)
            loaded: Any = super().load_config(config_path)
            self._contents[config_path] = plain(loaded.config), bool(loaded.defaults_list)
        return self._contents[config_path]

    def _check_not_hidden(self, config_path: str) -> None:
        """Hydra takes the first file of a name, and says nothing of the others."""
        holders = [source for source in self.get_sources() if source.is_config(config_path)]
        if len({Path(source.path).resolve() for source in holders}) < 2:
            return
        if holders[0].provider == "wla" or holders[-1].provider == "schema":
            theirs = next(source for source in holders if source.provider not in ("wla", "schema"))
            hint = ", or give its folder as --config-path" if holders[0].provider == "wla" else ""
            raise InputError(
                f"{config_path}.yaml in {theirs.path} has the name of one of wla's own configs; "
                f"rename it{hint}"
            )


def _is_hydras(entry: InputDefault) -> bool:
    path = getattr(entry, "group", None) or getattr(entry, "path", "")
    return path.lstrip("/").startswith("hydra/")


@cache
def _our_experiments() -> dict[str, ConfigNode]:
    return {p.name: _experiment(p.stem, p) for p in bundled("experiments").glob("*.yaml")}


def _experiment(name: str, path: Path) -> ConfigNode:
    """An option of the group `experiment`, for a file that lies outside any config folder."""
    with path.open("rb") as file:
        content = OmegaConf.load(file)
    if not content or not isinstance(content, DictConfig):
        raise ValueError("it must hold keys, such as `sweeps:`")
    return ConfigNode(f"{name}.yaml", content, "experiment", package="_global_", provider="wla")


def _folder(flag: str, text: str) -> str:
    if text.startswith("pkg://"):
        return text
    folder = Path(text.removeprefix("file://")).expanduser()
    if not folder.is_dir():
        raise InputError(f"{flag} must be a folder, not {text}")
    return f"file://{folder.resolve()}"
