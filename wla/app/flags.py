"""Hydra's own flags, such as --multirun and --cfg."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from hydra._internal.utils import get_args_parser

from wla.errors import InputError


@contextmanager
def lazy_help() -> Iterator[None]:
    """Python 3.14 demands that a flag's help be text, and one of Hydra's is a lazy object."""
    kind: Any = argparse.ArgumentParser
    check = getattr(kind, "_check_help", None)
    if check:
        kind._check_help = lambda parser, action: None
    try:
        yield
    finally:
        if check:
            kind._check_help = check


def parser() -> argparse.ArgumentParser:
    with lazy_help():
        hydras = get_args_parser()
        # --version names wla too, so it replaces Hydra's.
        ours = _Parser(prog="wla", parents=[hydras], add_help=False, conflict_handler="resolve")
    ours.add_argument("--version", action="store_true", help="Show the versions of wla and Hydra")
    return ours


def read(arguments: Sequence[str]) -> argparse.Namespace:
    flags = parser().parse_intermixed_args(arguments)
    if len(asked := questions(flags)) > 1:
        raise InputError(f"give {asked[0]} or {asked[1]}, not both")
    if flags.run and flags.multirun:
        raise InputError("give --run or --multirun, not both")
    if flags.resolve and not (flags.cfg or flags.help):
        raise InputError("--resolve goes with --cfg or --help")
    if flags.package and not flags.cfg:
        raise InputError("--package goes with --cfg")
    if flags.experimental_rerun:
        raise InputError(
            "--experimental-rerun is not supported; to repeat a run, give "
            "--config-path FOLDER/.hydra"
        )
    return flags


def questions(flags: argparse.Namespace) -> list[str]:
    """The flags given that ask for something to be printed, and nothing to be run."""
    names = ("help", "hydra_help", "version", "cfg", "info", "shell_completion")
    return [f"--{name.replace('_', '-')}" for name in names if getattr(flags, name)]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see wla --hydra-help)")
