"""Several conditions: one table and one figure over the settings that vary."""

from pathlib import Path

import pandas as pd

from wla.papers.bax_callejas.matching import published_for
from wla.papers.chapter import Chapter
from wla.papers.wording import as_typed, fixed, trial_count, varying
from wla.render.document import Section
from wla.render.style import save
from wla.render.table import Table
from wla.reports.single import LEGEND, rates
from wla.reports.sweep_figure import draw

# Beside other chapters, more conditions than this would bury them in a figure or a terminal.
_MOST_BESIDE = 100


def report(summary: pd.DataFrame, folder: Path, *, alone: bool) -> Chapter:
    rows = summary[varying(summary)].join(rates(summary))
    if (summary.exact_rate < 1).any():
        rows["exact"] = summary.exact_rate.map("{:.1%}".format)
    if len(published := published_for(summary)):
        first = published.drop_duplicates("condition").set_index("condition")
        rows["paper's margin"], rows["verdict"] = first.printed, first.verdict
    shared = as_typed(summary.iloc[0], fixed(summary))
    caption = "; ".join(filter(None, [shared, f"{trial_count(summary.trials)} a condition"]))
    table = Table.of(caption, rows)
    table.save(folder, "sweep")

    if alone or len(summary) <= _MOST_BESIDE:
        figures = [save(draw(summary), folder, "sweep")]
        terminal = f"{table.terminal()}\n\n{LEGEND}"
    else:
        figures, terminal = [], f"The report also lists {len(summary)} other conditions."
    section = Section("Sweep" if alone else "Other conditions", LEGEND, [table], figures)
    return Chapter([section], terminal, published)
