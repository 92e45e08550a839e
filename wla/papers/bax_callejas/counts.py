"""Tables 5 to 8: how often each error, bound and margin occurs on the XOR cube."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from wla.papers.bax_callejas.matching import as_run, compare, count_tolerance, find
from wla.papers.bax_callejas.pair import side_by_side
from wla.papers.bax_callejas.published import COUNTS, FREQUENCIES, TRIALS, counted
from wla.papers.chapter import Chapter
from wla.papers.comparison import NOT_RUN
from wla.papers.wording import as_typed
from wla.render.table import Table
from wla.study.results import Results

_RATES = [f"{count / 10:.1f}" for count in range(11)]
_MARGINS = {"failure": "< 0.0 (failure)", "0.0": "0.0 (exact)", "0.1": "+0.1", "0.2": "+0.2"}
_SETTING = ("dataset", "t", "w", "filter", "partitions")


def joint(number: int, results: Results, folder: Path) -> Chapter:
    """One of Tables 5 to 7. It shows our counts as they are, and compares them per 1000 trials."""
    delta, published = COUNTS[number]
    labels = counted(delta)
    match = find(results, labels)
    counts = match.outcomes.counts if match else Counter()
    comparisons, shown = [], {}
    for pair in sorted(published | counts):
        ours = counts[pair] * TRIALS / counts.total() if match else None
        place = (str(number), f"error={_RATES[pair[0]]}", f"bound={_RATES[pair[1]]}", "count")
        tolerance = None if ours is None else count_tolerance(published[pair], ours)
        comparisons.append(compare(place, published[pair], ours, tolerance, match))
        shown[pair] = comparisons[-1].marked(str(counts[pair] or ""))
    caption = (
        "Trials by error (down) and bound (across): "
        f"{as_typed(labels, (*_SETTING, 'delta'))}, {as_run([match] if match else [])}."
    )
    tables = _grid(caption, shown), _grid("Published", published)
    title = f"Bounds against errors, at δ = {delta}"
    return side_by_side(number, title, *tables, comparisons, "counts", folder)


def frequencies(results: Results, folder: Path) -> Chapter:
    """Table 8. Its percentages are held to the tolerance for counts out of 1000."""
    ours, published, comparisons, matches = [], [], [], []
    scale = TRIALS / 100
    for delta, percentages in FREQUENCIES.items():
        match = find(results, counted(delta))
        matches += [match] if match else []
        row = [str(delta)]
        for margin, (column, printed) in enumerate(zip(_MARGINS, percentages, strict=True), -1):
            share = tolerance = None
            if match:
                counts = match.outcomes.counts
                hits = sum(n for (e, b), n in counts.items() if max(b - e, -1) == margin)
                share = 100 * hits / counts.total()
                tolerance = count_tolerance(printed * scale, share * scale) / scale
            place = ("8", f"delta={delta}", column, "percent")
            comparisons.append(compare(place, printed, share, tolerance, match))
            row.append(comparisons[-1].marked(f"{share:.1f}%") if match else NOT_RUN)
        ours.append(row)
        published.append([str(delta), *(f"{printed:.1f}%" for printed in percentages)])
    header = ["δ", *_MARGINS.values()]
    caption = (
        "Share of trials by margin, the bound minus the error: "
        f"{as_typed(counted(delta), _SETTING)}, {as_run(matches)}."
    )
    tables = Table(caption, header, ours), Table("Published", header, published)
    return side_by_side(8, "Frequencies of margins", *tables, comparisons, "frequencies", folder)


def _grid(caption: str, entries: Mapping[tuple[int, int], object]) -> Table:
    rows = [
        [rate, *(str(entries.get((errors, bound), "")) for bound in range(len(_RATES)))]
        for errors, rate in enumerate(_RATES)
    ]
    return Table(caption, ["Error", *_RATES], rows)
