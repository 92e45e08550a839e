"""The flags that print something and run nothing: --cfg, --info, --help and their like."""

import copy
import io
import os
import re
import shlex
from argparse import Namespace
from contextlib import redirect_stderr, suppress
from typing import Any

import hydra
from hydra._internal.hydra import Hydra
from hydra.core.utils import env_override
from hydra.plugins.completion_plugin import CompletionPlugin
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
    config = command.load(saved)
    OmegaConf.register_new_resolver("keys", _keys, replace=True)
    shown = _Composed(command, config)
    with plain_errors():
        if flags.help:
            shown.app_help(command.name, hydra_flags.parser(), flags)
        elif flags.hydra_help:
            shown.hydra_help(command.name, hydra_flags.parser(), flags)
        elif flags.info:
            shown.show_info(flags.info, command.name, command.lines)
        else:
            if flags.resolve:  # Hydra would first drop the keys that its own settings refer to.
                OmegaConf.resolve(config.hydra)
            part = shown.get_sanitized_cfg(shown.compose_config(), flags.cfg)
            package = None if flags.package == "_global_" else flags.package
            if package and OmegaConf.select(part, package) is None:
                raise InputError(f"--package {package} is absent or null in --cfg {flags.cfg}")
            shown.show_cfg(command.name, [], flags.cfg, package)


def _keys() -> str:
    """The primary config's keys, with the comments that Hydra's own listing would drop."""
    text = (bundled("conf") / "config.yaml").read_text(encoding="utf-8")
    return "\n".join(f"{key}={rest}" for key, rest in re.findall(r"(\w+): (.+)", text))


def _complete(flags: Namespace) -> None:
    if not any(word.startswith("query=") for word in flags.overrides):
        with plain_errors():
            application(flags)[0].shell_completion(None, flags.overrides)
        return
    # A line that makes no sense yet, or one of `wla certify`, gets no suggestion and no complaint.
    with suppress(InputError, SystemExit), redirect_stderr(io.StringIO()), plain_errors():
        line = CompletionPlugin.strip_python_or_app_name(os.environ["COMP_LINE"])
        before, _, word = line.rpartition(" ")
        command = Command(hydra_flags.read(shlex.split(before)))
        # Hydra reads the line again, so it gets the choices in its own grammar.
        spelled = [text for text in command.lines if " " not in text]
        with (
            env_override({"COMP_LINE": " ".join(["wla", *spelled, word])}),
            hydra_flags.lazy_help(),
        ):
            command.hydra.shell_completion(command.name, flags.overrides)
