"""The eight figures of Langford's paper, from our results."""

import math
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from wla.papers.langford.results import PAPER_DELTA, TESTED, TITLES, TreeRows
from wla.render.style import COLOURS, INK, new_figure, save
from wla.stats.binomial import log_cdf, lower_limit, upper_limit
from wla.trees.combining import threshold

BLUE, VERMILION, GREEN, _, _, SKY, GREY, _ = COLOURS
# The regions are drawn for two binomial counts, the second standing in for the training set.
TEST_ROWS, TRAIN_ROWS, TRUE_RATE = 40, 60, 0.3
_REGION_TITLES = {
    "both": "Both bounds reject",
    "either": "Either bound rejects",
    "product": "The product of the two levels is small",
    "pooled": "Two test sets: the total of errors is small",
}
_PUBLISHED: dict[str, Any] = {
    "marker": "D", "markersize": 4, "color": INK, "markerfacecolor": "white", "linestyle": "",
}  # fmt: skip


def _cdf(rows: int) -> np.ndarray:
    return np.exp([log_cdf(rows, errors, TRUE_RATE) for errors in range(rows + 1)])


def rejection_region(region: str, delta: float) -> tuple[np.ndarray, np.ndarray]:
    """Which (training errors, test errors) reject the true rate, and the chance of each."""
    train, test = _cdf(TRAIN_ROWS), _cdf(TEST_ROWS)
    chances = np.outer(np.diff(train, prepend=0), np.diff(test, prepend=0))
    if region == "pooled":
        totals = np.indices(chances.shape).sum(axis=0)
        return _cdf(TRAIN_ROWS + TEST_ROWS)[totals] <= delta, chances
    merge = {"both": np.maximum, "either": np.minimum, "product": np.multiply}[region]
    return merge.outer(train, test) <= threshold(region, delta), chances


def region_figures(delta: float, folder: Path) -> list[Path]:
    paths = []
    for region, title in _REGION_TITLES.items():
        rejected, chances = rejection_region(region, delta)
        figure, axes = new_figure(size=(4.4, 4.0))
        axes.pcolormesh(
            np.arange(TEST_ROWS + 2) - 0.5,
            np.arange(TRAIN_ROWS + 2) - 0.5,
            np.ma.masked_equal(rejected, False),
            cmap=ListedColormap([SKY]),
        )
        axes.contour(chances, chances.max() * np.array([0.01, 0.1, 0.5]), colors=INK, linewidths=1)
        axes.set(xlim=(-0.5, 26), ylim=(-0.5, 39), title=title)
        axes.set_xlabel(f"errors in {TEST_ROWS} test rows")
        axes.set_ylabel(
            f"errors in {TRAIN_ROWS} {'more' if region == 'pooled' else 'training'} rows"
        )
        keys = [
            Patch(color=SKY, label=f"rejected: probability {chances[rejected].sum():.3f}"),
            Line2D([], [], color=INK, linewidth=1, label=f"outcomes at true error {TRUE_RATE}"),
        ]
        axes.legend(handles=keys, loc="upper right", frameon=False, fontsize=8.5)
        paths.append(save(figure, folder, f"trees_region_{region}"))
    return paths


def sizes_figure(results: TreeRows, folder: Path) -> Path:
    figure, axes = new_figure(size=(8.5, 3.2))
    sizes = results.sizes
    held_out = results.select("holdout").groupby("dataset").test_rows.first()[sizes.index]
    axes.bar_label(axes.bar(sizes.index, sizes, color=BLUE, label="all rows"), fontsize=8.5)
    bars = axes.bar(sizes.index, held_out, color=SKY, label="held out")
    axes.bar_label(bars, fontsize=8.5, padding=-11)
    axes.set(yscale="log", ylim=(1, 2 * sizes.max()), ylabel="rows", title="Sizes of the data sets")
    axes.legend(frameon=False, loc="upper left")
    return save(figure, folder, "trees_sizes")


def holdout_figure(results: TreeRows, folder: Path) -> Path:
    log_delta = math.log(results.delta)

    def draw(axes: Any, x: float, dataset: str) -> None:
        splits = results.select("holdout").loc[[dataset]]
        rows, errors = int(splits.test_rows.iloc[0]), statistics.median_high(splits.test_errors)
        limits = lower_limit(rows, errors, log_delta), upper_limit(rows, errors, log_delta)
        axes.bar(x - 0.1, limits[1] - limits[0], 0.34, limits[0], color=SKY)
        axes.hlines(errors / rows, x - 0.27, x + 0.07, color=BLUE, linewidth=2)
        _mark(axes, x + 0.22, results, dataset, "holdout")

    keys = [
        Patch(color=SKY, label="interval on the median split"),
        Line2D([], [], color=BLUE, linewidth=2, label="its test error"),
        _range_key(results, "range of its upper end over"),
    ]
    title = f"Holdout intervals, with δ = {results.delta:g} in each tail"
    return _by_dataset(results, draw, keys, title, folder, "trees_holdout")


