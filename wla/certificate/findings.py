"""Everything that `certify` finds out about a table, before it is put into words."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wla.certificate.claims import Claims, Evidence, claims_at
from wla.certificate.drift import Drift
from wla.certificate.inputs import Input, Rows
from wla.certificate.true_error import TrueError

OTHER_DELTAS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class Batch:
    """The findings on the working rows."""

    claims: Claims
    evidence: Evidence
    places: np.ndarray  # Where each working row of the file comes in the bounds' own order.
    drift: Drift | None

    @property
    def predictions(self) -> list[str]:
        return self.claims.bound.predictions[self.places].tolist()

    @property
    def reviewed(self) -> np.ndarray:
        return self.claims.reviewed[self.places]

    @cached_property
    def curve(self) -> list[Claims]:
        """The claims at several deltas. Only the one chosen beforehand is certified."""
        others = [delta for delta in OTHER_DELTAS if delta != self.claims.delta]
        found = claims_at(others, self.evidence, self.claims.positive)
        return sorted([self.claims, *found], key=lambda claims: claims.delta)


@dataclass(frozen=True)
class Source:
    name: str
    checksum: str  # SHA-256.
    is_file: bool  # Otherwise the checksum is of the cells as they were read.


@dataclass(frozen=True)
class Findings:
    rows: Rows
    inputs: list[Input]
    batch: Batch | None  # None if there are no working rows.
    true_error: TrueError | None
    options: dict[str, Any]  # Those that the caller chose.
    classifier: str | None  # None in an audit.
    delta: float
    ties: str
    seed: int
    plain: bool  # Whether the inputs vary too little for a fixed seed.
    files: list[Path]  # Never to be written over.
    sources: list[Source]
    repetition: str

    @property
    def t(self) -> int:
        return int(np.count_nonzero(~self.rows.working))

    @property
    def w(self) -> int:
        return len(self.rows.labels) - self.t

    @property
    def checked_errors(self) -> int:
        """The errors of an audited model on the labelled rows."""
        return int(np.sum((self.rows.labels != self.rows.audited) & ~self.rows.working))


def classes_considered(rows: Rows) -> list[str]:
    """Their number steers the method, so predictions for the working rows must not add to it.

    A lone class counts as two in any case.
    """
    return rows.classes if len(rows.classes) <= 2 else rows.given_classes
