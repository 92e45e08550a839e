"""Using Hydra without a trace: its global state is put back, and its errors become one line."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from omegaconf.basecontainer import BaseContainer
from omegaconf.errors import OmegaConfBaseException

from wla.errors import InputError


@contextmanager
def session() -> Iterator[None]:
    """A Hydra of our own, even inside a notebook or another Hydra application."""
    with _own_hydra(), _own_logging(), _own_imports(), warnings.catch_warnings():
        # Hydra would warn of these, and carry on.
        warnings.filterwarnings("error", "provider=.* is not available|Callback .* raised")
        yield


def allow_imports(folder: str | Path) -> None:
    """Let configs name the modules in `folder`, until the session ends."""
    if (absolute := str(Path(folder).resolve())) not in sys.path:
        sys.path.append(absolute)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Around calls of Hydra, which answers a bad config with exceptions of many kinds."""
    try:
        yield
    except (InputError, MemoryError, BrokenPipeError):
        raise
    except Exception as error:
        raise InputError(one_line(error)) from None


def one_line(error: BaseException) -> str:
    if isinstance(error, OmegaConfBaseException):
        return (
            f"cannot resolve {error.full_key or 'the configuration'}: {str(error).splitlines()[0]}"
        )
    text = " ".join(str(error).partition("Config search path:")[0].split())
    if isinstance(error.__cause__, OmegaConfBaseException):
        return f"{text} ({str(error.__cause__).splitlines()[0]})".strip()
    return f"{type(error).__name__}: {text}" if isinstance(error, LookupError) else text


class _Store(ConfigStore):
    """Hydra copies its store for each composition, which is slow and hides later additions."""

    def __deepcopy__(self, memo: Any) -> "_Store":
        return self


@contextmanager
def _own_hydra() -> Iterator[None]:
    Plugins.instance()  # Plugins add their configs to the store when they are first found.
    instances, resolvers = Singleton._instances, BaseContainer._resolvers
    store = object.__new__(_Store)
    store.repo = _branches(ConfigStore.instance().repo)
    fresh = (GlobalHydra, HydraConfig, JobRuntime, version.VersionBase)
    kept: Any = {kind: instance for kind, instance in instances.items() if kind not in fresh}
    Singleton._instances, BaseContainer._resolvers = kept | {ConfigStore: store}, dict(resolvers)
    try:
        version.setbase("1.3")
        yield
    finally:
        Singleton._instances, BaseContainer._resolvers = instances, resolvers


def _branches(tree: Any) -> Any:
    """A copy of nested dictionaries that shares their leaves."""
    return {key: _branches(tree[key]) for key in tree} if isinstance(tree, dict) else tree


@contextmanager
def _own_logging() -> Iterator[None]:
    root = logging.getLogger()
    level, handlers = root.level, root.handlers.copy()
    try:
        yield
    finally:
        for handler in set(root.handlers) - set(handlers):
            handler.close()
        root.setLevel(level)
        root.handlers[:] = handlers


@contextmanager
def _own_imports() -> Iterator[None]:
    """The user's modules are forgotten afterwards, so that the next study sees edits to them."""
    path, known = sys.path.copy(), set(sys.modules)
    allow_imports(Path.cwd())
    try:
        yield
    finally:
        folders = {Path.cwd(), *map(Path, sys.path[len(path) :])}
        for name in set(sys.modules) - known:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            top = name.partition(".")[0]
            if top not in known and file.suffix == ".py" and _lies_in(file, top, folders):
                del sys.modules[name]
        sys.path[:] = path


def _lies_in(file: Path, top: str, folders: set[Path]) -> bool:
    return any(file == at / f"{top}.py" or file.is_relative_to(at / top) for at in folders)
