"""A folder that the last release stored, with trials, trees and the tightness study."""

import shutil

from wla.cli import main

SUMMARIES = ("summary.csv", "trees.csv")


def test_it_rebuilds_to_the_same_summaries(released, tmp_path):
    folder = shutil.copytree(released, tmp_path / "run", ignore=shutil.ignore_patterns(*SUMMARIES))
    assert main(["report", str(folder)]) == 0
    for name in SUMMARIES:
        assert (folder / name).read_bytes() == (released / name).read_bytes()
