import csv
import gzip
import json
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image

from wla.text import for_csv

CONDITION = {
    **{"dataset": "iris", "classifier": "1nn", "filter": "loo", "partitions": "", "options": ""},
    **{"ties": "independent", "t": 40, "w": 4, "delta": 0.1},
}


class Run:
    """An output folder with the trials that a test chooses."""

    def __init__(self, folder):
        self.folder, self.conditions, self.rows = folder, [], []

    def add(self, outcomes, *, exact=1, used=None, filter_options=None, **settings):
        """A condition with a trial for each (errors, bound) of `outcomes`."""
        labels, outcomes = CONDITION | settings, list(outcomes)
        entry = {"seed": 0, "partitions": None} | {k: v for k, v in labels.items() if v != ""}
        entry |= {"options": labels["options"], "trials": len(outcomes)}
        self.conditions.append(entry | {"definition": {"filter": filter_options or {}}})
        for trial, (errors, bound) in enumerate(outcomes):
            outcome = {"errors": errors, "bound": bound, "exact": exact}
            self.rows.append(
                labels | {"trial": trial} | outcome | {"used": used or labels["filter"]}
            )
        return self

    def store(self, *experiments, failed=()):
        manifest = {
            **{"format_version": 1, "experiments": experiments, "cells": self.conditions},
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


@pytest.fixture(autouse=True)
def drawn(monkeypatch, request):
    """The figures that were saved. Unless a test asks for `real_figures`, the files are stubs,
    since turning a figure into pixels is most of a report's time."""
    figures, savefig = [], Figure.savefig

    def save(figure, target, **options):
        if figure not in figures:
            figures.append(figure)
        if "real_figures" in request.fixturenames:
            savefig(figure, target, **options)
        else:
            Image.new("RGB", (1, 1)).save(target, "png", dpi=(72, 72))

    monkeypatch.setattr(Figure, "savefig", save)
    return figures


@pytest.fixture
def real_figures():
    """Figures are really drawn."""
