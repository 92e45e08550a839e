import csv
import gzip
import json
from pathlib import Path

import pytest

from wla.text import for_csv

CELL = {
    **{"dataset": "iris", "classifier": "1nn", "filter": "loo", "partitions": "", "options": ""},
    **{"ties": "independent", "t": 40, "w": 4, "delta": 0.1},
}


class Run:
    """An output folder with the trials that a test chooses."""

    def __init__(self, folder):
        self.folder, self.cells, self.rows = folder, [], []

    def add(self, outcomes, *, exact=1, used=None, **settings):
        """A cell with a trial for each (errors, bound) of `outcomes`."""
        cell = CELL | settings
        self.cells.append(cell)
        for trial, (errors, bound) in enumerate(outcomes):
            outcome = {"errors": errors, "bound": bound, "exact": exact}
            self.rows.append(cell | {"trial": trial} | outcome | {"used": used or cell["filter"]})
        return self

    def store(self, *experiments, failed=()):
        manifest = {
            **{"format_version": 1, "experiments": experiments, "cells": self.cells},
            **{"failed": failed, "missing": {}, "versions": {"wla": "0.1.0"}},
        }
        (self.folder / "manifest.json").write_text(json.dumps(manifest))
        with (self.folder / "trials.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(self.rows[0])
            writer.writerows([for_csv(str(value)) for value in row.values()] for row in self.rows)
        return self.folder

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def csv(self, name):
        return list(csv.DictReader(self.text(name).splitlines()))


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """What release 8e07ab8 stored for `experiment=paper trials=3 splits=2`. Not to be changed."""
    folder = tmp_path_factory.mktemp("released")
    for path in Path(__file__).with_name("release").glob("*.gz"):
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder
