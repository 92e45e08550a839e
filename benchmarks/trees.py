"""The whole decision-tree experiment, from start-up to its report."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, python_cost


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:

        def run(name: str, *settings: str) -> tuple[float, float]:
            # An empty data_dir keeps the network out of the timing, and shuttle's 15 rows too.
            places = f"data_dir={scratch}", f"output={Path(scratch) / name}"
            cost = python_cost("run.py", "experiment=trees", *places, *settings)
            return cost.seconds, cost.megabytes

        run("compile", "splits=1")
        seconds, megabytes = run("one", "workers=1")
        shared, _ = run("two", "workers=2")
        one, two = (Path(scratch, name, "tree_trials.csv").read_bytes() for name in ("one", "two"))
    if one != two:
        raise RuntimeError("the tree experiment gave other rows on two workers")
    yield Result("tree experiment, time", seconds, "s")
    yield Result("tree experiment, memory", megabytes, "MB")
    yield Result("two workers on the tree experiment", seconds / shared, "times as fast")
