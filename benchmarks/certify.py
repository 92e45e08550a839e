"""`wla certify` as a user runs it: start-up included, kernels already compiled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Cost, Result, python_cost

WORKING_ROWS = 10


def measure() -> Iterator[Result]:
    example = _cost(Path("docs/examples/study.csv"))
    yield Result("certify study.csv", example.seconds, "s")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_cost(_table(Path(folder), t)) for t in (1_000, 10_000))
    yield Result("certify 10,000 labelled rows", large.seconds, "s")
    yield Result("certify 10,000 labelled rows, memory", large.megabytes, "MB")
    name = "certify 10,000 against 1,000 labelled rows"
    yield Result(f"{name}, time", large.seconds / small.seconds, "times")
    yield Result(f"{name}, memory", large.megabytes / small.megabytes, "times")


def _cost(path: Path) -> Cost:
    command = ("run.py", "certify", str(path), "--label", "outcome")
    _, *costs = (python_cost(*command) for _ in range(4))  # The first run may compile.
    return sorted(costs, key=lambda cost: cost.seconds)[1]


def _table(folder: Path, t: int) -> Path:
    """An identifier, four measurements, a category and a noisy label."""
    rng = np.random.default_rng(t)
    lines = ["id,a,b,c,d,site,outcome"]
    for i, x in enumerate(rng.normal(size=(t + WORKING_ROWS, 4))):
        label = "" if i >= t else "yes" if x[0] + x[1] > rng.normal(scale=0.5) else "no"
        site = rng.choice(["north", "south", "west"])
        lines.append(",".join([f"R{i}", *(f"{value:.4f}" for value in x), site, label]))
    path = folder / f"{t}.csv"
    path.write_text("\n".join(lines) + "\n")
    return path
