"""`wla certify` as a user runs it: start-up included, kernels already compiled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Cost, Result, python_cost

WORKING_ROWS = 10


def measure(unit: float) -> Iterator[Result]:
    example = _cost(Path("docs/examples/study.csv"))
    yield Result("certify study.csv", example.seconds / unit, "units", target=15)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_cost(_table(Path(folder), t)) for t in (1_000, 10_000))
    yield Result("certify 10,000 labelled rows", large.seconds / unit, "units")
    yield Result("certify 10,000 labelled rows, memory", large.megabytes, "MB")
    name = "certify 10,000 against 1,000 labelled rows"
    yield Result(f"{name}, time", large.seconds / small.seconds, "times", target=20)
    yield Result(f"{name}, memory", large.megabytes / small.megabytes, "times", target=20)
    with tempfile.TemporaryDirectory() as folder:
        long, wide = (_cost(_numbers(Path(folder), *size)) for size in [(40_000, 20), (1_980, 384)])
    yield Result(
        "certify 40,000 labelled rows of 20 numbers", long.seconds / unit, "units", target=50
    )
    yield Result("certify 2,000 rows of 384 numbers", wide.seconds / unit, "units", target=15)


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


def _numbers(folder: Path, t: int, columns: int, w: int = 20) -> Path:
    """Measurements, or the numbers of an embedding, and a noisy label."""
    rng = np.random.default_rng(t)
    X = rng.normal(size=(t + w, columns))
    labels = np.where(X[:, 0] + X[:, 1] > rng.normal(scale=0.5, size=t + w), "yes", "no")
    labels[t:] = ""
    header = [*(f"x{j}" for j in range(columns)), "outcome"]
    path = folder / f"{t}.csv"
    np.savetxt(path, np.vstack([header, np.c_[np.char.mod("%.5f", X), labels]]), "%s", ",")
    return path
