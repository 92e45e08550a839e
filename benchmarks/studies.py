"""Whole studies, start-up and reports included: the paper's tables, workers, and more trials."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT, Cost, Result, last_release, python_cost

SWEEP = "-m dataset=pima filter=sampled,loo delta=0.1,0.2"
REPEATS = 2


def measure() -> Iterator[Result]:
    with last_release() as release:
        yield from _against_release(release)

    # In turns, so that a passing load on the machine slows both sides.
    turns = [[_fresh(f"{SWEEP} trials=4000 workers={n}") for n in (1, 2)] for _ in range(REPEATS)]
    one, two = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*turns, strict=True))
    yield Result("sweep of 4000 trials", one.seconds, "s")
    yield Result("two workers on it", one.seconds / two.seconds, "times as fast")

    with TemporaryDirectory() as folder:
        long = _run(f"{SWEEP} trials=40000 workers=1", folder)
        before = _blocks(folder)
        rerun = _run(f"{SWEEP} trials=40000 workers=1", folder)
        repeated = _blocks(folder) - before
    yield Result("ten times the trials", long.seconds / one.seconds, "times the time")
    yield Result("ten times the trials", long.megabytes / one.megabytes, "times the memory")
    shared = _fresh(f"{SWEEP} trials=40000 workers=2")
    yield Result("two workers on 40,000 trials", long.seconds / shared.seconds, "times as fast")
    yield Result("rerun of 40,000 trials", len(repeated), "blocks repeated")
    yield Result("rerun of 40,000 trials", rerun.seconds, "s")


def _against_release(release: Path) -> Iterator[Result]:
    def both(command: str) -> tuple[Cost, Cost]:
        return _fresh(command), _fresh(command, release)

    both("experiment=tables trials=1")  # Compiles whatever is not yet cached.
    tables, before = both("experiment=tables workers=1")
    yield Result("experiment=tables, one core", tables.seconds, "s")
    yield Result("the same", tables.seconds / before.seconds, "of the last release's time")
    yield Result("the same, peak memory", tables.megabytes, "MB")
    tables, before = both("experiment=tables")
    yield Result("experiment=tables, every core", tables.seconds, "s")
    yield Result("the same", tables.seconds / before.seconds, "of the last release's time")


def _run(command: str, folder: str, root: Path = ROOT, **environment: str) -> Cost:
    return python_cost("run.py", *command.split(), f"output={folder}", root=root, **environment)


def _fresh(command: str, root: Path = ROOT, **environment: str) -> Cost:
    with TemporaryDirectory() as folder:
        return _run(command, folder, root, **environment)


def _blocks(folder: str) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in Path(folder, "blocks").iterdir()}
