"""The data sets that studies draw their trials from. Each function is a `dataset=` option."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wla.data import bundled, synthetic
from wla.errors import InputError, check_count

PAPER_CUBE = (1100, 0)  # Rows and seed of the cubes that go by their plain names.


@dataclass(frozen=True)
class Dataset:
    """Numeric inputs and labels coded from 0, under the name that results carry."""

    name: str
    checksum: str
    X: np.ndarray = field(compare=False)
    y: np.ndarray = field(compare=False)
    classes: np.ndarray = field(compare=False)
    notes: tuple[str, ...] = field(compare=False)

    @classmethod
    def of(cls, name: str, X: np.ndarray, y: np.ndarray, notes: Sequence[str] = ()) -> "Dataset":
        X = np.ascontiguousarray(X, dtype="<f8")
        labels, codes = np.unique(y, return_inverse=True)
        if len(labels) < 2:
            raise InputError(f"{name} has only one class; a study needs at least two")
        digest = hashlib.sha256(X.tobytes() + codes.astype("<i8").tobytes())
        return cls(name, digest.hexdigest(), X, codes, np.arange(len(labels)), tuple(notes))


def iris() -> Dataset:
    X, y = _bundled("iris")
    return Dataset.of("iris", X[:100], y[:100])


def iris3() -> Dataset:
    return Dataset.of("iris3", *_bundled("iris"))


def pima() -> Dataset:
    X, y = _bundled("pima")
    return Dataset.of("pima", (X - X.mean(axis=0)) / X.std(axis=0), y)


def cube_linear(rows: int, seed: int) -> Dataset:
    return _cube("cube_linear", synthetic.linear_cube, rows, seed)


def cube_xor(rows: int, seed: int) -> Dataset:
    return _cube("cube_xor", synthetic.xor_cube, rows, seed)


def file(
    path: str | None,
    label: str | None,
    ignore: list[str],
    sheet: str | None,
    encoding: str | None,
    decimal: str | None,
) -> Dataset:
    if path is None:
        raise InputError("dataset=file needs dataset.path=, a CSV, TSV or xlsx file")
    source = Path(path).expanduser()
    return _table(
        source.name, source, label, ignore=ignore, sheet=sheet, encoding=encoding, decimal=decimal
    )


def uci(id: int | None, label: str | None, ignore: list[str]) -> Dataset:
    from wla.data.uci import fetch

    if id is None:
        raise InputError("dataset=uci needs dataset.id=, the set's number in the UCI repository")
    return _table(f"uci_{id}", fetch(check_count("dataset.id", id)), label, ignore=ignore)


def _table(name: str, path: Path, label: str | None, **options: Any) -> Dataset:
    from wla.spreadsheet import labelled_rows

    try:
        return Dataset.of(name, *labelled_rows(path, label, **options))
    except InputError as error:  # The reader advises flags of `certify`; here they are keys.
        flag = r"--(label|ignore|sheet|encoding|decimal)\b ?"
        raise InputError(re.sub(flag, r"dataset.\1=", str(error))) from None


def _bundled(name: str) -> tuple[np.ndarray, np.ndarray]:
    _, rows = bundled.load(name)
    return rows[:, :-1].astype(float), rows[:, -1]


def _cube(
    name: str, generate: Callable[[int, int], tuple[np.ndarray, np.ndarray]], rows: int, seed: int
) -> Dataset:
    rows, seed = check_count("dataset.rows", rows, 2), check_count("dataset.seed", seed, 0)
    if (rows, seed) != PAPER_CUBE:  # Other points must not be compared with the paper's.
        name += f"(rows={rows}, seed={seed})"
    return Dataset.of(name, *generate(rows, seed))
