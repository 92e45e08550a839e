"""A sweep's margins, and beside them its failure rates: a margin can be small by failing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wla.papers.palette import look_of
from wla.papers.wording import as_typed, distinguishing, in_words, trial_count, varying
from wla.render.style import INK, MARKERS, PAGE, add_legend, new_figure, styled
from wla.study.results import Labels, Results
from wla.text import for_figure

_METHOD = ("filter", "partitions", "options", "ties", "classifier", "seed")
_AXES = {
    "w": "Working rows, w",
    "t": "Training rows, t",
    "delta": "δ",
    "partitions": "Sampled splits",
}
_MEASURES = {"margin": "Mean margin", "failures": "Failure rate", "error": "Mean error"}
_ALLOWED: dict[str, Any] = {"color": INK, "linestyle": ":", "label": "allowed failure rate, δ"}
_TALLEST = 100  # Inches.


@styled()
def draw(results: Results) -> Figure:
    """Curves over the number that joins the conditions into the fewest, or else dots."""
    keys = distinguishing(results)
    curves = {
        key: len({as_typed(labels, [k for k in keys if k != key]) for labels in results})
        for key in _AXES
        if all(getattr(labels, key) for labels in results)
    }
    across = min(curves, key=curves.__getitem__)
    if curves[across] < len(results):
        figure = _curves(results, across, [key for key in keys if key != across])
    else:
        named = [key for key in varying(results) if key in (*keys, "dataset", "filter")]
        figure = _dots(results, named)
    fixed = in_words(next(iter(results)), [k for k in Labels._fields if k not in varying(results)])
    trials = trial_count(outcomes.trials for outcomes in results.values())
    caption = "; ".join(filter(None, [fixed, trials, "bars are ± 2 standard errors"]))
    figure.suptitle(for_figure(caption), wrap=True)
    return figure


def _measures(results: Results) -> list[str]:
    """The error too where methods differ in it, as a holdout's weaker model does."""
    errors = defaultdict(set)
    for labels, outcomes in results.items():
        errors[labels.dataset, labels.t, labels.w].add(outcomes.error.mean)
    return [m for m in _MEASURES if m != "error" or any(len(e) > 1 for e in errors.values())]


def _curves(results: Results, across: str, keys: list[str]) -> Figure:
    """A row of panels for each setting and, in each, a curve for each method."""
    rows: dict[str, dict[str, list[Labels]]] = defaultdict(lambda: defaultdict(list))
    filters = {}
    for labels in sorted(results, key=lambda labels: getattr(labels, across)):
        setting = in_words(labels, [key for key in keys if key not in _METHOD])
        method = in_words(labels, [key for key in _METHOD if key in (*keys, "filter")])
        rows[setting][method].append(labels)
        filters[method] = labels.filter
    looks, measures = _looks(filters), _measures(results)
    size = (PAGE, min(2.0 * len(rows) + 0.9 + 0.06 * len(looks), _TALLEST))
    figure, grid = new_figure(len(rows), len(measures), size=size, sharey="col", squeeze=False)
    for panels, (setting, curves) in zip(grid, rows.items(), strict=True):
        deltas = {getattr(c, across): c.delta for curve in curves.values() for c in curve}
        for axes, measure in zip(panels, measures, strict=True):
            for method, curve in curves.items():
                x = [getattr(labels, across) for labels in curve]
                axes.errorbar(x, *_points(results, curve, measure), **looks[method])
            _mark_values(axes, sorted(deltas))
            axes.set(xlabel=_AXES[across], ylabel=_MEASURES[measure])
            axes.grid(axis="y")
        panels[0].set_title(for_figure(setting), loc="left")
        panels[1].plot(*zip(*sorted(deltas.items()), strict=True), **_ALLOWED)
        panels[1].yaxis.set_major_formatter(_percent)
    for axes in grid[0, 1:]:  # Neither a failure rate nor an error can be negative.
        top = max(axes.get_ylim()[1], 0.05)
        axes.set_ylim(-0.03 * top, top)
    legend = [Line2D([], [], label=for_figure(method), **look) for method, look in looks.items()]
    add_legend(figure, [*legend, Line2D([], [], **_ALLOWED)])
    return figure


def _looks(filters: dict[str, str]) -> dict[str, dict[str, Any]]:
    """By method. Those of one filter share its colour, in shades and with markers of their own."""
    looks = {}
    for filter in dict.fromkeys(filters.values()):
        colour, marker = look_of(filter)
        methods = [method for method in filters if filters[method] == filter]
        markers = [marker, *(other for other in MARKERS if other != marker)]
        for i, method in enumerate(methods):
            looks[method] = {
                "color": tuple(np.array(to_rgb(colour)) * (1 - 0.75 * i / len(methods))),
                "marker": markers[i % len(markers)],
                "linestyle": ("-", "--", "-.")[i % 3],
            }
    return looks


def _mark_values(axes: Axes, values: Sequence[float]) -> None:
    if values[-1] >= 30 * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(values) <= 6:
        axes.set_xticks(values, list(map(str, values)))


def _dots(results: Results, keys: list[str]) -> Figure:
    measures, places = _measures(results), range(len(results))
    size = (PAGE, min(1.4 + 0.25 * len(results), _TALLEST))
    figure, panels = new_figure(1, len(measures), size=size, sharey=True)
    for axes, measure in zip(panels, measures, strict=True):
        for place, labels in enumerate(results):
            means, bars = _points(results, [labels], measure)
            colour, marker = look_of(labels.filter)
            axes.errorbar(means, place, xerr=bars, color=colour, marker=marker)
        axes.set_xlabel(_MEASURES[measure])
        axes.grid()
    edges = [place + side for place in places for side in (-0.5, 0.5)]
    allowed = panels[1].plot(np.repeat([labels.delta for labels in results], 2), edges, **_ALLOWED)
    panels[1].xaxis.set_major_formatter(_percent)
    panels[0].set_yticks(places, [for_figure(in_words(labels, keys)) for labels in results])
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    add_legend(figure, allowed)
    return figure


def _percent(rate: float, _position: int) -> str:
    return f"{100 * rate:g}%"


def _points(
    results: Results, conditions: Sequence[Labels], measure: str
) -> tuple[list[float], list[float]]:
    """Means, and twice their standard errors."""
    spreads = [getattr(results[labels], measure) for labels in conditions]
    return [spread.mean for spread in spreads], [2 * spread.standard_error for spread in spreads]
