"""A run of one cell: our row, beside the paper's where it has that cell."""

from pathlib import Path

from wla.papers.chapter import Chapter
from wla.papers.comparison import Comparison, Match, compare_mean, published_for
from wla.papers.labels import describe, percent, trial_count
from wla.render import heat_map
from wla.render.section import Section
from wla.render.style import new_figure, save
from wla.render.table import Table
from wla.study.results import Cell, Tally
from wla.text import for_figure

LEGEND = (
    "Rates, as mean ± deviation. The margin is bound minus error; a failure is a negative margin."
)


def report(cell: Cell, tally: Tally, folder: Path) -> Chapter:
    rates = (tally.error, tally.margin, tally.bound)
    rows = [["ours", *map(str, rates), percent(tally.failure_rate), ""]]
    comparisons = []
    for error, margin in published_for(cell):
        comparison = compare_mean(margin, Match(cell, tally))
        comparisons.append(comparison)
        printed = [error.printed if error else "", margin.printed]
        rows.append([f"paper, Table {margin.table}", *printed, "", "", _verdict(comparison)])
    header = ["", "error", "margin", "bound", "failures", "verdict" if comparisons else ""]
    width = len(header) - (not comparisons)
    caption = f"{describe(cell)}; {trial_count([tally.trials])}"
    table = Table(caption, header[:width], [row[:width] for row in rows])
    table.save(folder, "result")

    notes = [LEGEND]
    if tally.used != {cell.filter}:
        notes.append(f"Filter used: {', '.join(sorted(tally.used))}.")
    if tally.exact < tally.trials:
        notes.append(
            f"In {tally.trials - tally.exact} of {tally.trials} trials the search was not exact; "
            "those bounds are valid but may be loose."
        )
    section = Section("Result", "\n\n".join(notes), [table], [_figure(cell, tally, folder)])
    return Chapter([section], "\n".join([table.terminal(), "", *notes]), comparisons)


def _verdict(comparison: Comparison) -> str:
    if comparison.note:
        return f"not judged: {comparison.note}"
    return f"{comparison.verdict} (tolerance {comparison.tolerance:.3f})"


def _figure(cell: Cell, tally: Tally, folder: Path) -> Path:
    # Fixed margins take half the time of computed ones, and every run waits for this figure.
    figure, axes = new_figure(size=(5.2, 5.3), layout=None)
    figure.subplots_adjust(left=0.14, right=0.96, bottom=0.1, top=0.89)
    heat_map.draw(axes, tally.counts, cell.w, heat_map.span([tally.counts], cell.w))
    title = f"Trials by error and bound\n{describe(cell, Cell._fields[:5])}"
    axes.set_title(for_figure(title), size=10, wrap=True)
    axes.set(xlabel="Bound", ylabel="Error")
    return save(figure, folder, "error_against_bound")
