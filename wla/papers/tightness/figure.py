"""The tightness study at a glance: how loose each method is, and how often it is wrong."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wla.papers.tightness import contest as roles
from wla.papers.tightness.contest import Contest
from wla.render.style import COLOURS, FAINT, INK, new_figure
from wla.text import for_figure

_BLUE, _VERMILION, _GREEN, _ORANGE, *_ = COLOURS
_HOLLOW = {"mfc": "none", "mew": 1.2}
# In the order of drawing. Where two coincide, the smaller shows inside the larger.
_LOOKS: dict[str, tuple[str, dict[str, Any]]] = {
    roles.DEFAULT: ("wla's default", {"marker": "o", "c": _BLUE, "ms": 10}),
    roles.LIMIT: ("Limit: t more labels for free", {"marker": "|", "c": INK, "ms": 13, "mew": 1.2}),
    roles.BEST_HOLDOUT: (
        "Holdout, best share in hindsight",
        {"marker": "s", "c": _ORANGE, "ms": 4.5},
    ),
    roles.HOLDOUT: ("Holdout, 20%", {"marker": "s", "c": _ORANGE, "ms": 6.5, **_HOLLOW}),
    roles.PAPER: ("Paper's best filter", {"marker": "D", "c": _GREEN, "ms": 4}),
    roles.LOO: ("Paper's loo filter", {"marker": "D", "c": _GREEN, "ms": 6.5, **_HOLLOW}),
    roles.CROSS_VALIDATION: (
        "Cross-validation: no guarantee",
        {"marker": "x", "c": _VERMILION, "ms": 5.5, "mew": 1.6},
    ),
}


def draw(found: Sequence[Contest]) -> Figure:
    places = _places(found)
    size = (9.6, 1.9 + 0.27 * (places[-1] + 1))
    figure, (loose, wrong) = new_figure(1, 2, size=size, sharey=True, width_ratios=(2.3, 1))
    for role, (label, look) in _LOOKS.items():
        present = [(y, c) for y, c in zip(places, found, strict=True) if role in c.entrants]
        if not present:
            continue
        y = [place for place, _ in present]
        tallies = [contest.entrants[role].tally for _, contest in present]
        # From the one error of the full classifier, so that distances in a row are between bounds.
        errors = [contest.default.tally.error.mean for _, contest in present]
        margins = [tally.bound.mean - e for tally, e in zip(tallies, errors, strict=True)]
        loose.plot(margins, y, linestyle="none", label=label, **look)
        wrong.plot([tally.failure_rate for tally in tallies], y, linestyle="none", **look)

    delta = found[0].default.cell.delta
    reach = max(2.2 * delta, wrong.get_xlim()[1])
    allowances = [contest.default.allowance for contest in found]
    excess = wrong.barh(places, reach, 1, allowances, color="#FBEDE3", linewidth=0, zorder=0)
    wrong.axvline(delta, color=_VERMILION, linewidth=1, zorder=1)
    wrong.set(xlim=(-0.04 * reach, reach), xlabel=f"Failure rate (δ = {delta} is allowed)")
    wrong.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    wrong.set_title("How often is it wrong?", loc="left", size=11, weight="bold")
    loose.axvline(0, color="#999999", linewidth=0.8, zorder=1)
    loose.set_title("How loose is the bound?", loc="left", size=11, weight="bold")
    loose.set_xlabel("Mean bound minus actual error rate (left is tighter)")
    loose.set_yticks(places, [for_figure(contest.name) for contest in found])
    loose.set(ylim=(places[-1] + 0.7, -0.7), ylabel="Data, labelled/working rows")
    for axes in (loose, wrong):
        axes.grid(axis="y", color=FAINT)
        axes.spines["left"].set_visible(False)
        axes.tick_params(axis="y", length=0)
    excess.set_label("Above δ by over 2 standard errors")
    keys = [*loose.get_legend_handles_labels()[0], excess]
    figure.legend(
        handles=keys,
        loc="outside lower center",
        ncols=4,
        frameon=False,
        fontsize=9,
        handletextpad=0.4,
        columnspacing=1.4,
    )
    return figure


def _places(found: Sequence[Contest]) -> list[float]:
    """A row for each setting, with a gap between data sets."""
    places = [0.0]
    for above, below in pairwise(contest.default.cell.dataset for contest in found):
        places.append(places[-1] + (1 if above == below else 1.6))
    return places
