"""A run of several conditions: one table and one figure over the settings that vary."""

from pathlib import Path

from wla.papers.bax_callejas.matching import Match, compare_mean, published_for
from wla.papers.chapter import Chapter
from wla.papers.wording import as_typed, percent, trial_count, varying
from wla.render.document import Section
from wla.render.style import save
from wla.render.table import Table
from wla.reports.single import LEGEND, rates
from wla.reports.sweep_figure import draw
from wla.study.results import Labels, Results


def report(results: Results, folder: Path) -> Chapter:
    keys = varying(results)
    inexact = any(outcomes.exact < outcomes.trials for outcomes in results.values())
    rows, comparisons = [], []
    for labels, outcomes in results.items():
        match = Match(labels, outcomes)
        found = [(entry.printed, compare_mean(entry, match)) for _, entry in published_for(labels)]
        comparisons += [comparison for _, comparison in found]
        rows.append(
            [labels.texts()[key] for key in keys]
            + rates(outcomes)
            + [percent(outcomes.exact_rate)] * inexact
            + ([found[0][0], found[0][1].verdict] if found else ["", ""])
        )
    header = [*keys, "error", "margin", "bound", "failures", *["exact"] * inexact]
    header += ["paper's margin", "verdict"] * bool(comparisons)
    fixed = as_typed(next(iter(results)), [key for key in Labels._fields if key not in keys])
    trials = trial_count(outcomes.trials for outcomes in results.values())
    caption = "; ".join(filter(None, [fixed, f"{trials} a condition"]))
    table = Table(caption, header, [row[: len(header)] for row in rows])
    table.save(folder, "sweep")

    section = Section("Sweep", LEGEND, [table], [save(draw(results), folder, "sweep")])
    return Chapter([section], f"{table.terminal()}\n\n{LEGEND}", comparisons)
