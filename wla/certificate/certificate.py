"""The result of `wla.certify`, in each of its forms."""

import os
from pathlib import Path
from typing import Any

from wla.certificate import output, terminal, wording
from wla.certificate.findings import Findings
from wla.certificate.true_error import TREE_BOUND, Tested


class Certificate:
    """Predictions for a table's unlabelled rows, and a bound on their errors.

    `str` gives a summary with the first predictions, and a notebook shows the same as a page.
    """

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    def to_dict(self) -> dict[str, Any]:
        """What `wla certify --json` prints."""
        found, batch = self._findings, self._findings.batch
        bound, rows = batch and batch.claims.bound, found.rows
        numbers = rows.numbers[rows.working]
        result: dict[str, Any] = {
            "errors": bound and int(bound.errors),
            "rate": bound and float(bound.rate),
            "delta": found.delta,
            "classifier": found.classifier,
            "filter": bound and bound.filter,
            "exact": batch and all(each.exact for each in batch.claims.bounds),
            "seed": found.seed,
            "ties": found.ties,
            "predictions": batch.predictions if batch else [],
            "rows": numbers.tolist(),
            "labelled": found.t,
            "classes": list(rows.classes),
            "warnings": [*rows.warnings, *wording.left_out(found), *wording.warnings(found)],
        }
        if batch and "review" in found.options:
            result["review"] = numbers[batch.reviewed].tolist()
        if batch and (one := batch.claims.one_class):
            result |= {
                "positive": one.name,
                "missed": one.missed,
                "false_alarms": one.false_alarms,
                "precision": None if one.precision is None else float(one.precision),
                "recall": None if one.recall is None else float(one.recall),
            }
        if (true := found.true_error) is not None:
            result["true_error"] = {
                **_as_dict("holdout", true.holdout),
                "held_out_rows": list(true.held_out),
                "tree": true.tree and _as_dict(TREE_BOUND, true.tree),
            }
        return result

    def to_html(self) -> str:
        """One printable page that needs no other file."""
        from wla.certificate.page import page  # Late, because it imports Matplotlib.

        return page(self._findings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the certificate as .html, .md, .tex or .xlsx, or its predictions as .csv."""
        output.save(Path(path), self._findings)

    def __repr__(self) -> str:
        return terminal.text(self._findings)

    def _repr_html_(self) -> str:
        from wla.certificate.page import fragment

        return fragment(self._findings)


def _as_dict(method: str, tested: Tested) -> dict[str, Any]:
    return {
        "method": method,
        "bound": float(tested.bound),
        "held_out_errors": int(tested.errors),
        "predictions": list(tested.predictions),
    }
