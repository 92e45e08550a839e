"""What the figures show, and the options of `wla report`."""

import matplotlib
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from wla.cli import main
from wla.filters import BY_NAME
from wla.papers.palette import look_of
from wla.reports import build

SOME = [(0, 1), (1, 3), (2, 1), (0, 0)]


def legend(figure):
    (found,) = figure.legends
    pairs = zip(found.get_texts(), found.legend_handles, strict=True)
    return {text.get_text().strip(): to_hex(key.get_color()).upper() for text, key in pairs}


def test_no_two_filters_share_a_colour():
    names = [*BY_NAME, "cv", "limit", "a user's own"]
    assert len({look_of(name).colour for name in names}) == len(names)


def test_a_filter_keeps_its_colour_and_is_named_in_plain_words(run, drawn):
    for w in (4, 5):
        run.add(SOME, w=w, filter="double").add(SOME, w=w, filter="sampled", partitions=1000)
        run.add(SOME, w=w, filter="sampled", partitions=100)
    build(run.store())
    build(run.store("table9"))
    sweep, table = map(legend, drawn[:2])
    assert list(sweep)[:3] == ["double", "sampled, 1000 splits", "sampled, 100 splits"]
    assert sweep["double"] == table["double"] == look_of("double").colour
    assert sweep["sampled, 1000 splits"] == table["sampled"] != sweep["sampled, 100 splits"]


@pytest.mark.parametrize("sizes", [(4,), (4, 5)])
def test_a_sweep_shows_failures_and_the_error_of_a_weaker_model(run, drawn, sizes):
    for w in sizes:
        run.add(SOME, w=w).add([(3, 2)] * 4, w=w, filter="holdout")
    build(run.store())
    axis = len(sizes) - 1  # Dots run across, and curves up.
    shown = {
        (axes.xaxis, axes.yaxis)[axis].get_label_text(): [
            bars.lines[0].get_xydata()[0, axis] for bars in axes.containers
        ]
        for axes in drawn[0].axes
    }
    assert shown == {
        "Mean margin": [0.125, -0.25],
        "Failure rate": [0.25, 1],
        "Mean error": [0.1875, 0.75],
    }


def test_width_and_style_reach_the_files_and_go_no_further(run, drawn, real_figures):
    before = dict(matplotlib.rcParams)
    style = run.add(SOME).store() / "mine.mplstyle"
    style.write_text("font.family: serif\nfont.size: 7\npdf.fonttype: 3\n")
    assert main(["report", str(run.folder), "--width", "3.25", "--style", str(style)]) == 0
    assert Image.open(run.folder / "figures/error_against_bound.png").width == 650
    pdf = (run.folder / "figures/error_against_bound.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 234 " in pdf and b"DejaVuSerif" in pdf and b"DejaVuSans" not in pdf
    assert b"/Type3" not in pdf
    assert drawn[0].axes[0].xaxis.label.get_size() == 7
    assert dict(matplotlib.rcParams) == before


def test_a_style_by_name(run, drawn):
    assert main(["report", str(run.add(SOME).store()), "--style=ggplot"]) == 0
    assert to_hex(drawn[0].axes[0].get_facecolor()) == "#e5e5e5"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--width", "85"], "3 to 20 inches"),
        (["--width", "nan"], "3 to 20 inches"),
        (["--width", "wide"], "invalid float"),
        (["--style", "gplot"], "ggplot"),
        (["--style", "."], "no readable file"),
        (["--colour"], "usage"),
    ],
)
def test_a_bad_option_gets_one_line_and_writes_nothing(run, capsys, flags, cause):
    assert main(["report", str(run.add(SOME).store()), *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (run.folder / "summary.csv").exists()
