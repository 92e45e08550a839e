"""Langford's experiment: every tree bound on 13 categorical data sets."""

import csv
import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wla.data import bundled, uci
from wla.errors import InputError, check_count, check_fraction
from wla.papers.langford.variants import VARIANTS, Variant
from wla.trees.bounds import Learned, split
from wla.trees.combining import REGIONS
from wla.trees.id3 import Tree, grow
from wla.trees.occam import binomial_bound
from wla.trees.sample import Attribute, Sample, encode
from wla.trees.shell import Shell

DATASETS = (
    *("adult", "shroom", "audio", "balance", "car", "votes", "krkp"),
    *("lung", "nursery", "postop", "shuttle", "soybean", "yellow"),
)
HOLDOUT = 0.2
_SHUTTLE_ID, _SHUTTLE_ROWS, _SHUTTLE_COLUMNS = 88, 15, 7
_GET_SHUTTLE = (
    f"Run with a network connection and no data_dir=, or save UCI data set {_SHUTTLE_ID} (Shuttle "
    "Landing Control) as shuttle.csv, with a header and the class last, and name its folder as "
    "data_dir="
)

Row = dict[str, Any]


@dataclass(frozen=True)
class Trees:
    """The settings of the experiment."""

    delta: float
    seed: int
    splits: int
    data_dir: Path | None


@dataclass(frozen=True)
class TreeResults:
    """A row holds one bound on one tree. Its `variant` is one of:

    - "standard": the paper's experiment;
    - "both" or "either": the combined bounds in that rejection region;
    - "part": a training bound on a split's training rows, as it enters a combined bound;
    - the name of one of `VARIANTS`.
    """

    rows: list[Row] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)


def run(*, delta: float, seed: int, data_dir: Path | str | None, splits: int = 21) -> TreeResults:
    """Shuttle is read from `data_dir` or, only if there is none, downloaded."""
    delta = check_fraction("delta", delta)
    seed, splits = check_count("seed", seed, least=0), check_count("splits", splits)
    if data_dir is not None and not Path(data_dir).is_dir():
        raise InputError(f"data_dir must be a folder of CSV files, and {data_dir} is not a folder")
    seeds = range(seed * splits, (seed + 1) * splits)
    results = TreeResults()
    for name in DATASETS:
        try:
            table, results.checksums[name] = _load(name, data_dir)
        except InputError as error:
            results.missing[name] = f"{error}. {_GET_SHUTTLE}" if name == "shuttle" else str(error)
            continue
        # The schema of the whole file stands in for the set's documentation.
        columns = [Attribute.observed(name, cells) for cells in table.T.tolist()]
        rows = list(_standard(encode(columns[:-1], columns[-1]), delta, seeds))
        for variant in VARIANTS:
            if name in variant.datasets:
                rows += _varied(variant, columns, delta, seeds)
        results.rows.extend({"dataset": name, "delta": delta} | row for row in rows)
    return results


def _load(name: str, data_dir: Path | str | None) -> tuple[np.ndarray, str]:
    if name != "shuttle":
        return bundled.load(name)[1], bundled.checksum(name)
    path = uci.fetch(_SHUTTLE_ID) if data_dir is None else Path(data_dir) / "shuttle.csv"
    try:
        content = path.read_bytes()
        rows = [row for row in csv.reader(io.StringIO(content.decode(), newline="")) if row][1:]
    except (OSError, UnicodeError, csv.Error):
        raise InputError(f"there is no readable {path.name} in data_dir") from None
    if [len(row) for row in rows] != [_SHUTTLE_COLUMNS] * _SHUTTLE_ROWS:
        raise InputError(
            f"{path.name} is not a header and {_SHUTTLE_ROWS} rows of {_SHUTTLE_COLUMNS} values"
        )
    return np.char.strip(np.array(rows)), hashlib.sha256(content).hexdigest()


def _standard(sample: Sample, delta: float, seeds: range) -> Iterator[Row]:
    whole = Learned.on(sample, delta, np.random.default_rng(seeds[0]))
    yield from _rows("standard", whole.training_bounds(delta), whole.tree, sample, whole.shell)
    for number, seed in enumerate(seeds):
        rng = np.random.default_rng(seed)
        train, test = split(sample, HOLDOUT, rng.permutation(len(sample)))
        learned = Learned.on(train, delta, rng)
        parts = learned.training_bounds(delta)
        variants = {"part": {"micro": parts["micro"], "shell": parts["shell"]}} | {
            region.replace("product", "standard"): learned.tested_bounds(test, delta, region)
            for region in REGIONS
        }
        for variant, bounds in variants.items():
            yield from _rows(variant, bounds, learned.tree, train, learned.shell, (number, test))


def _varied(
    variant: Variant, columns: list[Attribute], delta: float, seeds: range
) -> Iterator[Row]:
    *attributes, label = variant.recode(columns)
    sample = encode(attributes, label)
    tree = variant.prune(grow(sample), len(sample), delta)
    shell = Shell.of(tree, sample, np.random.default_rng(seeds[0]))
    bounds = Learned(tree, sample, shell).training_bounds(delta)
    yield from _rows(variant.name, bounds, tree, sample, shell)
    for number, order in enumerate(variant.orders(len(sample), seeds)):
        train, test = split(sample, HOLDOUT, order)
        tree = variant.prune(grow(train), len(train), delta)
        bounds = {"holdout": binomial_bound(len(test), tree.errors(test), 0.0, delta)}
        yield from _rows(variant.name, bounds, tree, train, None, (number, test))


def _rows(
    variant: str,
    bounds: dict[str, float],
    tree: Tree,
    train: Sample,
    shell: Shell | None,
    held_out: tuple[int, Sample] | None = None,
) -> Iterator[Row]:
    evidence = {
        "nodes": len(tree),
        "length": tree.length,
        "train_rows": len(train),
        "train_errors": tree.training_errors,
        "test_rows": len(held_out[1]) if held_out else 0,
        "test_errors": tree.errors(held_out[1]) if held_out else 0,
    }
    for bound, value in bounds.items():
        yield {
            "variant": variant,
            "bound": bound,
            "split": held_out[0] if held_out else None,
            "value": value,
            "sampled": int(bool(shell and shell.draws) and bound.endswith("shell")),
        } | evidence
