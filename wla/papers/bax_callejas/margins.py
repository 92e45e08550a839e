"""Tables 1 to 4 and 9 to 11: the mean and deviation of each filter's margin."""

from collections.abc import Sequence
from pathlib import Path

from wla.papers.bax_callejas.matching import as_run, compare_mean, compare_sd, find
from wla.papers.bax_callejas.pair import side_by_side
from wla.papers.bax_callejas.published import MARGINS, Entry
from wla.papers.chapter import Chapter
from wla.papers.comparison import NOT_RUN
from wla.papers.wording import DATA_TITLES, as_typed
from wla.render.table import Best, Table
from wla.study.results import Results


def report(number: int, results: Results, folder: Path) -> Chapter:
    entries = MARGINS[number]
    ours, published, comparisons, matches = [], [], [], []
    for row in entries:
        texts, means = [], []
        for entry in row:
            match = find(results, entry.labels)
            comparison = compare_mean(entry, match)
            comparisons += [comparison, compare_sd(entry, match)]
            texts.append(comparison.marked(str(match.measured(entry))) if match else NOT_RUN)
            means.append(comparison.ours)
            matches += [match] if match and not entry.is_error else []
        ours.append(_line(row, texts, means))
        published.append(_line(row, [e.printed for e in row], [e.mean for e in row]))

    labels = entries[0][0].labels
    by_delta = entries[0][0].varies == "delta"
    header = ["δ" if by_delta else "w", *(entry.column for entry in entries[0])]
    title = DATA_TITLES[labels.dataset] + ("" if by_delta else f" by w, at δ = {labels.delta}")
    setting = as_typed(labels, ["dataset", "t", "w" if by_delta else "delta"])
    caption = f"Margins (bound minus error), as mean ± deviation: {setting}, {as_run(matches)}."
    tables = Table(caption, header, ours), Table("Published", header, published)
    return side_by_side(number, title, *tables, comparisons, "means", folder)


def _line(row: list[Entry], texts: list[str], means: Sequence[float | None]) -> list[str]:
    """The row's label and entries, with its least margin in bold as in the paper."""
    margins = [None if entry.is_error else mean for entry, mean in zip(row, means, strict=True)]
    least = min((mean for mean in margins if mean is not None), default=float("nan"))
    shown = [Best(text) if m == least else text for text, m in zip(texts, margins, strict=True)]
    return [str(getattr(row[0].labels, row[0].varies)), *shown]
