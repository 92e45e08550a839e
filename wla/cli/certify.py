"""`wla certify`: bound the errors on the unlabelled rows of a user's table."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from wla.certificate import terminal, wording
from wla.certificate.certify import certify
from wla.cli.flags import TableParser, announce_compiling, say
from wla.errors import options_as
from wla.jit import on_first_compile

DESCRIPTION = """\
Predict the rows whose label is blank, NA or ?, and bound how many predictions are wrong.
The bound assumes that those rows are a random draw from the same source as the labelled ones."""
EXAMPLES = """\
examples:
  wla certify study.csv --label outcome --classifier auto
  wla certify study.csv --label outcome --positive ill --review 20 --out certificate.html
  wla certify known.xlsx --label outcome --working new.csv --delta 0.05 --out predictions.xlsx
  wla certify checked.csv --label truth --audit predicted

The seed is 0, so one file has one answer. With --ties shared, or inputs that hardly vary, a
fresh seed is drawn and printed. Choose options first: the best of several runs is no bound."""


@options_as("flag")
def main(argv: list[str]) -> int:
    options = vars(_parser().read(argv))
    file, as_json = options.pop("file"), options.pop("json")
    with on_first_compile(announce_compiling):
        certificate = certify(file, **options)
    found = certificate._findings
    if options["out"] is not None:
        say(f"Wrote {options['out']}")
    if as_json:
        say(
            "\n".join(
                [*wording.warnings(found), *wording.assumptions(found), *terminal.notes(found)]
            )
        )
        print(json.dumps(certificate.to_dict()))
        return 0
    # A pipe or a file gets every prediction, since a program may be reading them.
    text = terminal.text(found, whole=not sys.stdout.isatty(), saving=_saving(options, found.seed))
    if found.batch and text.count("\n") + 2 > shutil.get_terminal_size((100, 50)).lines:
        text += f"\n\n{terminal.answer(found)}"  # It has scrolled away.
    print(text)
    return 0


def _saving(options: dict[str, Any], seed: int) -> str:
    if options["out"] is not None:
        return f"They are all in {options['out']}."
    same_seed = f" --seed {seed}" if seed and options["seed"] is None else ""
    return f"Save them all with --out predictions.csv{same_seed}"


def _parser() -> TableParser:
    parser = TableParser("certify", DESCRIPTION, EXAMPLES)
    add = parser.add_argument_group("what to certify").add_argument
    add("--positive", metavar="CLASS", help="also bound this class's misses, precision and recall")
    add("--review", metavar="N", help="set N doubtful rows aside to check, or a share such as 30%%")
    add("--audit", metavar="COLUMN", help="bound a model that never saw these labels")
    add("--predictions", metavar="COLUMN", help="bound a model that may have seen them")
    add("--true-error", action="store_true", help="also bound the error rate on all future rows")
    add("--working", type=Path, metavar="FILE", help="a second file, of unlabelled rows")
    add("--working-sheet", metavar="SHEET", help="its sheet; alone, another sheet of FILE")
    add = parser.add_argument_group("the result").add_argument
    add("--out", type=Path, metavar="FILE", help="save it as .html, .xlsx, .md, .tex or .csv")
    add("--json", action="store_true", help="print one JSON object, and notes to standard error")
    return parser
