"""A run of one condition: our row, beside the paper's where it has that condition."""

from pathlib import Path

import pandas as pd

from wla.papers.bax_callejas.matching import published_for
from wla.papers.chapter import Chapter
from wla.papers.wording import as_typed, in_words, spreads, trial_count
from wla.render import heat_map
from wla.render.document import Section
from wla.render.style import new_figure, save
from wla.render.table import Table
from wla.study.results import Results
from wla.text import for_figure

LEGEND = (
    "Rates, as mean ± deviation. The margin is bound minus error; a failure is a negative margin."
)


def report(results: Results, folder: Path) -> Chapter:
    run, published = results.summary.iloc[0], published_for(results.summary)
    rows = rates(results.summary).set_axis(["ours"])
    for entry in published.itertuples():
        verdict = f"{entry.verdict} (tolerance {entry.tolerance:.3f})"
        verdict = f"not judged: {entry.note}" if entry.note else verdict
        theirs = {"error": entry.printed_error, "margin": entry.printed, "verdict": verdict}
        rows = pd.concat([rows, pd.DataFrame(theirs, [f"paper, Table {entry.table}"])])
    table = Table.of(f"{as_typed(run)}; {trial_count([run.trials])}", rows.reset_index(names=""))
    table.save(folder, "result")

    notes = [LEGEND]
    if run.used != run["filter"]:
        notes.append(f"Filter used: {run.used.replace(' ', ', ')}.")
    if inexact := (results.trials.exact == 0).sum():
        notes.append(
            f"In {inexact} of {run.trials} trials the search was not exact; "
            "those bounds are valid but may be loose."
        )
    figure = _figure(run, results.counts(run.name), folder)
    section = Section("Result", "\n\n".join(notes), [table], [figure])
    return Chapter([section], "\n".join([table.terminal(), "", *notes]), published)


def rates(summary: pd.DataFrame) -> pd.DataFrame:
    """The columns error, margin, bound and failures of a table."""
    columns = {name: spreads(summary, name) for name in ("error", "margin", "bound")}
    return pd.DataFrame(columns).assign(failures=summary.failure_rate.map("{:.1%}".format))


def _figure(run: pd.Series, counts: heat_map.Counts, folder: Path) -> Path:
    figure, axes = new_figure(size=(4.2, 4.5))
    heat_map.draw(axes, counts, run.w, heat_map.span([counts], run.w))
    setting = in_words(run, ["dataset", "t", "w", "delta"])
    method = in_words(run, ["filter", "partitions", "options", "classifier"])
    title = f"Trials by error and bound\n{setting}\n{method}"
    axes.set(title=for_figure(title), xlabel="Bound", ylabel="Error")
    return save(figure, folder, "error_against_bound")
