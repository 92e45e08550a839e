"""The tables and the account of a certificate, which every saved format carries."""

from collections import defaultdict
from importlib.metadata import version

import numpy as np

from wla.certificate import wording
from wla.certificate.findings import Findings
from wla.classifiers import NEAREST
from wla.render.table import Table
from wla.spreadsheet import quoted
from wla.version import __version__

BEFOREHAND = (
    "The options must have been chosen before any result was seen. The best of several "
    "classifiers, seeds, deltas or sets of columns is no bound."
)


def predictions(found: Findings, *, review_first: bool = False, marked: bool = True) -> Table:
    """The predictions by row, beside the shortest column that identifies the rows.

    If `marked`, a column says which rows to review.
    """
    rows, batch, true = found.rows, found.batch, found.true_error
    working = np.flatnonzero(rows.working)
    columns = [("row", [str(number) for number in rows.numbers[working]])]
    pairs = zip(rows.columns, found.inputs, strict=True)
    if names := [column for column, each in pairs if each.identifier]:
        name = min(names, key=lambda column: sum(map(len, column.cells)))  # Not free text.
        columns.append((name.name, [name.cells[i] for i in working]))
    if batch is not None:
        columns.append(("prediction", batch.predictions))
        if marked and "review" in found.options:
            columns.append(("review", np.where(batch.reviewed, "yes", "no").tolist()))
    if true is not None and found.classifier is not None:
        columns.append(("holdout_model", true.holdout.predictions))
        if true.tree is not None:
            columns.append(("tree_model", true.tree.predictions))
    header, entries = zip(*columns, strict=True)
    lines = list(zip(*entries, strict=True))
    if review_first and batch is not None:
        lines = [lines[i] for i in np.argsort(~batch.reviewed, kind="stable")]
    return Table("", header, lines)


def assumptions(found: Findings) -> list[str]:
    return [*wording.assumptions(found), BEFOREHAND]


def meaning(found: Findings) -> str:
    sure, unsure = wording.confidence(found.delta), wording.percent(wording.typed(found.delta))
    return (
        f"“{sure} confidence” means that, over random draws of the rows, at most {unsure} of such "
        "certificates claim too much."
    )


def other_deltas(found: Findings) -> Table:
    """The bounds that other choices of delta would have given."""
    assert found.batch is not None
    header, rows = ["delta", "confidence", "wrong"], []
    if found.batch.claims.positive is not None:
        header += ["missed", "false alarms"]
    for claims in found.batch.curve:
        one = claims.one_class
        counts = [claims.bound.errors, *([one.missed, one.false_alarms] if one else [])]
        level = f"{wording.typed(claims.delta):f}", wording.confidence(claims.delta)
        rows.append([*level, *map(str, counts), "yes" if claims is found.batch.claims else "no"])
    caption = (
        f"Only delta = {wording.typed(found.delta):f}, which was chosen beforehand, is certified. "
        "The other values show how the bound depends on delta, the chance that it fails. Picking "
        "one of them now, for its bound, would void the guarantee."
    )
    return Table(caption, [*header, "certified"], rows)


def columns(found: Findings) -> list[str]:
    """What was done to each column. Those that were treated alike share a sentence."""
    alike = defaultdict(list)
    for name, treatment in wording.columns(found):
        alike[treatment].append(quoted(name))
    return [f"{', '.join(names)}: {treatment}." for treatment, names in alike.items()]


def account(found: Findings) -> list[tuple[str, str]]:
    """What it takes to check the certificate, or to make it again."""
    facts = []
    for source in found.sources:
        kind = "SHA-256" if source.is_file else "SHA-256 of its cells"
        facts += [("File" if source.is_file else "Table", source.name), (kind, source.checksum)]
    packages = ["numpy"] + ["scikit-learn"] * (found.classifier not in (None, NEAREST))
    versions = [f"wla {__version__}", *(f"{name} {version(name)}" for name in packages)]
    return [
        *facts,
        ("Label", found.rows.label),
        ("Rows", wording.rows_read(found)),
        ("Classifier", found.classifier or "none"),
        ("Predictions", wording.predictor(found)),
        ("Method", wording.method(found)),
        ("Seed", str(found.seed)),
        ("Version", ", ".join(versions)),
        ("To repeat", found.repetition),
    ]
