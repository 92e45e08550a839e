"""`wla certify`: bound the errors on the unlabelled rows of a user's table."""

import argparse
import json
from pathlib import Path

from wla.certificate.answer import Answer
from wla.certificate.certificate import certify
from wla.certificate.chance import fresh_seed, is_plain
from wla.certificate.output import check_destination, save
from wla.certificate.true_error import bound_true_error
from wla.cli.flags import TableParser, announce_compiling, rows_of, say
from wla.errors import InputError
from wla.jit import on_first_compile
from wla.spreadsheet.cells import quoted
from wla.spreadsheet.inputs import coordinates

DESCRIPTION = """\
Predict the rows whose label is blank, NA or ?, and bound how many predictions are wrong.
The bound assumes that those rows are a random draw from the same source as the labelled ones."""
EXAMPLES = """\
examples:
  wla certify study.csv --label outcome
  wla certify known.xlsx --label outcome --working new.csv --delta 0.05 --out predictions.xlsx

The seed is 0, so one file has one answer. With --ties shared, or inputs that hardly vary, a
fresh seed is drawn and printed. Choose options first: the best of several runs is no bound."""


def main(argv: list[str]) -> int:
    flags = _parser().read(argv)
    if flags.out is not None:
        check_destination(flags.out, filter(None, [flags.file, flags.working]))
    with on_first_compile(announce_compiling):
        answer = _answer(flags)
    if flags.out is not None:
        save(flags.out, answer.table())
        say(f"Wrote {flags.out}")
    if flags.json:
        say("\n".join([*answer.warnings(), answer.assumption(), *answer.notes()]))
        print(json.dumps(answer.as_json()))
    else:
        print(answer.text())
    return 0


def _parser() -> TableParser:
    parser = TableParser("certify", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("--working", type=Path, metavar="FILE", help="a second file, of unlabelled rows")
    add("--working-sheet", metavar="SHEET", help="its sheet; alone, another sheet of FILE")
    add("--predictions", metavar="COLUMN", help="bound the predictions of another model")
    add("--true-error", action="store_true", help="also bound the error rate on all future rows")
    add("--out", type=Path, metavar="FILE", help="save the predictions: .csv, .xlsx, .md or .tex")
    add("--json", action="store_true", help="print one JSON object, and notes to standard error")
    return parser


def _answer(flags: argparse.Namespace) -> Answer:
    if flags.true_error and flags.predictions:
        raise InputError(
            "--true-error cannot bound --predictions, as your model may have seen the labelled "
            "rows; count its errors on rows that it has not seen and call wla.holdout_bound"
        )
    rows = rows_of(
        flags,
        working=flags.working or (flags.file if flags.working_sheet else None),
        working_sheet=flags.working_sheet,
        predictions=flags.predictions,
    )
    if not rows.working.any() and (flags.out or not flags.true_error):
        raise InputError(
            f"{flags.file} has no working rows to predict: no cell of {quoted(rows.label)} is "
            "blank, NA or ?; add unlabelled rows, or give them with --working FILE"
        )
    seed = flags.seed
    if seed is None:
        fixed = flags.ties == "none" and not is_plain(coordinates(rows.inputs()))
        seed = 0 if fixed else fresh_seed()
    certificate = true_error = None
    if rows.working.any():
        certificate = certify(
            rows, delta=flags.delta, filter=flags.filter, ties=flags.ties, seed=seed
        )
    if flags.true_error:
        true_error = bound_true_error(rows, delta=flags.delta, seed=seed)
    inputs = certificate.inputs if certificate else rows.inputs()
    return Answer(rows, inputs, certificate, true_error, flags.delta, flags.ties, seed)
