"""`wla plan`: how many more labels does a bound need?"""

import argparse
from decimal import Decimal
from pathlib import Path

import numpy as np

from wla.certificate.chance import canonical_order
from wla.certificate.inputs import Rows, coordinates
from wla.certificate.options import check_together, chosen, review_count
from wla.certificate.terminal import column_notes
from wla.classifiers import NEAREST, by_name
from wla.cli.flags import TableParser, announce_compiling, rows_of, say
from wla.errors import InputError, check_count, options_as
from wla.jit import on_first_compile
from wla.planning import wording
from wla.planning.plan import SECONDS, TRIALS, TRIALS_WITH_FITS, Plan, plan_audit, plan_training
from wla.planning.question import Question, Sample
from wla.planning.sizes import MOST_LABELS, MOST_ROWS
from wla.render.table import wrapped
from wla.spreadsheet import quoted

DESCRIPTION = """\
Estimate how many more labels a bound needs. Where your labelled rows suffice, the real bound is
rehearsed on them. Beyond that it is extrapolated. The result is an estimate, not a guarantee."""
EXAMPLES = """\
examples:
  wla plan study.csv --label outcome --classifier auto --target 10%
  wla plan study.csv --label outcome --w 5000 --review 20% --t 200,500,1000
  wla plan checked.csv --label truth --audit predicted --target 0.08"""


@options_as("flag")
def main(argv: list[str]) -> int:
    flags = _parser().read(argv)
    check_together(chosen(vars(flags), _UNSET))
    if flags.trials is not None:
        check_count("--trials", flags.trials)
    for t in flags.t:
        _check_size("--t", t, 2 if flags.audit is None else 1, MOST_LABELS)
    folder = flags.out or _new_folder()
    if folder.is_file() or flags.file.resolve() == (folder / "tables" / "plan.csv").resolve():
        raise InputError(f"--out must be a folder where no input is overwritten, not {folder}")

    rows = rows_of(flags, audit=flags.audit)
    with on_first_compile(announce_compiling):
        plan = _plan(rows, _question(rows, flags), flags)
    table = wording.table(plan, quoted(rows.label))
    paragraphs = [wording.key(plan), wording.answer(plan), *wording.cautions(plan)]
    print(table.terminal(), *map(wrapped, paragraphs), sep="\n\n", flush=True)

    from wla.planning.figure import draw  # Late, because it imports Matplotlib.

    try:
        table.save(folder, "plan")
        figure = draw(plan, quoted(rows.label), folder)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None
    print(f"\nTable: {folder / 'tables' / 'plan.csv'}\nFigure: {figure}")
    return 0


_UNSET = {"audit": None, "review": None, "classifier": NEAREST, "filter": "auto"}


def _parser() -> TableParser:
    parser = TableParser("plan", DESCRIPTION, EXAMPLES)
    add = parser.add_argument_group("what to plan").add_argument
    add("--target", type=rate, metavar="RATE", help="the bound that you want, as 0.1 or 10%%")
    add("--w", "-w", type=int, help="rows to predict (default: the file's unlabelled rows, or 10)")
    add("--t", "-t", type=counts, default=[], metavar="A,B", help="numbers of labelled rows to try")
    add("--review", metavar="N", help="N doubtful rows will be checked, or a share such as 30%%")
    add("--audit", metavar="COLUMN", help="plan the audit of a model that never saw these labels")
    trials = f"default {TRIALS}, or {TRIALS_WITH_FITS} with --classifier, within {SECONDS} seconds"
    add("--trials", type=int, help=f"for each t ({trials})")
    add("--out", type=Path, metavar="FOLDER", help="default: a new folder under outputs/")
    return parser


def _question(rows: Rows, flags: argparse.Namespace) -> Question:
    w = (int(rows.working.sum()) or 10) if flags.w is None else flags.w
    _check_size("--w", w, 1, MOST_ROWS)
    review = 0 if flags.review is None else review_count(flags.review, w)
    if review == w:
        raise InputError(f"--review {flags.review} checks all {w:,} rows, so no label is needed")
    return Question(w, flags.delta, flags.ties, flags.filter, review, flags.target, flags.seed or 0)


def _plan(rows: Rows, question: Question, flags: argparse.Namespace) -> Plan:
    today = int(np.count_nonzero(~rows.working))
    if rows.audited is not None:
        _say_all(rows.warnings + rows.notes)
        errors = int(np.sum((rows.audited != rows.labels)[~rows.working]))
        shrinks = flags.w is None and bool(rows.working.any())
        return plan_audit(errors, today, question, flags.t, shrinks=shrinks)
    estimator, inputs = by_name(flags.classifier), rows.inputs()
    _say_all(column_notes([(x.name, x.treatment) for x in inputs]) + rows.warnings + rows.notes)
    X = coordinates(inputs)
    labelled = canonical_order(X, rows.labels)[:today]
    sample = Sample(X[labelled], rows.labels[labelled], rows.given_classes, estimator)
    return plan_training(sample, question, flags.t, flags.trials)


def _say_all(notes: list[str]) -> None:
    for note in notes:
        say(note)


def counts(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def rate(text: str) -> float:
    number = text.strip().removesuffix("%")
    try:
        value = float(Decimal(number) / (100 if "%" in text else 1))
    except ArithmeticError:
        value = -1
    if not 0 <= value < 1:
        raise argparse.ArgumentTypeError(f"must be a rate such as 0.1 or 10%, not {text!r}")
    return value


def _check_size(flag: str, size: int, least: int, most: int) -> None:
    if check_count(flag, size, least) > most:
        raise InputError(f"{flag} must be at most {most:,}, not {size:,}")


def _new_folder() -> Path:
    number = 1
    while (folder := Path("outputs") / f"plan-{number}").exists():
        number += 1
    return folder
