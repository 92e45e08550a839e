"""Trials by error and bound, as a heat map with the failures marked off."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from wla.render.style import COLOURS, INK

Counts = Counter[tuple[int, int]]

_SHADES = LinearSegmentedColormap.from_list("trials", ["#EEF5FA", "#6FB1D9", COLOURS[0], "#00395C"])
_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_MOST_LABELLED = 16  # Cells a side, past which their numbers no longer fit.


def span(counts: Iterable[Counts], w: int) -> range:
    """The error counts that both axes cover: all that occur, and one to spare."""
    seen = [value for each in counts for pair in each for value in pair]
    return range(max(min(seen) - 1, 0), min(max(seen) + 1, w) + 1)


def draw(axes: Axes, counts: Counts, w: int, values: range) -> None:
    """Laid out like the paper's Tables 5 to 7: errors run down and bounds across."""
    most = max(counts.values())
    edges = (np.arange(values.start, values.stop + 1) - 0.5) / w
    shade = PowerNorm(0.6, 0, most)
    # The staircase under the diagonal, where the bound is below the error.
    axes.fill_between(edges[:-1], edges[:-1], edges[-1], step="pre", color="#FBEDE3", linewidth=0)
    # Only the cells that occur: a full grid would grow with the square of w.
    squares = [(_SQUARE + np.array([bound, errors])) / w for errors, bound in counts]
    colours = _SHADES(shade(list(counts.values())))
    axes.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0))
    axes.step(edges, edges, where="pre", color=COLOURS[1], linewidth=1.2)
    if len(values) <= _MOST_LABELLED:
        size = 8.5 if len(values) <= 10 and most < 10_000 else 6.5
        for (errors, bound), n in counts.items():
            colour = "white" if shade(n) > 0.47 else INK
            axes.text(bound / w, errors / w, str(n), ha="center", va="center", c=colour, size=size)
    failures = sum(n for (errors, bound), n in counts.items() if bound < errors) / counts.total()
    label = f"bound fails: {failures:.1%}"
    axes.text(0.02, 0.02, label, transform=axes.transAxes, color=COLOURS[1], size=8.5, va="bottom")
    ticks = [value / w for value in values[:: -(-len(values) // 6)]]
    labels = [f"{tick:.2f}".removesuffix("0" * (10 % w == 0)) for tick in ticks]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]), aspect="equal")
