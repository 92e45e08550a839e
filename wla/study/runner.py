"""Running a study in a claimed folder: compute what is not stored, then write the trials out."""

import hashlib
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from wla.errors import InputError
from wla.study import store
from wla.study.blocks import Block, Computed, Failure, blocks
from wla.study.design import COLUMNS, Study, describe, digest
from wla.study.manifest import Manifest
from wla.study.trial import Outcome
from wla.text import for_csv

PROGRESS_DELAY = 2  # Seconds. A shorter run shows no bar.

Executor = Callable[[Iterable[Block]], Generator[Computed, None, None]]


class StudyFailed(RuntimeError):
    """No condition gave a result. The message is one line."""


class _Progress(tqdm):
    monitor_interval = 0  # No thread, since workers are forked from this process.


def run(study: Study, manifest: Manifest, folder: Path, execute: Executor) -> Manifest:
    """Complete the study's rows in `folder`, and return the manifest that now describes them."""
    if study.trees:  # First, since only then do we learn whether its data have changed.
        manifest = _run_trees(study.trees, manifest, folder)
    failures = _compute(study, folder, execute)
    failed = {describe(c.columns): failures[c.key] for c in study.conditions if c.key in failures}
    if len(failed) == len(study.conditions) and not study.trees:
        label, failure = next(iter(failed.items()))
        if all(failure.bad_input for failure in failed.values()):
            raise InputError(failure.message)
        raise StudyFailed(f"{label}: {failure.message}")
    if study.conditions:
        columns = [name for name in COLUMNS if name != "seed" or name in study.swept]
        rows = _rows(study, columns, folder, failures)
        store.write_rows(folder / store.TRIALS, [*columns, "trial", *Outcome._fields], rows)
    manifest = manifest | {
        "finished": True,
        "failed": [{"cell": label, "error": failure.message} for label, failure in failed.items()],
    }
    store.write_manifest(folder, manifest)
    return manifest


def _compute(study: Study, folder: Path, execute: Executor) -> dict[str, Failure]:
    failures: dict[str, Failure] = {}

    def unfinished() -> Iterator[Block]:
        for block in blocks(study, skip=failures):
            if (left := block.without(store.read_block(folder, block.name))).trials:
                yield left

    total = sum(study.conditions.values())
    todo = sum(len(span) for block in unfinished() for span in block.trials.values())
    if not todo:
        return failures
    progress = _Progress(
        desc=str(folder),
        total=total,
        initial=total - todo,
        unit=" bounds",
        unit_scale=True,
        delay=PROGRESS_DELAY,
        miniters=1,
        smoothing=0.05,
        mininterval=0.2 if sys.stderr.isatty() else 2,
    )
    with progress, closing(execute(unfinished())) as results:
        for name, outcomes, failed in results:
            for key, failure in failed.items():
                failures.setdefault(key, failure)
            if outcomes:
                stored = store.read_block(folder, name)
                added = {key: stored.get(key, []) + found for key, found in outcomes.items()}
                store.write_block(folder, name, stored | added)
                progress.update(sum(map(len, outcomes.values())))
    return failures


def _rows(
    study: Study, columns: list[str], folder: Path, failures: dict[str, Failure]
) -> Iterator[tuple[Any, ...]]:
    """One block at a time. A failed condition has no rows: those that it finished are biased."""
    labels = {
        condition.key: [_safe(condition.columns[name]) for name in columns]
        for condition in study.conditions
    }
    for block in blocks(study, skip=failures):
        stored = store.read_block(folder, block.name)
        if block.without(stored).trials:
            raise StudyFailed(f"block {block.name} vanished from {folder}; repeat the command")
        conditions = [
            (labels[condition.key], span, stored[condition.key])
            for condition, span in block.trials.items()
        ]
        for number in block.numbers():
            for label, span, outcomes in conditions:
                if number in span:
                    yield (*label, number, *outcomes[number - span.start])


def _run_trees(settings: Any, manifest: Manifest, folder: Path) -> Manifest:
    """The whole experiment is one block, named after its settings and any files that it reads."""
    from wla.papers.langford import experiment as trees

    data_dir = settings.data_dir
    paths = [data_dir / f"{name}.csv" for name in trees.DATASETS] if data_dir else []
    files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()]
    name = f"trees-{digest(manifest['trees'], files)}"
    stored = results = store.read_block(folder, name)
    if not stored or (stored["missing"] and not data_dir):  # A download may work this time.
        results = asdict(trees.run(**asdict(settings)))
    checksums = manifest["checksums"] | results["checksums"]
    manifest = manifest | {"checksums": checksums, "missing": results["missing"]}
    store.check(folder, manifest)
    if results != stored:
        store.write_block(folder, name, results)
    rows = (map(_safe, row.values()) for row in results["rows"])
    store.write_rows(folder / store.TREE_TRIALS, list(results["rows"][0]), rows)
    return manifest


def _safe(value: Any) -> Any:
    return for_csv(value) if isinstance(value, str) else value
