"""A sweep's margins, and beside them its failure rates: a margin can be small by failing."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wla.papers.palette import look_of
from wla.papers.wording import by_swept_options, fixed, in_words, trial_count, varying
from wla.render.style import INK, MARKERS, PAGE, add_legend, new_figure
from wla.text import for_figure

_METHOD = ("filter", "partitions", "options", "ties", "classifier", "seed")
_LEAST_TELLING_FIRST = (
    *("seed", "ties", "options", "partitions", "t", "w", "delta"),
    *("classifier", "filter", "dataset"),
)
_AXES = {
    "w": "Working rows, w",
    "t": "Training rows, t",
    "delta": "δ",
    "partitions": "Sampled splits",
}
# Each panel's label, and the columns of its means and deviations.
_MEASURES = [
    ("Mean margin", "margin_mean", "margin_sd"),
    ("Failure rate", "failure_rate", "failure_sd"),
    ("Mean error", "error_mean", "error_sd"),
]
_ALLOWED: dict[str, Any] = {"color": INK, "linestyle": ":", "label": "allowed failure rate, δ"}
_TALLEST = 100  # Inches.


def draw(summary: pd.DataFrame) -> Figure:
    """Curves over the number that joins the conditions into the fewest, or else dots."""
    summary = by_swept_options(summary)
    keys = _distinguishing(summary)
    # The error too where methods differ in it, as a holdout's weaker model does.
    errors_differ = summary.groupby(["dataset", "t", "w"]).error_mean.nunique().max() > 1
    measures = _MEASURES if errors_differ else _MEASURES[:2]
    curves = {
        key: _names(summary, [other for other in keys if other != key]).nunique()
        for key in _AXES
        if key in keys and all(summary[key])
    }
    across = min(curves, key=curves.__getitem__, default=None)
    if across and curves[across] < len(summary):
        figure = _curves(summary, measures, across, [key for key in keys if key != across])
    else:
        named = [key for key in varying(summary) if key in (*keys, "dataset", "filter")]
        figure = _dots(summary, measures, named)
    shared = in_words(summary.iloc[0], fixed(summary))
    caption = [shared, trial_count(summary.trials), "bars are ± 2 standard errors"]
    figure.suptitle(for_figure("; ".join(filter(None, caption))), wrap=True)
    return figure


def _distinguishing(summary: pd.DataFrame) -> list[str]:
    """Just enough labels to tell the conditions apart: not a size that comes with its data, say."""
    keys = varying(summary)
    for key in _LEAST_TELLING_FIRST:
        rest = [other for other in keys if other != key]
        if rest and not summary.duplicated(rest).any():
            keys = rest
    return keys


def _names(summary: pd.DataFrame, keys: list[str]) -> pd.Series:
    return summary.apply(in_words, axis=1, keys=keys).map(for_figure)


def _curves(summary: pd.DataFrame, measures: list, across: str, keys: list[str]) -> Figure:
    """A row of panels for each setting and, in each, a curve for each method."""
    points = summary.assign(
        x=pd.to_numeric(summary[across]),
        setting=_names(summary, [key for key in keys if key not in _METHOD]),
        method=_names(summary, [key for key in _METHOD if key in (*keys, "filter")]),
    ).sort_values("x", kind="stable")
    looks, rows = _looks(points), points.groupby("setting", sort=False)
    size = (PAGE, min(2.0 * len(rows) + 0.9 + 0.06 * len(looks), _TALLEST))
    figure, grid = new_figure(len(rows), len(measures), size=size, sharey="col", squeeze=False)
    for panels, (setting, row) in zip(grid, rows, strict=True):
        deltas = row.groupby("x").delta.last()
        for axes, (label, mean, sd) in zip(panels, measures, strict=True):
            for method, curve in row.groupby("method", sort=False):
                axes.errorbar(curve.x, curve[mean], _bars(curve, sd), **looks[method])
            _mark_values(axes, list(deltas.index))
            axes.set(xlabel=_AXES[across], ylabel=label)
            axes.grid(axis="y")
        panels[0].set_title(setting, loc="left")
        panels[1].plot(deltas, **_ALLOWED)
        panels[1].yaxis.set_major_formatter(_percent)
    for axes in grid[0, 1:]:  # Neither a failure rate nor an error can be negative.
        top = max(axes.get_ylim()[1], 0.05)
        axes.set_ylim(-0.03 * top, top)
    legend = [Line2D([], [], label=method, **look) for method, look in looks.items()]
    add_legend(figure, [*legend, Line2D([], [], **_ALLOWED)])
    return figure


def _looks(points: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """By method. Those of one filter share its colour, in shades and with markers of their own."""
    looks = {}
    for filter, methods in points.groupby("filter", sort=False).method.unique().items():
        colour, marker = look_of(filter)
        markers = [marker, *(other for other in MARKERS if other != marker)]
        for i, method in enumerate(methods):
            looks[method] = {
                "color": tuple(np.array(to_rgb(colour)) * (1 - 0.75 * i / len(methods))),
                "marker": markers[i % len(markers)],
                "linestyle": ("-", "--", "-.")[i % 3],
            }
    return looks


def _mark_values(axes: Axes, values: list[float]) -> None:
    if values[-1] >= 30 * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(values) <= 6:
        axes.set_xticks(values, list(map(str, values)))


def _dots(summary: pd.DataFrame, measures: list, keys: list[str]) -> Figure:
    points = summary.reset_index()
    size = (PAGE, min(1.4 + 0.25 * len(points), _TALLEST))
    figure, panels = new_figure(1, len(measures), size=size, sharey=True)
    for axes, (label, mean, sd) in zip(panels, measures, strict=True):
        for filter, dots in points.groupby("filter", sort=False):
            look = look_of(filter)._asdict()
            axes.errorbar(dots[mean], dots.index, xerr=_bars(dots, sd), linestyle="", **look)
        axes.set_xlabel(label)
        axes.locator_params("x", nbins=4)  # The default is too many for means that lie close.
        axes.grid()
    edges = [place + side for place in points.index for side in (-0.5, 0.5)]
    allowed = panels[1].plot(points.delta.repeat(2), edges, **_ALLOWED)
    panels[1].xaxis.set_major_formatter(_percent)
    panels[0].set_yticks(points.index, _names(points, keys))
    panels[0].set_ylim(len(points) - 0.5, -0.5)
    add_legend(figure, allowed)
    return figure


def _percent(rate: float, _position: int) -> str:
    return f"{100 * rate:g}%"


def _bars(points: pd.DataFrame, sd: str) -> pd.Series:
    return 2 * points[sd] / points.trials**0.5
