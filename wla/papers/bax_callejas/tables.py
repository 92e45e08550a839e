"""Tables 1 to 11: each of ours in the paper's layout, beside the published one."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from wla.papers.chapter import Chapter
from wla.papers.comparison import DIFFERS, verdicts
from wla.papers.wording import DATA_TITLES, as_typed, trial_count
from wla.render.document import Section
from wla.render.table import Best, Table

_NOUNS = {"mean": "means", "count": "counts", "percent": "frequencies"}


def side_by_side(figures: pd.DataFrame, folder: Path) -> Chapter:
    """Given what `matching.compare` has for one table."""
    entries, first = figures[figures.statistic != "sd"], figures.iloc[0]
    title, corner, caption = _words(first)
    caption = f"{caption}, {_as_run(entries)}."
    ours = _table("Ours", corner, entries, (entries.text + entries.mark).str.lstrip(), "ours")
    published = _table("Published", corner, entries, entries.printed, "published")
    cited = f"{caption} After Bax and Callejas, Table {first.table}."
    replace(ours, caption=cited).save(folder, f"table{first.table}")

    # A count that is blank on both sides gets no verdict.
    judged = figures[(figures.printed != "") | (figures.text != "")]
    verdict = verdicts(judged[judged.statistic != "sd"], _NOUNS[first.statistic])
    text = f"{caption}\n\n{' '.join([verdict, *remarks(judged)])}"
    section = Section(f"Table {first.table}: {title}", text, [ours, published])
    numbered = replace(ours, caption=f"Table {first.table}. {caption}")
    return Chapter([section], f"{numbered.terminal()}\n{verdict}", judged)


def remarks(figures: pd.DataFrame) -> list[str]:
    """A sentence for each figure that differs or is misprinted."""
    sentences = []
    for f in figures.dropna(subset="ours").itertuples():
        causes = [f"outside the tolerance of {f.tolerance:.3g}"] if f.verdict == DIFFERS else []
        causes += [f"the published figure is {f.misprint}"] if f.misprint else []
        if causes:
            sentences.append(
                f"Table {f.table}, {f.row}, {f.column}, {f.statistic}: ours is {f.ours:.3g} "
                f"against {f.published:g}; {'; '.join(causes)}."
            )
    return sentences


def _words(entry: pd.Series) -> tuple[str, str, str]:
    """The title of an entry's table, the heading of its first column, and its caption."""
    counted = ["dataset", "t", "w", "filter", "partitions"]
    if entry.statistic == "count":
        caption = (
            f"Trials by error (down) and bound (across): {as_typed(entry, [*counted, 'delta'])}"
        )
        return f"Bounds against errors, at δ = {entry.delta}", "Error", caption
    if entry.statistic == "percent":
        caption = (
            f"Share of trials by margin, the bound minus the error: {as_typed(entry, counted)}"
        )
        return "Frequencies of margins", "delta", caption
    setting = as_typed(
        entry, [key for key in ("dataset", "t", "w", "delta") if key != entry.varies]
    )
    title = DATA_TITLES[entry.dataset] + f" by w, at δ = {entry.delta}" * (entry.varies == "w")
    return title, entry.varies, f"Margins (bound minus error), as mean ± deviation: {setting}"


def _as_run(entries: pd.DataFrame) -> str:
    """The ties and trials behind a table."""
    runs = entries[entries.ours.notna() & (entries.column != "Error")]
    if runs.empty:
        return "not run"
    seeds = "".join(f"seed={seed}, " for seed in sorted(set(runs.seed)) if seed)
    return f"ties={' and '.join(sorted(set(runs.ties)))}, {seeds}{trial_count(runs.trials)}"


def _table(caption: str, corner: str, entries: pd.DataFrame, texts: pd.Series, side: str) -> Table:
    """With the least margin of each row in bold, as in the paper."""
    margins = entries[side].where((entries.statistic == "mean") & (entries.column != "Error"))
    least = margins == margins.groupby(entries.label).transform("min")
    rows = [
        [label, *(Best(text) if least[i] else text for i, text in row.items())]
        for label, row in texts.groupby(entries.label, sort=False)
    ]
    return Table(caption, [corner, *entries.heading.unique()], rows)
