"""Section 8.1.5: what the VC dimension can promise at the same sizes."""

import math
from pathlib import Path

from wla.papers.bax_callejas.matching import find
from wla.papers.bax_callejas.published import MARGINS, VC_DELTA, VC_ROWS
from wla.papers.chapter import Chapter
from wla.papers.comparison import NOT_RUN, judge, verdicts
from wla.papers.wording import DATA_TITLES
from wla.render.document import Section
from wla.render.table import Table
from wla.study.results import Results

_EXPLANATION = (
    "The VC bound is (2/t) · (d · log₂(2et/d) + log₂(2/δ)), for a linear classifier of VC "
    "dimension d that makes no training error. It bounds the error on all future rows; the last "
    "column bounds the error of 1-NN on the working rows, with 1000 sampled splits."
)


def vc_bound(t: int, dimension: int, delta: float) -> float:
    return 2 / t * (dimension * math.log2(2 * math.e * t / dimension) + math.log2(2 / delta))


def report(results: Results, folder: Path) -> Chapter:
    rows, comparisons = [], []
    for number, inputs, printed in VC_ROWS:
        labels = MARGINS[number][0][0].labels._replace(delta=VC_DELTA)
        dimension = inputs + 1
        bound = vc_bound(labels.t, dimension, VC_DELTA)
        rounding = 0.5 * 10 ** -len(printed.partition(".")[2])
        place = ("vc", labels.dataset, "VC bound", "value")
        comparisons.append(judge(place, float(printed), bound, rounding))
        match = find(results, labels._replace(filter="sampled", partitions=1000))
        likely = f"{match.outcomes.bound.mean:.3f}" if match else NOT_RUN
        sizes = [DATA_TITLES[labels.dataset], str(labels.t), str(dimension)]
        rows.append([*sizes, comparisons[-1].marked(f"{bound:.3f}"), printed, likely])
    table = Table(
        f"Bounds from the VC dimension and from the worst likely assignment, delta={VC_DELTA}.",
        ["Data", "t", "d", "VC bound", "Published VC bound", "Our mean bound"],
        rows,
    )
    table.save(folder, "vc")
    verdict = verdicts(comparisons, "VC bounds")
    section = Section("Section 8.1.5: The VC comparison", f"{_EXPLANATION}\n\n{verdict}", [table])
    return Chapter([section], f"{table.terminal()}\n{verdict}", comparisons)
