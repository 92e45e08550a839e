"""The look that all figures share, and how they are made and saved.

Build a figure inside `with styled():`, or in a function decorated with `@styled()`. Matplotlib
reads its settings as each line and letter is made, and outside they are the user's own.
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from wla.errors import InputError
from wla.files import atomic

# Okabe and Ito's palette, which colour-blind readers can tell apart: blue, vermilion, green,
# orange, purple, sky blue, grey, black.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#7F7F7F", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
INK, GUIDE, FAINT, DANGER = "#222222", "#999999", "#E4E4E4", "#FBEDE3"

PAGE = 7.0
"""The width in inches of a figure across a page."""
_LETTERS, _SMALLEST_LETTERS = 8.5, 5.5  # Points.
_DPI = 200

_STYLE: dict[Any, Any] = {
    "pdf.fonttype": 42,  # Embedded TrueType. Many venues refuse the default, Type 3.
    "figure.constrained_layout.h_pad": 0.05,
    "figure.constrained_layout.w_pad": 0.05,
    "figure.titlesize": "medium",
    "figure.labelsize": "medium",
    "text.color": INK,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # Saves measuring every tick to place a title.
    "axes.labelcolor": INK,
    "axes.edgecolor": "#888888",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": FAINT,
    "legend.frameon": False,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.5,
    **{f"{axis}tick.color": "#888888" for axis in "xy"},
    **{f"{axis}tick.labelcolor": "#444444" for axis in "xy"},
}


class _Asked(NamedTuple):
    width: float | None


_asked: ContextVar[_Asked | None] = ContextVar("asked", default=None)


@contextmanager
def styled(width: float | None = None, style: str | None = None) -> Iterator[None]:
    """Our look, then the Matplotlib `style`, for figures `width` inches wide.

    Inside another `styled`, the outer one's choices hold.
    """
    if _asked.get():
        yield
        return
    letters = max(_LETTERS * min((width or PAGE) / PAGE, 1) ** 0.5, _SMALLEST_LETTERS)
    scale = letters / _LETTERS
    sizes = {"font.size": letters, "lines.markersize": 4.5 * scale, "lines.linewidth": 1.3 * scale}
    token = _asked.set(_Asked(width))
    try:
        # From the defaults, so that a matplotlibrc cannot make two machines' reports differ.
        with matplotlib.style.context(["default", _STYLE | sizes]):
            if style:
                _apply(style)
            yield
    finally:
        _asked.reset(token)


def _apply(style: str) -> None:
    try:
        # Matplotlib would also fetch an address, which a Path cannot be.
        matplotlib.style.use(style if style in matplotlib.style.available else Path(style))
    except (OSError, ValueError):
        names = ", ".join(matplotlib.style.available)
        raise InputError(f"the style {style} is no readable file, nor one of {names}") from None


class Margins(NamedTuple):
    """The room around and between a figure's panels, in heights of a letter."""

    left: float
    right: float
    top: float
    bottom: float
    across: float = 0
    down: float = 0


@styled()
def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] = (PAGE, 4.0),
    margins: Margins | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """A figure and its axes: `pyplot.subplots` with no global state.

    `size` is in inches, unless another width was asked for. Give `margins` where the labels are
    known beforehand, since computing them takes as long as drawing.
    """
    width, height = size
    letter = rcParams["font.size"]
    if (asked := _asked.get()) and asked.width:
        # A narrow figure keeps the height that its lines of text need.
        width, height = asked.width, height * max(asked.width / width, letter / _LETTERS)
    figure = Figure(figsize=(width, height), layout=None if margins else "constrained")
    if margins:
        left, right, top, bottom, across, down = (letter / 72 * room for room in margins)
        figure.subplots_adjust(
            left=left / width,
            right=1 - right / width,
            top=1 - top / height,
            bottom=bottom / height,
            wspace=across * columns / (width - left - right - across * (columns - 1)),
            hspace=down * rows / (height - top - bottom - down * (rows - 1)),
        )
    return figure, figure.subplots(rows, columns, **options)


def add_legend(figure: Figure, keys: Sequence[Any], **options: Any) -> None:
    """Below the panels, in as few rows as the figure's width allows."""
    lengths = [3.5 + 0.56 * len(key.get_label()) for key in keys]  # In heights of a letter.
    room = figure.get_figwidth() * 72 / rcParams["font.size"]
    for rows in range(1, len(keys) + 1):
        columns = [max(lengths[start : start + rows]) for start in range(0, len(keys), rows)]
        if sum(columns) <= room:
            break
    place = "outside lower center" if figure.get_layout_engine() else "lower center"
    # A legend drops a label that starts with an underscore; the space protects it.
    labels = [f" {key.get_label()}" for key in keys]
    figure.legend(keys, labels, loc=place, ncols=len(columns), **options)


@styled()
def save(figure: Figure, folder: Path, name: str) -> Path:
    """Write `figures/NAME.png` and `.pdf` under `folder`, free of dates. Returns the PNG."""
    png = folder / "figures" / f"{name}.png"
    png.parent.mkdir(parents=True, exist_ok=True)
    pixels = io.BytesIO()
    with warnings.catch_warnings():
        # A user's label in a script that the font lacks is no reason to alarm them.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(pixels, format="tiff", dpi=_DPI)  # Uncompressed, and so the quickest.
        figure.set_layout_engine(None)  # Laying out costs as much as drawing: do it once.
        with atomic(png.with_suffix(".pdf")) as temporary:
            figure.savefig(temporary, metadata={"CreationDate": None})
    # Charts have few colours, so a palette makes the file half the size.
    image = Image.open(pixels).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    with atomic(png) as temporary:
        image.save(temporary, dpi=(_DPI, _DPI))
    return png
