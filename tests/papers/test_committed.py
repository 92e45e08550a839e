"""outputs/paper, which holds the rows that its report is made from."""

import shutil
from pathlib import Path

import pytest
from matplotlib.colors import to_hex

from wla.cli import main

PAPER = Path(__file__).parents[2] / "outputs/paper"
ROWS = ("manifest.json", "trials.csv.gz", "tree_trials.csv.gz")


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("[!.]*.*")}


@pytest.mark.slow
def test_the_rows_give_every_table_and_figure_in_another_style(tmp_path, drawn, real_figures):
    for name in ROWS:
        shutil.copy(PAPER / name, tmp_path)
    assert main(["report", str(tmp_path), "--style", "ggplot"]) == 0
    assert files(tmp_path) == files(PAPER)
    for name in files(PAPER):
        if name.suffix in (".csv", ".md", ".tex"):
            assert (tmp_path / name).read_bytes() == (PAPER / name).read_bytes(), name

    assert len(drawn) == len(list(PAPER.glob("figures/*.pdf")))
    assert {to_hex(figure.axes[0].get_facecolor()) for figure in drawn} == {"#e5e5e5"}
    for path in tmp_path.glob("figures/*.pdf"):
        assert b"/FontFile2" in path.read_bytes() and b"/Type3" not in path.read_bytes(), path
