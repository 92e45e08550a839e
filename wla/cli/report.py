"""`wla report FOLDER`: rebuild every table and figure from stored rows."""

import argparse
from pathlib import Path
from typing import NoReturn

from wla import reports
from wla.errors import InputError
from wla.study import store

USAGE = "wla report FOLDER [--width INCHES] [--style NAME]"
NARROWEST, WIDEST = 3, 20


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (usage: {USAGE})")


def main(argv: list[str]) -> int:
    parser = _Parser(
        usage=USAGE,
        description="Rebuild a study's tables and figures from its stored rows.",
        allow_abbrev=False,
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the output of a study")
    parser.add_argument("--width", type=float, metavar="INCHES", help="the width of every figure")
    parser.add_argument("--style", metavar="NAME", help="a Matplotlib style, or a .mplstyle file")
    if {"-h", "--help"} & set(argv):
        parser.print_help()
        return 0
    flags = parser.parse_args(argv)
    if flags.width is not None and not NARROWEST <= flags.width <= WIDEST:
        raise InputError(f"--width must be {NARROWEST} to {WIDEST} inches, not {flags.width:g}")
    folder = flags.folder.expanduser()
    manifest = store.read_manifest(folder)
    with store.lock(folder):
        if manifest.get("finished") is False:
            raise InputError(f"the run in {folder} did not finish; repeat it with output={folder}")
        print(reports.build(folder, width=flags.width, style=flags.style))
    return 0
