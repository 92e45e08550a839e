"""The paper's tables as figures. Each function returns those it had the trials to draw."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from wla.papers.bax_callejas.published import COUNTS, MARGINS, counted_cell
from wla.papers.comparison import AGREES, DIFFERS, Comparison, find
from wla.render import heat_map
from wla.render.style import COLOURS, INK, MARKERS, new_figure, save
from wla.study.results import Results

# By filter: its name in a legend and its place in the palette.
_FILTERS = {
    "sampled": ("Sampled", 0),
    "loo": ("LOO", 3),
    "double": ("Double", 2),
    "complete": ("Complete", 4),
    "error": ("Error", 6),
}


def margin_against_w(results: Results, numbers: Sequence[int], folder: Path) -> list[Path]:
    if not any(find(results, e.cell) for n in numbers for row in MARGINS[n] for e in row):
        return []
    size = (2.6 * len(numbers) + 2, 3.7)
    figure, grid = new_figure(1, len(numbers), size=size, sharey=True, squeeze=False)
    for axes, number in zip(grid.flat, numbers, strict=True):
        handles = []
        for column in zip(*MARGINS[number], strict=True):
            name, shade = _FILTERS[column[0].cell.filter]
            colour, marker = COLOURS[shade], MARKERS[shade]
            found = [match for entry in column if (match := find(results, entry.cell))]
            margins = [match.tally.margin.mean for match in found]
            axes.plot([match.cell.w for match in found], margins, color=colour, linewidth=1.8)
            sizes, printed = [e.cell.w for e in column], [e.mean for e in column]
            axes.plot(sizes, printed, marker, color=colour, mfc="white", markersize=5, mew=1.2)
            handles.append(Line2D([], [], color=colour, marker=marker, mfc="white", label=name))
        axes.set_title(f"δ = {column[0].cell.delta} (Table {number})", size=10)
        axes.set(xlabel="Working rows, w", xticks=sizes)
        axes.grid(axis="y")
    grid[0, 0].set_ylabel("Mean margin: bound minus error")
    figure.suptitle("Iris, t = 40. Lines are ours; markers are published", size=11)
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return [save(figure, folder, "margin_against_w")]


def error_against_bound(results: Results, numbers: Sequence[int], folder: Path) -> list[Path]:
    found = {n: match for n in numbers if (match := find(results, counted_cell(COUNTS[n][0])))}
    if not found:
        return []
    pairs = {n: (match.tally.counts, COUNTS[n][1]) for n, match in found.items()}
    size = (3.1 * len(found) + 0.9, 6.9)
    figure, grid = new_figure(2, len(found), size=size, sharex=True, sharey=True, squeeze=False)
    for panels, (number, match) in zip(grid.T, found.items(), strict=True):
        w, delta = match.cell.w, match.cell.delta
        values = heat_map.span((counts for pair in pairs.values() for counts in pair), w)
        sources = ("Ours", f"Published Table {number}")
        for axes, counts, source in zip(panels, pairs[number], sources, strict=True):
            heat_map.draw(axes, counts, w, values)
            axes.set_title(f"{source}, δ = {delta}", size=10)
        panels[1].set_xlabel("Bound")
    for axes in grid[:, 0]:
        axes.set_ylabel("Error")
    figure.suptitle("Trials by error and bound, on the XOR cube", size=11)
    return [save(figure, folder, "error_against_bound")]


def ours_against_published(comparisons: Sequence[Comparison], folder: Path) -> list[Path]:
    """Each mean against the published one, and their difference as a share of its tolerance."""
    means = [c for c in comparisons if c.statistic == "mean" and c.ours is not None]
    if not means:
        return []
    filters = {
        (str(e.table), e.column): e.cell.filter for rows in MARGINS.values() for e in rows[0]
    }
    figure, (left, right) = new_figure(1, 2, size=(9.8, 4.3), width_ratios=(1, 1.45))
    right.axhspan(-1, 1, color="#EEF3F6", linewidth=0)
    right.axhline(0, color="#999999", linewidth=0.8)
    left.axline((0, 0), slope=1, color="#999999", linewidth=0.8, zorder=1)
    for filter, (name, shade) in _FILTERS.items():
        if group := [c for c in means if filters[c.table, c.column] == filter]:
            look = {"color": COLOURS[shade], "marker": MARKERS[shade], "s": 20, "alpha": 0.85}
            printed = [c.published for c in group]
            left.scatter(printed, [c.ours for c in group], label=name, linewidths=0, **look)
            right.scatter(printed, list(map(_gap, group)), linewidths=0, zorder=2, **look)
    _name_outliers(right, [c for c in means if c.verdict == DIFFERS])
    reach = 1.15 * max(1, *(abs(_gap(c)) for c in means))
    left.set(xlabel="Published mean", ylabel="Our mean", aspect="equal")
    right.set(xlabel="Published mean", ylabel="Difference ÷ tolerance", ylim=(-reach, reach))
    left.set_title(f"{len(means)} means of margins and errors", size=10)
    title = "Those in the shaded band are within the tolerance"
    if unjudged := sum(c.verdict not in (AGREES, DIFFERS) for c in means):
        title += f"\n{unjudged} have other ties or too few trials, and are not judged"
    right.set_title(title, size=10)
    figure.legend(loc="outside lower center", ncols=len(_FILTERS), frameon=False, markerscale=1.4)
    return [save(figure, folder, "ours_against_published")]


def _gap(comparison: Comparison) -> float:
    assert comparison.ours is not None and comparison.tolerance is not None
    return (comparison.ours - comparison.published) / comparison.tolerance


def _name_outliers(axes: Axes, outliers: Sequence[Comparison]) -> None:
    """The worst few; more would hide each other."""
    for c in sorted(outliers, key=lambda c: -abs(_gap(c)))[:5]:
        place = (c.published, _gap(c))
        label = f"Table {c.table}, {c.row}"
        axes.annotate(label, place, (5, -2), textcoords="offset points", size=7.5, color=INK)
