"""How every command reads its flags, and speaks to its user."""

import argparse
import sys
from typing import Any, NoReturn

from wla.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, usage: str, description: str, **options: Any) -> None:
        super().__init__(
            prog=f"wla {command}",
            usage=f"%(prog)s {usage}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            **options,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def announce_compiling() -> None:
    say("Compiling for this machine, which happens once and can take a minute...")
