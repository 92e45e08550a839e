"""A run of several cells: one table and one figure over the settings that vary."""

import math
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wla.papers.chapter import Chapter
from wla.papers.comparison import Match, compare_mean, published_for
from wla.papers.labels import describe, distinguishing, percent, trial_count, varying
from wla.render.section import Section
from wla.render.style import COLOURS, MARKERS, new_figure, save
from wla.render.table import Table
from wla.reports.single import LEGEND
from wla.study.results import Cell, Results, Tally
from wla.text import for_figure

_METHOD = ("filter", "partitions", "options", "ties", "classifier", "seed")
_AXES = {
    "w": "Working rows, w",
    "t": "Training rows, t",
    "delta": "δ",
    "partitions": "Sampled splits",
}
_MEASURE = "Mean bound ± 2 standard errors"
_ERROR = "#8A8A8A"


def report(results: Results, folder: Path) -> Chapter:
    keys = varying(results)
    inexact = any(tally.exact < tally.trials for tally in results.values())
    rows, comparisons = [], []
    for cell, tally in results.items():
        found = [(m.printed, compare_mean(m, Match(cell, tally))) for _, m in published_for(cell)]
        comparisons += [comparison for _, comparison in found]
        rates = (tally.error, tally.margin, tally.bound)
        rows.append(
            [cell.texts()[key] for key in keys]
            + [*map(str, rates), percent(tally.failure_rate)]
            + [percent(tally.exact_rate)] * inexact
            + ([found[0][0], found[0][1].verdict] if found else ["", ""])
        )
    header = [*keys, "error", "margin", "bound", "failures", *["exact"] * inexact]
    header += ["paper's margin", "verdict"] * bool(comparisons)
    fixed = describe(next(iter(results)), [key for key in Cell._fields if key not in keys])
    trials = trial_count(tally.trials for tally in results.values())
    caption = "; ".join(filter(None, [fixed, f"{trials} a cell"]))
    table = Table(caption, header, [row[: len(header)] for row in rows])
    table.save(folder, "sweep")

    figure = save(_figure(results, caption), folder, "sweep")
    section = Section("Sweep", LEGEND, [table], [figure])
    return Chapter([section], f"{table.terminal()}\n\n{LEGEND}", comparisons)


def _figure(results: Results, caption: str) -> Figure:
    """Curves over the number that joins the cells into the fewest, or dots if none joins any."""
    keys = distinguishing(results)
    curves = {
        key: len({describe(cell, [other for other in keys if other != key]) for cell in results})
        for key in _AXES
        if all(getattr(cell, key) for cell in results)
    }
    across = min(curves, key=curves.__getitem__)
    if curves[across] < len(results):
        figure = _curves(results, across, [key for key in keys if key != across])
    else:
        figure = _dots(results, keys)
    figure.suptitle(for_figure(caption), size=9.5, color="#555555", wrap=True)
    return figure


def _curves(results: Results, across: str, keys: list[str]) -> Figure:
    """A panel for each setting and, in it, a curve for each method."""
    panels: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in results:
        setting = describe(cell, [key for key in keys if key not in _METHOD])
        method = describe(cell, [key for key in keys if key in _METHOD]) or cell.filter
        panels[setting][method].append(cell)
    methods = list(dict.fromkeys(method for curves in panels.values() for method in curves))
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = math.ceil(len(panels) / columns)
    size = (3.2 * columns + 3.6, 2.9 * rows + 1)
    figure, grid = new_figure(rows, columns, size=size, sharey=True, squeeze=False)
    handles = {}
    for axes, (setting, curves) in zip(grid.flat, panels.items(), strict=False):
        errors = {}
        for method, cells in curves.items():
            cells.sort(key=lambda cell: getattr(cell, across))
            x = [getattr(cell, across) for cell in cells]
            tallies = [results[cell] for cell in cells]
            i = methods.index(method)
            handles[method] = axes.errorbar(
                x,
                [tally.bound.mean for tally in tallies],
                [_two_errors(tally) for tally in tallies],
                color=COLOURS[i % len(COLOURS)],
                marker=MARKERS[i % len(MARKERS)],
                markersize=4.5,
            )
            errors[tuple(x), tuple(tally.error.mean for tally in tallies)] = i
        for curve, i in errors.items():  # Methods that share a classifier share its error.
            axes.plot(*curve, ":", color=COLOURS[i % len(COLOURS)] if len(errors) > 1 else _ERROR)
        ticks = sorted({getattr(cell, across) for cells in curves.values() for cell in cells})
        if ticks[-1] >= 30 * ticks[0]:
            axes.set_xscale("log")
            axes.minorticks_off()
        if len(ticks) <= 8:
            axes.set_xticks(ticks, map(str, ticks))
        axes.set_title(for_figure(setting), size=10)
        axes.set_xlabel(_AXES[across])
        axes.grid(axis="y")
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(_MEASURE)
    # A legend drops labels that start with an underscore; the space protects them.
    labels = [f" {for_figure(label)}" for label in (*handles, "actual error")]
    dotted = Line2D([], [], linestyle=":", color=_ERROR)
    figure.legend([*handles.values(), dotted], labels, loc="outside right center", frameon=False)
    return figure


def _dots(results: Results, keys: list[str]) -> Figure:
    labels = [for_figure(describe(cell, keys)) for cell in results]
    size = (5.5 + 0.07 * max(map(len, labels)), min(1.7 + 0.3 * len(results), 100))
    figure, axes = new_figure(size=size)
    places, tallies = range(len(results)), results.values()
    errors, bounds = [t.error.mean for t in tallies], [t.bound.mean for t in tallies]
    axes.errorbar(bounds, places, xerr=list(map(_two_errors, tallies)), fmt="o", label="bound")
    axes.plot(errors, places, "|", color=_ERROR, markersize=11, mew=2, label="actual error")
    axes.set_yticks(places, labels)
    axes.set(xlabel=_MEASURE, ylim=(len(results) - 0.5, -0.5))
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _two_errors(tally: Tally) -> float:
    return 2 * tally.bound.sd / math.sqrt(tally.trials)
