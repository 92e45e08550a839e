"""A run of one condition: our row, beside the paper's where it has that condition."""

from pathlib import Path

from wla.papers.bax_callejas.matching import Match, compare_mean, published_for
from wla.papers.chapter import Chapter
from wla.papers.comparison import Comparison
from wla.papers.wording import as_typed, in_words, percent, trial_count
from wla.render import heat_map
from wla.render.document import Section
from wla.render.style import Margins, new_figure, save, styled
from wla.render.table import Table
from wla.study.results import Labels, Outcomes
from wla.text import for_figure

LEGEND = (
    "Rates, as mean ± deviation. The margin is bound minus error; a failure is a negative margin."
)


def report(labels: Labels, outcomes: Outcomes, folder: Path) -> Chapter:
    rows = [["ours", *rates(outcomes), ""]]
    comparisons = []
    for error, margin in published_for(labels):
        comparison = compare_mean(margin, Match(labels, outcomes))
        comparisons.append(comparison)
        printed = [error.printed if error else "", margin.printed]
        rows.append([f"paper, Table {margin.table}", *printed, "", "", _verdict(comparison)])
    header = ["", "error", "margin", "bound", "failures", *["verdict"] * bool(comparisons)]
    caption = f"{as_typed(labels)}; {trial_count([outcomes.trials])}"
    table = Table(caption, header, [row[: len(header)] for row in rows])
    table.save(folder, "result")

    notes = [LEGEND]
    if outcomes.used != {labels.filter}:
        notes.append(f"Filter used: {', '.join(sorted(outcomes.used))}.")
    if inexact := outcomes.trials - outcomes.exact:
        notes.append(
            f"In {inexact} of {outcomes.trials} trials the search was not exact; "
            "those bounds are valid but may be loose."
        )
    section = Section("Result", "\n\n".join(notes), [table], [_figure(labels, outcomes, folder)])
    return Chapter([section], "\n".join([table.terminal(), "", *notes]), comparisons)


def rates(outcomes: Outcomes) -> list[str]:
    """The entries under error, margin, bound and failures."""
    spreads = (outcomes.error, outcomes.margin, outcomes.bound)
    return [*map(str, spreads), percent(outcomes.failures.mean)]


def _verdict(comparison: Comparison) -> str:
    if comparison.note:
        return f"not judged: {comparison.note}"
    return f"{comparison.verdict} (tolerance {comparison.tolerance:.3f})"


@styled()
def _figure(labels: Labels, outcomes: Outcomes, folder: Path) -> Path:
    figure, axes = new_figure(size=(4.2, 4.5), margins=Margins(5.4, 1.5, 5, 4.2))
    heat_map.draw(axes, outcomes.counts, labels.w, heat_map.span([outcomes.counts], labels.w))
    method = in_words(labels, ["filter", "partitions", "options", "classifier"])
    title = f"Trials by error and bound\n{in_words(labels, Labels._fields[:4])}\n{method}"
    axes.set(title=for_figure(title), xlabel="Bound", ylabel="Error")
    return save(figure, folder, "error_against_bound")
