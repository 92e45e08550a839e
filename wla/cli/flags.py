"""What `wla certify` and `wla plan` share: their flags, and how they speak."""

import argparse
import sys
from pathlib import Path
from typing import Any, NoReturn

from wla.certificate.inputs import Rows, read_rows
from wla.classifiers import NAMES, NEAREST
from wla.errors import InputError, check_count, check_fraction
from wla.filters import BY_NAME
from wla.stats.rank import TIES


class TableParser(argparse.ArgumentParser):
    """The flags of a command that reads a user's table and takes bounds on it."""

    def __init__(self, command: str, description: str, examples: str) -> None:
        super().__init__(
            prog=f"wla {command}",
            usage="%(prog)s FILE --label COLUMN [options]",
            description=description,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV, xlsx or ARFF file")
        self.add_argument(
            "--label", required=True, metavar="COLUMN", help="the classes, by name or from 1"
        )

        add = self.add_argument_group("the bound").add_argument
        add(
            "--classifier",
            default=NEAREST,
            metavar="NAME",
            help=f"{', '.join(NAMES)}, or an import path (default {NEAREST})",
        )
        add("--delta", type=float, default=0.1, help="the chance that it fails (default 0.1)")
        add(
            "--ties",
            choices=TIES,
            default="none",
            help="none (the default) breaks no tie by chance",
        )
        add("--seed", type=int, help="the seed of all random choices")
        add("--filter", choices=BY_NAME, default="auto", metavar="NAME", help=", ".join(BY_NAME))

        add = self.add_argument_group("reading the file").add_argument
        several: dict[str, Any] = {"action": "append", "default": [], "metavar": "A,B"}
        add("--classes", **several, help="classes that can occur besides the labelled ones")
        add("--ignore", **several, help="columns to leave out")
        add("--keep", **several, help="columns to use although they look like identifiers")
        add("--no-header", dest="header", action="store_false", help="the first row is data")
        add("--footer", type=int, metavar="N", help="the last N rows are no data")
        add("--sheet", help="a workbook's sheet, by name or from 1")
        add("--encoding", help="such as cp1252 (default: detected)")
        add("--decimal", choices=("point", "comma"), help="the decimal mark (default: detected)")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def read(self, argv: list[str]) -> argparse.Namespace:
        flags = self.parse_args(argv)
        check_fraction("--delta", flags.delta)
        if flags.seed is not None:
            check_count("--seed", flags.seed, least=0)
        if "." in flags.classifier and str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))  # As for a study, a module may lie beside the data.
        return flags


def rows_of(flags: argparse.Namespace, **more: Any) -> Rows:
    names = ("classes", "ignore", "keep", "header", "footer", "sheet", "encoding", "decimal")
    return read_rows(flags.file, flags.label, **{n: getattr(flags, n) for n in names}, **more)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def announce_compiling() -> None:
    say("Compiling for this machine, which happens once and can take a minute...")
