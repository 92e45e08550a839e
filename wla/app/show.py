"""The flags that print something and run nothing: --cfg, --info, --help and their like."""

import copy
import io
import re
from argparse import Namespace
from contextlib import redirect_stderr, suppress
from typing import Any

import hydra
from hydra._internal.hydra import Hydra
from omegaconf import DictConfig, OmegaConf

import wla
from wla.app import flags as hydra_flags
from wla.app.command import Command, application
from wla.app.experiments import expand
from wla.app.session import plain_errors
from wla.app.sources import bundled
from wla.errors import InputError


def answer(flags: Namespace) -> None:
    if flags.version:
        print(f"wla {wla.__version__} (Hydra {hydra.__version__})")
    elif flags.shell_completion:
        _complete(flags)
    else:
        _describe(Command(flags))


class _Composed(Hydra):
    """Hydra, describing the configuration that would run in place of composing one of its own."""

    def __init__(self, command: Command, config: DictConfig) -> None:
        super().__init__("wla", command.hydra.config_loader)
        self._config = config

    def compose_config(self, *arguments: Any, **options: Any) -> DictConfig:
        return copy.deepcopy(self._config)


def _describe(command: Command) -> None:
    flags, found = command.flags, expand(command)
    saved = (found.resolved(command) if flags.resolve else found).saved()
    shown = _Composed(command, command.load(saved))
    with plain_errors():
        if flags.help:
            OmegaConf.register_new_resolver("keys", _keys)
            shown.app_help(command.name, hydra_flags.parser(), flags)
        elif flags.hydra_help:
            shown.hydra_help(command.name, hydra_flags.parser(), flags)
        elif flags.info:
            shown.show_info(flags.info, command.name, command.lines)
        else:
            part = shown.get_sanitized_cfg(shown.compose_config(), flags.cfg)
            package = None if flags.package == "_global_" else flags.package
            if package and OmegaConf.select(part, package) is None:
                raise InputError(f"--package {package} is absent or null in --cfg {flags.cfg}")
            shown.show_cfg(command.name, [], flags.cfg, package, flags.resolve)


def _keys() -> str:
    """The primary config's keys, with the comments that Hydra's own listing would drop."""
    text = (bundled("conf") / "config.yaml").read_text(encoding="utf-8")
    return "\n".join(f"{key}={rest}" for key, rest in re.findall(r"(\w+): (.+)", text))


def _complete(flags: Namespace) -> None:
    app, _ = application(flags)
    with hydra_flags.lazy_help(), plain_errors():
        if not any(word.startswith("query=") for word in flags.overrides):
            app.shell_completion(flags.config_name or "config", flags.overrides)
            return
        # A line that is half typed, or one of `wla certify`, gets no suggestions and no complaint.
        with suppress(SystemExit, hydra.errors.HydraException), redirect_stderr(io.StringIO()):
            app.shell_completion(flags.config_name or "config", flags.overrides)
