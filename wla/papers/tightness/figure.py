"""The tightness study at a glance: how loose each method is, and how often it is wrong."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wla.papers.palette import GREY, look_of
from wla.papers.tightness import contest as roles
from wla.render.style import DANGER, GUIDE, INK, PAGE, add_legend, new_figure
from wla.text import for_figure

_HOLDOUT = look_of("holdout").color
_WEAKER = ("Holdout, for its own weaker model", {"marker": "s", "c": _HOLDOUT}, 0.9)
# Label, look and size, in the order of drawing: where two coincide, the smaller lies on top.
_LOOKS: dict[str, tuple[str, dict[str, Any], float]] = {
    roles.DEFAULT: ("wla's default", {"marker": "o", "c": look_of("auto").color}, 1.7),
    roles.LIMIT: ("Limit, given t more labels", {"marker": "|", "c": look_of("limit").color}, 2.1),
    roles.HOLDOUT_30: _WEAKER,
    roles.BEST_HOLDOUT: _WEAKER,
    roles.RETRAINED: ("Holdout, then retrained", {"marker": "s", "c": _HOLDOUT, "mfc": "none"}, 1),
    roles.PAPER: ("Paper's best filter", {"marker": "D", "c": GREY}, 0.8),
    roles.CROSS_VALIDATION: (
        "Cross-validation: no guarantee",
        {"marker": "x", "c": look_of("cv").color},
        1,
    ),
}


def draw(groups: Sequence[pd.DataFrame]) -> Figure:
    """A block of rows for each group of entrants."""
    defaults = [group[group.role == roles.DEFAULT] for group in groups]
    heights = [len(rows) + 0.4 for rows in defaults]
    figure, grid = new_figure(
        len(groups),
        2,
        size=(PAGE, 1.4 + 0.3 * len(groups) + 0.19 * sum(heights)),
        sharex="col",
        sharey="row",
        squeeze=False,
        width_ratios=(2.2, 1),
        height_ratios=heights,
    )
    keys: dict[str, Any] = {}
    for group, rows, (loose, wrong) in zip(groups, defaults, grid, strict=True):
        keys |= _draw_marks(group, loose, wrong)
        loose.axvline(0, color=GUIDE, linewidth=0.8, zorder=1)
        loose.set_yticks(range(len(rows)), rows.title.map(for_figure))
        loose.set_ylim(len(rows) - 0.3, -0.7)
        loose.set_title("1-NN" if rows.nearest.all() else "Other classifiers", loc="left")
        for axes in (loose, wrong):
            axes.grid(axis="y")
            axes.spines["left"].set_visible(False)
            axes.tick_params(axis="y", length=0)

    delta = groups[0].delta.iloc[0]
    reach = max(2.2 * delta, wrong.get_xlim()[1])
    for rows, axes in zip(defaults, grid[:, 1], strict=True):
        excess = axes.barh(range(len(rows)), reach, 1, rows.allowance, color=DANGER, lw=0, zorder=0)
        axes.axvline(delta, color=INK, linestyle=":", linewidth=1, zorder=1)
    wrong.set(xlim=(-0.04 * reach, reach), xlabel=f"Failure rate\n(δ = {delta})")
    wrong.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    loose.set_xlabel("Mean bound minus error\n(left is tighter)")
    figure.suptitle("How loose is each bound, and how often does it fail?", size="large")
    grid[-1, 0].set_ylabel("Data, with t labelled / w working rows")
    excess.set_label("Above δ by over 2 standard errors")
    add_legend(figure, [*keys.values(), excess])
    return figure


def _draw_marks(group: pd.DataFrame, loose: Axes, wrong: Axes) -> dict[str, Any]:
    """Returns the legend's keys, by label."""
    keys, group = {}, group.assign(y=group.groupby("contest").ngroup())
    for role, (label, look, size) in _LOOKS.items():
        if len(marks := group[group.role == role]):
            look = look | {"ms": size * rcParams["lines.markersize"], "mew": 1.2, "linestyle": ""}
            # From the one error of the full model, so that distances in a row are between bounds.
            margins = marks.bound_mean - marks.default_error
            (keys[label],) = loose.plot(margins, marks.y, label=label, **look)
            wrong.plot(marks.failure_rate, marks.y, **look)
    return keys
