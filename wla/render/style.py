"""The look that all figures share, and how they are saved."""

import io
import warnings
from pathlib import Path
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from wla.files import atomic

# Okabe and Ito's palette, which colour-blind readers can tell apart: blue, vermilion, green,
# orange, purple, sky blue, grey, black.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#7F7F7F", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
INK = "#222222"
FAINT = "#E4E4E4"

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#888888",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": FAINT,
    "xtick.color": "#555555",
    "ytick.color": "#555555",
}


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] = (7.0, 4.0),
    layout: Literal["constrained"] | None = "constrained",
    **options: Any,
) -> tuple[Figure, Any]:
    """A figure of `size` inches and its axes: `pyplot.subplots` with no global state."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout=layout)
        axes = figure.subplots(rows, columns, **options)
    for panel in figure.axes:
        panel.tick_params(labelsize=9, color="#888888", labelcolor="#444444")
        panel.tick_params(grid_color=FAINT)
    return figure, axes


def save(figure: Figure, folder: Path, name: str) -> Path:
    """Write `figures/NAME.png` and `.pdf` under `folder`, free of dates. Returns the PNG."""
    png = folder / "figures" / f"{name}.png"
    png.parent.mkdir(parents=True, exist_ok=True)
    pixels = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # A user's label in a script that the font lacks is no reason to alarm them.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(pixels, format="png", dpi=150, pil_kwargs={"compress_level": 0})
        figure.set_layout_engine(None)  # Laying out costs as much as drawing: do it once.
        with atomic(png.with_name(f"{name}.pdf")) as temporary:
            figure.savefig(temporary, metadata={"CreationDate": None})
    # Charts have few colours, so a palette makes the file a third of the size.
    with atomic(png) as temporary:
        Image.open(pixels).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(temporary)
    return png
