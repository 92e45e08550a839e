"""A table's rows and coordinates, in the shape that the certificate's wording expects."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wla import spreadsheet
from wla.encoding import Encoder


@dataclass(frozen=True)
class Input:
    name: str
    treatment: str
    coordinates: np.ndarray
    gaps: np.ndarray
    categories: np.ndarray | None = None
    identifier: bool = False

    @property
    def used(self) -> bool:
        return self.coordinates.shape[1] > 0


class Rows:
    def __init__(self, rows: spreadsheet.Rows) -> None:
        self._rows, self.source, self.labels = rows, rows.sheet.name, rows.labels.astype(str)
        theirs = None if rows.predictions is None else rows.predictions.astype(str)
        self.predictions = None if theirs is None else theirs[rows.working]
        self.audited = theirs if rows.audit else None
        self.ignored = [column.name for column in rows.ignored]
        notes = rows.notes + Encoder.fit([] if rows.audit else rows.columns, keep=rows.kept).notes
        self.warnings = [str(note) for note in notes if note.warning]
        self.notes = [str(note) for note in notes if not note.warning]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("_rows"), name)

    def inputs(self, basis: np.ndarray | None = None) -> list[Input]:
        found = []
        treatments = Encoder.fit(self.columns, basis, self.kept).treatments
        for each, column in zip(treatments, self.columns, strict=True):
            X = each.apply(column)
            X = X if isinstance(X, np.ndarray) else X.toarray()
            names = each.kind in (spreadsheet.Kind.IDENTIFIER, spreadsheet.Kind.RUNNING)
            found.append(Input(each.name, str(each), X, column.gaps, each.codes(column), names))
        return found


def read_rows(*given: Any, **options: Any) -> Rows:
    return Rows(spreadsheet.read_rows(*given, **options))


def coordinates(inputs: list[Input]) -> np.ndarray:
    blocks = [each.coordinates for each in sorted(inputs, key=lambda x: x.name) if each.used]
    return np.hstack(blocks, dtype=float) if blocks else np.zeros((len(inputs[0].gaps), 1))
