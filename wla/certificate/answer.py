"""A result in words, as a table and as JSON, for someone who has not read the paper."""

import math
import textwrap
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from wla.certificate.certificate import Certificate
from wla.certificate.chance import is_plain
from wla.certificate.true_error import TREE_BOUND, Tested, TrueError
from wla.render.table import Table
from wla.spreadsheet.cells import counted, listed, quoted
from wla.spreadsheet.inputs import Input, coordinates
from wla.spreadsheet.rows import Rows

_NEAREST = "each row gets the label of the most similar labelled row"
_OWN_MODELS = {"holdout": f"{_NEAREST} that is not held out", "svm": "a support vector machine's"}


@dataclass(frozen=True)
class Answer:
    rows: Rows
    inputs: list[Input]
    certificate: Certificate | None  # None if there are no working rows.
    true_error: TrueError | None
    delta: float
    ties: str
    seed: int

    def text(self) -> str:
        parts = []
        if self.certificate is not None:
            table = self.table()
            shown = [[_one_line(cell) for cell in row] for row in (table.header, *table.rows)]
            parts += [
                self.claim(),
                *map(_wrapped, self.warnings()),
                Table("", shown[0], shown[1:]).terminal(),
                _wrapped(self.assumption()),
            ]
        parts += map(_wrapped, self._true_error())
        return "\n\n".join([*parts, "\n".join(_wrapped(note, "    ") for note in self.notes())])

    def as_json(self) -> dict[str, Any]:
        found = self.certificate
        result: dict[str, Any] = {
            "errors": found and int(found.bound.errors),
            "rate": found and found.bound.rate,
            "delta": self.delta,
            "filter": found and found.bound.filter,
            "exact": found and bool(found.bound.exact),
            "seed": self.seed,
            "ties": self.ties,
            "predictions": found.predictions if found else [],
            "rows": self.rows.numbers[self.rows.working].tolist(),
            "labelled": int(np.count_nonzero(~self.rows.working)),
            "classes": self.rows.classes,
            "warnings": self.warnings(),
        }
        if (true := self.true_error) is not None:
            result["true_error"] = {
                **_as_json("holdout", true.nearest),
                "held_out_rows": true.held_out,
                "tree": true.tree and _as_json(TREE_BOUND, true.tree),
            }
        return result

    def table(self) -> Table:
        """The predictions by row, beside the first column that identifies the rows."""
        working = np.flatnonzero(self.rows.working)
        columns = [("row", [str(number) for number in self.rows.numbers[working]])]
        pairs = zip(self.rows.columns, self.inputs, strict=True)
        if names := [column for column, each in pairs if each.identifier]:
            name = min(names, key=lambda column: sum(map(len, column.cells)))  # Not free text.
            columns.append((name.name, [name.cells[i] for i in working]))
        if self.certificate is not None:
            columns.append(("prediction", self.certificate.predictions))
        if self.true_error is not None:
            columns.append(("holdout_model", self.true_error.nearest.predictions))
            if self.true_error.tree is not None:
                columns.append(("tree_model", self.true_error.tree.predictions))
        header, cells = zip(*columns, strict=True)
        caption = " ".join([self.claim(), *self.warnings(), self.assumption()])
        return Table(caption, header, list(zip(*cells, strict=True)))

    def claim(self) -> str:
        assert self.certificate is not None
        return str(replace(self.certificate.bound, note=""))

    def assumption(self) -> str:
        return (
            "This assumes that the unlabelled rows are a random draw from the same source as the "
            f"labelled ones. {_classes_considered(self.rows)}"
        )

    def warnings(self) -> list[str]:
        if self.certificate is None:
            return []
        bound, drift = self.certificate.bound, self.certificate.drift
        warnings = []
        if bound.empty:
            warnings.append(
                "Warning: do not rely on this bound. No guess at the missing labels is likely. "
                f"Chance alone does that at most {percent(self.delta)} of the time; otherwise the "
                "unlabelled rows are unlike the labelled ones, or belong to another class."
            )
        elif bound.errors == len(bound.predictions):
            warnings.append(f"This bound says nothing. {self._why_nothing(bound.note)}")
        elif bound.note:
            warnings.append(bound.note)
        if drift is not None:
            warnings.append(
                "Warning: the unlabelled rows look unlike the labelled ones, above all in the "
                f"column {quoted(drift.column)} (permutation test, p = {drift.p_value:g}). "
                "If they are not a random draw from the same source, the bound does not hold."
            )
        return warnings

    def notes(self) -> list[str]:
        rows = self.rows
        counts = Counter(rows.labels[~rows.working].tolist())
        classes = ", ".join(f"{counts[name]:,} {quoted(name)}" for name in rows.classes)
        notes = [
            f"Rows: {counts.total():,} labelled ({classes}) and {rows.working.sum():,} unlabelled."
        ]
        if self.certificate is not None:
            model = _OWN_MODELS.get(self.certificate.filter, _NEAREST)
            if rows.predictions is not None:
                model = "yours, from --predictions"
            notes.append(f"Predictions: {model}.")
            notes.append(
                f"Method: filter {self.certificate.bound.filter}, ties {self.ties}, "
                f"seed {self.seed}. Trying several and keeping the best bound voids it."
            )
        notes += [f"Column {quoted(each.name)}: {each.treatment}." for each in self.inputs]
        notes += [f"Column {quoted(name)}: left out, by --ignore." for name in rows.ignored]
        if missing := sum(int(each.gaps.sum()) for each in self.inputs if each.used):
            notes.append(f"In all, {counted(missing, 'missing cell')} filled and no row dropped.")
        if not any(each.used for each in self.inputs):
            notes.append("No column tells the rows apart (--keep uses one that was left out).")
        if is_plain(coordinates(self.inputs)):
            notes.append(
                "The inputs hardly vary, so the seed must be random, and is drawn afresh unless "
                f"one is given. --seed {self.seed} repeats this answer."
            )
        return notes + rows.notes

    def _why_nothing(self, note: str) -> str:
        """The cause of a bound that says nothing, and what would help."""
        n, w = len(self.rows.labels), int(self.rows.working.sum())
        needed = math.ceil(1 / Decimal(repr(self.delta)))
        if (splits := math.comb(n, w)) < needed:
            t = n - w
            while math.comb(t + w, w) < needed:
                t += 1 + t // 1000
            return (
                f"Only {splits:,} splits of these rows into labelled and unlabelled exist, so no "
                "guess at the missing labels can be rejected at this confidence. That takes at "
                f"least {t:,} labelled rows, or a larger --delta."
            )
        batch = "fewer" if 2 * w > n - w else "more"
        return (
            f"{note} What would help: more labelled rows (see `wla plan`), columns that separate "
            f"the classes better, {batch} unlabelled rows at a time, or a larger --delta."
        )

    def _true_error(self) -> list[str]:
        if (true := self.true_error) is None:
            return []
        size = len(true.held_out)
        trained = np.count_nonzero(~self.rows.working) - size
        paragraphs = [
            f"True error: with {percent(1 - Decimal(repr(self.delta)))} confidence, the holdout "
            f"model is wrong on at most {_rounded_up(true.nearest.bound)} of all future rows. It "
            f"is the nearest-neighbour classifier on {trained:,} of the labelled rows, and made "
            f"{counted(true.nearest.errors, 'error')} on the other {size:,}, held out at random "
            f"(seed {self.seed})."
        ]
        if true.tree is not None:
            paragraphs.append(
                f"For comparison, the tree model, a decision tree on the same {trained:,} rows, is "
                f"wrong on at most {_rounded_up(true.tree.bound)} (combined training and holdout "
                "bound), if no category or class exists beyond those in the file. The holdout "
                "model's bound is the answer: picking the smaller of the two would void both."
            )
        return [
            *paragraphs,
            "A true error is a long-run rate over independent rows from the same source, and any "
            "one batch may do worse. A bound on the unlabelled rows counts errors on those rows "
            "only, spends no labels on a holdout, and says nothing of future rows.",
        ]


def percent(fraction: float | Decimal) -> str:
    return f"{(100 * Decimal(str(fraction))).normalize():f}%"


def _classes_considered(rows: Rows) -> str:
    if len(rows.classes) == 1:
        return (
            f"Only {quoted(rows.classes[0])} has been seen, but a class not yet seen can still "
            "occur, so the bound allows for one; name any more with --classes."
        )
    return f"It allows for no class beyond {listed(rows.classes)}; name more with --classes."


def _as_json(method: str, tested: Tested) -> dict[str, Any]:
    return {
        "method": method,
        "bound": float(tested.bound),
        "held_out_errors": int(tested.errors),
        "predictions": tested.predictions,
    }


def _rounded_up(rate: float) -> str:
    return f"{math.ceil(1000 * rate) / 10:g}%"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
