"""A certificate as plain text, short enough for its answer to stay on the screen."""

import textwrap
from collections import defaultdict

from wla.certificate import record, wording
from wla.certificate.findings import Findings
from wla.render.table import Table
from wla.spreadsheet import counted, listed, quoted

ROWS = 10
SAVING = "Save them all with .save('predictions.csv')."
COLUMNS = 8  # Any more are grouped by what was done to them.


def text(found: Findings, *, whole: bool = False, saving: str = SAVING) -> str:
    """The answer, its first predictions or the `whole` list, and how it was reached."""
    paragraphs = [" ".join(wording.assumptions(found)), *wording.true_error(found)]
    parts = [answer(found), _predictions(found, whole, saving), *map(_wrapped, paragraphs)]
    lines = "\n".join(_wrapped(note, "    ") for note in notes(found))
    return "\n\n".join(filter(None, [*parts, lines]))


def answer(found: Findings) -> str:
    """The claims, and the warnings that must go with them."""
    more = [_wrapped(f"- {line}", "  ") for line in wording.more_claims(found)]
    claims = "\n".join([_wrapped(wording.claim(found)), *more])
    return "\n\n".join([claims, *map(_wrapped, wording.warnings(found))])


def notes(found: Findings) -> list[str]:
    lines = [f"Rows: {wording.rows_read(found)}."]
    if found.batch is not None:
        lines += [
            f"Predictions: {wording.predictor(found)}.",
            f"Method: {wording.method(found)}. Trying several and keeping the best bound voids it.",
        ]
    return [*lines, *column_notes(wording.columns(found)), *wording.remarks(found)]


def column_notes(columns: list[tuple[str, str]]) -> list[str]:
    """A line for each column's name and treatment, or for each kind of treatment."""
    if len(columns) <= COLUMNS:
        return [f"Column {quoted(name)}: {treatment}." for name, treatment in columns]
    groups = defaultdict(list)
    for name, treatment in columns:
        used = not treatment.startswith("left out")
        groups[treatment.split(",")[0] if used else treatment, used].append(name)
    return [
        f"Column{'s' * (len(names) > 1)} {listed(names, 3 if used else 12)}: {treatment}."
        for (treatment, used), names in groups.items()
    ]


def rest(found: Findings, saving: str = SAVING) -> str:
    """How to see the predictions that are not among the first."""
    if found.batch is None or found.w <= ROWS:
        return ""
    unseen = int(found.batch.reviewed.sum()) - ROWS
    review = f", {unseen:,} of them to review" if unseen > 0 else ""
    return f"... and {counted(found.w - ROWS, 'more row')}{review}. {saving}"


def _predictions(found: Findings, whole: bool, saving: str) -> str:
    if found.batch is None:
        return ""
    table = record.predictions(found, review_first=True)
    rows = [table.header, *table.rows[: None if whole else ROWS]]
    header, *lines = ([" ".join(entry.split()) for entry in row] for row in rows)
    return f"{Table('', header, lines).terminal()}\n{'' if whole else rest(found, saving)}".rstrip()


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
