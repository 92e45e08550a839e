"""The paper's tables as figures, from their entries as `matching.compare` gives them."""

from collections import Counter
from pathlib import Path

import pandas as pd
from matplotlib.lines import Line2D

from wla.papers.comparison import AGREES, DIFFERS
from wla.papers.palette import GREY, Look, look_of
from wla.render import heat_map
from wla.render.style import GUIDE, INK, PAGE, add_legend, new_figure, save


def margin_against_w(entries: pd.DataFrame, folder: Path) -> Path:
    tables = entries[entries.statistic == "mean"].groupby(["table", "delta"], sort=False)
    size = min(PAGE, 2.2 * len(tables) + 2), 2.9
    figure, grid = new_figure(1, len(tables), size=size, sharey=True, squeeze=False)
    keys = {}
    for axes, ((number, delta), table) in zip(grid.flat, tables, strict=True):
        for filter, column in table.groupby("filter", sort=False):
            colour, marker = look_of(filter)
            axes.plot("w", "ours", data=column.dropna(subset="ours"), color=colour)
            axes.plot(column.w, column.published, marker, color=colour, mfc="white")
            keys[filter] = Line2D([], [], color=colour, marker=marker, mfc="white", label=filter)
        axes.set(title=f"δ = {delta} (Table {number})", xlabel="Working rows, w", xticks=column.w)
        axes.grid(axis="y")
    grid[0, 0].set_ylabel("Mean margin on Iris, t = 40")
    ours = Line2D([], [], color=INK, label="ours")
    published = Line2D([], [], color=INK, marker="o", mfc="white", ls="", label="published")
    add_legend(figure, [*keys.values(), ours, published])
    return save(figure, folder, "margin_against_w")


def error_against_bound(entries: pd.DataFrame, folder: Path) -> Path:
    def counts(table: pd.DataFrame, side: str) -> heat_map.Counts:
        seen = table.loc[table[side] > 0, ["errors", "bound", side]].astype(int)
        return Counter({(errors, bound): n for errors, bound, n in seen.itertuples(index=False)})

    entries = entries.dropna(subset="ours")
    tables = entries.groupby(["table", "delta", "w"])
    figure, grid = new_figure(2, len(tables), size=(2.1 * len(tables) + 0.7, 5), squeeze=False)
    for panels, ((number, delta, w), table) in zip(grid.T, tables, strict=True):
        sources = {"hits": "Ours", "published": f"Their Table {number}"}
        values = heat_map.span((counts(entries, side) for side in sources), w)
        for axes, (side, source) in zip(panels, sources.items(), strict=True):
            heat_map.draw(axes, counts(table, side), w, values)
            axes.set(title=f"{source}, δ = {delta}", xlabel="Bound", ylabel="Error")
            axes.label_outer()
    figure.suptitle("Trials by error and bound, on the XOR cube")
    return save(figure, folder, "error_against_bound")


def ours_against_published(means: pd.DataFrame, folder: Path) -> Path:
    """Each mean against the published one, and their difference as a share of its tolerance."""
    means = means.assign(gap=(means.ours - means.published) / means.tolerance)
    figure, (left, right) = new_figure(1, 2, size=(PAGE, 3.4), width_ratios=(2, 3))
    right.axhspan(-1, 1, color="#EEF3F6", linewidth=0)
    right.axhline(0, color=GUIDE, linewidth=0.8, zorder=1)
    left.axline((0, 0), slope=1, color=GUIDE, linewidth=0.8, zorder=1)
    keys = []
    for filter in ("sampled", "loo", "double", "complete", "error"):
        if len(group := means[means["filter"] == filter]):
            colour, marker = Look(GREY, "o") if filter == "error" else look_of(filter)
            look = {"color": colour, "marker": marker, "linestyle": "", "mew": 0, "alpha": 0.85}
            keys += left.plot(group.published, group.ours, label=filter, **look)
            right.plot(group.published, group.gap, **look)
    outliers = means[means.verdict == DIFFERS].sort_values("gap", key=abs, ascending=False)
    for mean in outliers.head(5).itertuples():  # More would hide each other.
        label, place = f"Table {mean.table}, {mean.row}", (mean.published, mean.gap)
        right.annotate(label, place, (5, -2), textcoords="offset points", size="small")
    reach = 1.15 * max(1, means.gap.abs().max())
    limits = (-0.02, max(left.get_xlim()[1], left.get_ylim()[1]))
    left.set(xlabel="Published mean", ylabel="Our mean", xlim=limits, ylim=limits)
    right.set(xlabel="Published mean", ylabel="Difference ÷ tolerance", ylim=(-reach, reach))
    left.set_title(f"{len(means)} margins and errors")
    unjudged = (~means.verdict.isin([AGREES, DIFFERS])).sum()
    right.set_title("Shaded: in agreement" + f" ({unjudged} not judged)" * bool(unjudged))
    add_legend(figure, keys, markerscale=1.3)
    return save(figure, folder, "ours_against_published")