def training_figure(results: TreeRows, folder: Path) -> Path:
    colours = {"simple": GREY, "micro": VERMILION, "shell": GREEN}

    def draw(axes: Any, x: float, dataset: str) -> None:
        for offset, (bound, colour) in zip((-0.27, 0, 0.27), colours.items(), strict=True):
            _bar(axes, x + offset, results, dataset, bound, colour)
            if bound != "shell":
                _bar(axes, x + offset, results, dataset, f"{bound}_hoeffding", colour, alpha=0.35)

    keys = [
        *(Patch(color=colour, label=TITLES[bound]) for bound, colour in colours.items()),
        Patch(facecolor=GREY, alpha=0.35, label="pale: Hoeffding form"),
        _sampled_key(),
    ]
    title = f"Training-set bounds on all rows, δ = {results.delta:g}"
    return _by_dataset(results, draw, keys, title, folder, "trees_training")


def combined_figure(results: TreeRows, folder: Path) -> Path:
    colours = dict(zip(TESTED, (SKY, VERMILION, GREEN), strict=True))

    def draw(axes: Any, x: float, dataset: str) -> None:
        for offset, (bound, colour) in zip((-0.27, 0, 0.27), colours.items(), strict=True):
            _bar(axes, x + offset, results, dataset, bound, colour)

    keys = [
        *(Patch(color=colour, label=TITLES[bound]) for bound, colour in colours.items()),
        _range_key(results, "range over"),
        _sampled_key(),
    ]
    title = f"Holdout and combined bounds, medians, δ = {results.delta:g}"
    return _by_dataset(results, draw, keys, title, folder, "trees_combined")


def _bar(
    axes: Any, x: float, results: TreeRows, dataset: str, bound: str, colour: str, alpha: float = 1
) -> None:
    summary = results.summary(dataset, bound)
    outline = {"edgecolor": INK, "linestyle": "--", "linewidth": 1} if summary.sampled else {}
    axes.bar(x, summary.value, 0.25, color=colour, alpha=alpha, **outline)
    _mark(axes, x, results, dataset, bound)


def _mark(axes: Any, x: float, results: TreeRows, dataset: str, bound: str) -> None:
    """Our range over the splits, and the published figure."""
    summary = results.summary(dataset, bound)
    axes.vlines(x, summary.low, summary.high, color=INK, linewidth=1)
    if (published := results.published(dataset, bound)) is not None:
        axes.plot(x, published, clip_on=False, zorder=3, **_PUBLISHED)


def _range_key(results: TreeRows, words: str) -> Line2D:
    label = f"{words} {results.splits} splits"
    return Line2D([], [], color=INK, marker="|", markersize=11, linestyle="", label=label)


def _sampled_key() -> Patch:
    return Patch(facecolor="white", edgecolor=INK, linestyle="--", label="sampled Shell")


def _by_dataset(
    results: TreeRows,
    draw: Callable[[Any, float, str], None],
    keys: Sequence[Any],
    title: str,
    folder: Path,
    name: str,
) -> Path:
    """The sets by size. The large ones have their own scale, or their bounds would not show."""
    sizes = results.sizes
    groups = {
        "up to 1000 rows": sizes[sizes <= 1000],
        "more than 1000 rows": sizes[sizes > 1000],
    }
    ratios = [len(group) for group in groups.values()]
    figure, panels = new_figure(1, 2, size=(10, 4.2), width_ratios=ratios)
    for axes, (subtitle, group) in zip(panels, groups.items(), strict=True):
        for x, dataset in enumerate(group.index):
            draw(axes, x, dataset)
        axes.set_xticks(range(len(group)), [f"{name}\n{size}" for name, size in group.items()])
        axes.set(xlim=(-0.55, len(group) - 0.45), ylim=(0, None), xlabel=subtitle)
        axes.grid(axis="y")
    panels[0].set(ylim=(0, 1.03), ylabel="true error rate")
    if results.delta == PAPER_DELTA:
        keys = [*keys, Line2D([], [], label="published", **_PUBLISHED)]
    figure.suptitle(title, fontsize=11)
    figure.legend(handles=keys, loc="outside lower center", ncols=6, frameon=False, fontsize=9)
    return save(figure, folder, name)
