"""Looking into output folders, and waiting for things to happen."""

import csv
import json
import time
from pathlib import Path

from wla.data.datasets import iris
from wla.filters import BY_NAME
from wla.study.design import Component, Condition, Method, Setting, Study


def loo_study(trials, filter=None):
    """A small study, built with no command line."""
    setting = Setting(iris(), 10, 2, 0, Component("1nn", None, {}), None)
    method = Method(Component("loo", filter or BY_NAME["loo"](), {}), "shared", {})
    return Study({Condition(setting, method, 0.1): trials}, {})


def rows(folder, name="trials.csv", **where):
    with Path(folder, name).open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if where.items() <= row.items()]


def manifest(folder):
    return json.loads(Path(folder, "manifest.json").read_bytes())


def trials(folder):
    return Path(folder, "trials.csv").read_bytes()


def blocks(folder):
    return sorted(Path(folder).glob("blocks/[!.]*"))


def snapshot(folder):
    """Enough to tell whether anything was written, even with the same bytes."""
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_ino, path.is_file() and path.read_bytes())
        for path in Path(folder).rglob("*")
    }


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
