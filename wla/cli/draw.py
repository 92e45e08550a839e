"""`wla draw`: pick the rows for a person to label."""

from wla.certificate.options import command
from wla.cli.console import say
from wla.cli.flags import TableParser
from wla.drawing.blank import draw
from wla.errors import options_as
from wla.phrases import counted, quoted

DESCRIPTION = """\
Draw unlabelled rows at random, and write them to a new sheet with a blank label column.
Once it is filled in, `wla certify --drawn` gives a bound, however the table's other labels were
chosen. --ignore hides columns from whoever labels."""
EXAMPLES = """\
examples:
  wla draw batch.csv --label outcome --n 100 --out todo.xlsx
  wla draw llm.csv --label truth --target 5% --ignore predicted,score --out todo.csv

Draw once: the best of several draws is no bound. `wla plan` tells how many rows to draw."""


@options_as("flag")
def main(argv: list[str]) -> int:
    options = _parser().read(argv)
    file = options.pop("file")
    sheet = draw(file, **options)
    for note in sheet.attrs["notes"]:
        say(note)
    shared = {k: v for k, v in options.items() if k not in ("n", "ignore", "seed", "out")}
    again = command(file, shared | {"drawn": options["out"]})
    print(
        f"Wrote {counted(len(sheet), 'row')} to {options['out']}. Fill in the column "
        f"{quoted(sheet.columns[-2])} on every row, and delete none.\n"
        f"Leave the table as it is. Then run:\n\n{again}"
    )
    return 0


def _parser() -> TableParser:
    parser = TableParser("draw", DESCRIPTION, EXAMPLES, bounds=False)
    add = parser.add_argument_group("the draw").add_argument
    add("--n", type=int, help="how many rows to draw, or how many groups")
    add("--target", metavar="SHARE", help="in place of --n, the target that certify will get")
    add("--group", metavar="COLUMN", help="draw whole groups, such as patients")
    add("--out", required=True, metavar="FILE", help="a new .xlsx or .csv file")
    return parser
