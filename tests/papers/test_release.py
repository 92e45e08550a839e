"""A folder that the last release stored, with trials, trees and the tightness study."""

import shutil

from wla.cli import main

SUMMARIES = ("summary.csv", "trees.csv")


def test_it_rebuilds_to_the_same_summaries(released, tmp_path, real_figures, drawn):
    folder = shutil.copytree(released, tmp_path / "run", ignore=shutil.ignore_patterns(*SUMMARIES))
    assert main(["report", str(folder)]) == 0
    for name in SUMMARIES:
        assert (folder / name).read_bytes() == (released / name).read_bytes()

    assert len(drawn) == len(list(folder.glob("figures/*.pdf"))) == 12
    for path in folder.glob("figures/*.pdf"):
        assert b"/FontFile2" in path.read_bytes() and b"/Type3" not in path.read_bytes(), path
    roles = (folder / "tightness.csv").read_text()
    assert roles.count(",holdout 20%,holdout (share=0.2),none,") == 14
