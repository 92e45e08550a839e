"""`wla plan`: how many labels does a bound need?"""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from wla.certificate.plan import rehearse, training_sizes
from wla.cli.flags import TableParser, announce_compiling, rows_of, say
from wla.errors import InputError, check_count
from wla.jit import on_first_compile
from wla.spreadsheet.cells import quoted

DESCRIPTION = """\
Estimate how the bound falls as labelled rows are added. Each trial hides the labels of w rows and
bounds the errors on them from t others. The result is an estimate, not a guarantee."""
EXAMPLES = """\
example:
  wla plan study.csv --label outcome --w 8 --delta 0.1"""


def main(argv: list[str]) -> int:
    parser = TableParser("plan", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("--w", "-w", type=int, help="rows to predict (default: the file's unlabelled rows, or 10)")
    add("--t", "-t", type=counts, default=[], metavar="A,B", help="numbers of labelled rows to try")
    add("--trials", type=int, default=200, help="for each t (default 200)")
    add("--out", type=Path, metavar="FOLDER", help="default: a new folder under outputs/")
    flags = parser.read(argv)
    rows = rows_of(flags)
    w = check_count("--w", (int(rows.working.sum()) or 10) if flags.w is None else flags.w)
    trials = check_count("--trials", flags.trials)
    sizes = training_sizes(rows, w, [check_count("--t", t, least=2) for t in flags.t])
    folder = flags.out or _new_folder()
    if folder.is_file() or flags.file.resolve() == (folder / "tables" / "plan.csv").resolve():
        raise InputError(f"--out must be a folder where no input is overwritten, not {folder}")
    for note in [f"Column {quoted(x.name)}: {x.treatment}." for x in rows.inputs()] + rows.notes:
        say(note)

    options = {"delta": flags.delta, "filter": flags.filter, "ties": flags.ties}
    results = rehearse(rows, sizes, w=w, trials=trials, seed=flags.seed or 0, **options)
    with on_first_compile(announce_compiling):
        shown = tqdm(results, total=trials, unit="trial", delay=1, leave=False, disable=None)
        bounds, errors = np.array(list(shown)).transpose(2, 0, 1)

    from wla.certificate.plan_figure import Curve  # Late, because it imports Matplotlib.

    curve = Curve(quoted(rows.label), w, flags.delta, sizes, bounds, errors)
    table = curve.table()
    print(table.terminal())
    print(
        f"\nOf {trials} trials, the middle 80% of bounds lie from low to high. The trials reuse\n"
        "your labelled rows, so the table cannot look beyond them, and new rows will differ."
    )
    try:
        table.save(folder, "plan")
        print(f"Table: {folder / 'tables' / 'plan.csv'}\nFigure: {curve.draw(folder)}")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None
    return 0


def counts(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def _new_folder() -> Path:
    number = 1
    while (folder := Path("outputs") / f"plan-{number}").exists():
        number += 1
    return folder
