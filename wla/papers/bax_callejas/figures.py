"""The paper's tables as figures. Each function returns those it had the trials to draw."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from wla.papers.bax_callejas.matching import find
from wla.papers.bax_callejas.published import COUNTS, MARGINS, counted
from wla.papers.comparison import AGREES, DIFFERS, Comparison
from wla.papers.palette import GREY, Look, look_of
from wla.render import heat_map
from wla.render.style import GUIDE, INK, PAGE, Margins, add_legend, new_figure, save, styled
from wla.study.results import Results


@styled()
def margin_against_w(results: Results, numbers: Sequence[int], folder: Path) -> list[Path]:
    if not any(find(results, e.labels) for n in numbers for row in MARGINS[n] for e in row):
        return []
    figure, grid = new_figure(
        1,
        len(numbers),
        size=(min(PAGE, 2.2 * len(numbers) + 2), 2.9),
        margins=Margins(left=5, right=1, top=2.4, bottom=6.8, across=1.4),
        sharey=True,
        squeeze=False,
    )
    keys = {}
    for axes, number in zip(grid.flat, numbers, strict=True):
        for column in zip(*MARGINS[number], strict=True):
            filter = column[0].labels.filter
            colour, marker = look_of(filter)
            found = [match for entry in column if (match := find(results, entry.labels))]
            margins = [match.outcomes.margin.mean for match in found]
            axes.plot([match.labels.w for match in found], margins, color=colour)
            sizes, printed = [e.labels.w for e in column], [e.mean for e in column]
            axes.plot(sizes, printed, marker, color=colour, mfc="white")
            keys[filter] = Line2D([], [], color=colour, marker=marker, mfc="white", label=filter)
        axes.set_title(f"δ = {column[0].labels.delta} (Table {number})")
        axes.set(xlabel="Working rows, w", xticks=sizes)
        axes.grid(axis="y")
    grid[0, 0].set_ylabel("Mean margin on Iris, t = 40")
    ours = Line2D([], [], color=INK, label="ours")
    published = Line2D([], [], color=INK, marker="o", mfc="white", ls="", label="published")
    add_legend(figure, [*keys.values(), ours, published])
    return [save(figure, folder, "margin_against_w")]


@styled()
def error_against_bound(results: Results, numbers: Sequence[int], folder: Path) -> list[Path]:
    found = {n: match for n in numbers if (match := find(results, counted(COUNTS[n][0])))}
    if not found:
        return []
    pairs = {n: (match.outcomes.counts, COUNTS[n][1]) for n, match in found.items()}
    figure, grid = new_figure(
        2,
        len(found),
        size=(2.1 * len(found) + 0.7, 5.25),
        margins=Margins(left=4.6, right=0.6, top=4.2, bottom=4, across=1, down=2.8),
        squeeze=False,
    )
    for panels, (number, match) in zip(grid.T, found.items(), strict=True):
        w, delta = match.labels.w, match.labels.delta
        values = heat_map.span((counts for pair in pairs.values() for counts in pair), w)
        sources = ("Ours", f"Their Table {number}")
        for axes, counts, source in zip(panels, pairs[number], sources, strict=True):
            heat_map.draw(axes, counts, w, values)
            axes.set(title=f"{source}, δ = {delta}", xlabel="Bound", ylabel="Error")
            axes.label_outer()
    figure.suptitle("Trials by error and bound, on the XOR cube", y=0.99)
    return [save(figure, folder, "error_against_bound")]


@styled()
def ours_against_published(comparisons: Sequence[Comparison], folder: Path) -> list[Path]:
    """Each mean against the published one, and their difference as a share of its tolerance."""
    means = [c for c in comparisons if c.statistic == "mean" and c.ours is not None]
    if not means:
        return []
    filters = {
        (str(e.table), e.column): e.labels.filter for rows in MARGINS.values() for e in rows[0]
    }
    figure, (left, right) = new_figure(
        1,
        2,
        size=(PAGE, 3.4),
        margins=Margins(left=5, right=1.2, top=2.4, bottom=6.8, across=6.4),
        width_ratios=(1, 1.5),
    )
    right.axhspan(-1, 1, color="#EEF3F6", linewidth=0)
    right.axhline(0, color=GUIDE, linewidth=0.8, zorder=1)
    left.axline((0, 0), slope=1, color=GUIDE, linewidth=0.8, zorder=1)
    keys = []
    for filter in ("sampled", "loo", "double", "complete", "error"):
        if group := [c for c in means if filters[c.table, c.column] == filter]:
            colour, marker = Look(GREY, "o") if filter == "error" else look_of(filter)
            look = {"color": colour, "marker": marker, "linestyle": "", "mew": 0, "alpha": 0.85}
            printed = [c.published for c in group]
            keys += left.plot(printed, [c.ours for c in group], label=filter, **look)
            right.plot(printed, list(map(_gap, group)), **look)
    _name_outliers(right, [c for c in means if c.verdict == DIFFERS])
    reach = 1.15 * max(1, *(abs(_gap(c)) for c in means))
    limits = (-0.02, max(left.get_xlim()[1], left.get_ylim()[1]))
    left.set(xlabel="Published mean", ylabel="Our mean", xlim=limits, ylim=limits)
    right.set(xlabel="Published mean", ylabel="Difference ÷ tolerance", ylim=(-reach, reach))
    left.set_title(f"{len(means)} margins and errors")
    unjudged = sum(c.verdict not in (AGREES, DIFFERS) for c in means)
    right.set_title("Shaded: in agreement" + f" ({unjudged} not judged)" * bool(unjudged))
    add_legend(figure, keys, markerscale=1.3)
    return [save(figure, folder, "ours_against_published")]


def _gap(comparison: Comparison) -> float:
    assert comparison.ours is not None and comparison.tolerance is not None
    return (comparison.ours - comparison.published) / comparison.tolerance


def _name_outliers(axes: Axes, outliers: Sequence[Comparison]) -> None:
    """The worst few; more would hide each other."""
    for c in sorted(outliers, key=lambda c: -abs(_gap(c)))[:5]:
        place = (c.published, _gap(c))
        label = f"Table {c.table}, {c.row}"
        axes.annotate(label, place, (5, -2), textcoords="offset points", size="small")
