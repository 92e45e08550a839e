"""The report on Langford's decision-tree experiment."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from wla.papers.comparison import AGREES, DIFFERS, Comparison
from wla.papers.langford import figures
from wla.papers.langford.claims import RULES, Claim, claims
from wla.papers.langford.results import (
    COLUMNS,
    PAPER_DELTA,
    PUBLISHED,
    TESTED,
    TITLES,
    TRAINING_TOLERANCE,
    TreeRows,
    figure,
)
from wla.render.section import Section
from wla.render.table import Table, write_csv

CITATION = 'John Langford, "Combining Train Set and Test Set Bounds", ICML 2002'
_PROBED = ("micro_hoeffding", "shell", "holdout")


def report(
    rows: pd.DataFrame, missing: dict[str, str], folder: Path
) -> tuple[list[Section], list[Comparison]]:
    """Write trees.csv and the figures. Returns the sections and the rows for comparison.csv."""
    results = TreeRows(rows)
    write_csv(
        folder / "trees.csv",
        ("dataset", "bound", "value", "low", "high"),
        (
            (dataset, bound, *results.summary(dataset, bound)[:3])
            for dataset in rows.dataset.unique()
            for bound in TITLES
        ),
    )
    comparisons = [
        comparison
        for dataset in PUBLISHED.index
        for comparison in (
            results.compare_size(dataset),
            *(results.compare(dataset, bound) for bound in COLUMNS),
        )
    ]
    sections = [
        _overview(results, comparisons, missing, folder),
        Section("Trees: the paper's claims", RULES, [_table("", Claim._fields, claims(results))]),
        _training(results, folder),
        _tested(results, folder),
        _regions(results, folder),
        _causes(results),
    ]
    return sections, comparisons


def _table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    return Table(caption, header, [list(map(str, row)) for row in rows])


def _overview(
    results: TreeRows, comparisons: list[Comparison], missing: dict[str, str], folder: Path
) -> Section:
    counts = Counter(c.verdict for c in comparisons if c.column != "examples")
    tally = ", ".join(
        f"{counts[verdict]} {words}"
        for verdict, words in (
            (AGREES, "agree"),
            (DIFFERS, "differ"),
            ("not judged", "cannot be judged"),
            ("not run", "were not run"),
        )
        if counts[verdict]
    )
    gaps = [abs(c.ours - c.published) for c in comparisons if c.ours and c.verdict == DIFFERS]
    distances = ""
    if gaps:
        distances = f" Those that differ do so by a median of {statistics.median(gaps):.3f}."
    paragraphs = [
        f"Of the {counts.total()} bounds in the appendix of {CITATION}, {tally}.{distances}",
        *(f"The data set {name} is missing: {advice}" for name, advice in missing.items()),
        "The paper does not specify its learner, so ours grows other trees. A training bound "
        f"agrees if it is within {TRAINING_TOLERANCE}. A bound that depends on his one unknown "
        f"split agrees if it lies within our range over {results.splits} splits. Each bound holds "
        f"with probability {1 - results.delta:g} for independent rows; the least of several does "
        "not. Balance, car, nursery, adult and yellow list a grid and are no random sample, so "
        "their figures only compare the formulas. Audio keeps its row identifier, as the paper "
        "seems to have done.",
    ]
    bounds = ("simple", "micro", "shell", *TESTED)
    table = _table(
        f"Upper bounds on a decision tree's true error rate, δ = {results.delta:g} "
        "(medians over splits; * marks the sampled Shell bound)",
        ("data set", "rows", *(TITLES[bound] for bound in bounds)),
        (
            (name, size, *(results.summary(name, bound)._replace(splits=1) for bound in bounds))
            for name, size in results.sizes.items()
        ),
    )
    sizes = figures.sizes_figure(results, folder)
    return Section("Decision trees", "\n\n".join(paragraphs), [table], [sizes])


def _beside_published(results: TreeRows, dataset: str, bound: str, variant: str) -> str:
    comparison = results.compare(dataset, bound, variant)
    mark = " !" * (comparison.verdict == DIFFERS)
    return f"{results.summary(dataset, bound, variant)} [{figure(comparison.published)}]{mark}"


def _training(results: TreeRows, folder: Path) -> Section:
    trees = results.select("micro")
    bounds = ("simple_hoeffding", "micro_hoeffding", "shell")
    table = _table(
        "Ours [published]; ! differs; * sampled",
        ("data set", "nodes", "errors", "length", *(TITLES[bound] for bound in bounds)),
        (
            (
                *(name, trees.nodes[name], trees.train_errors[name], f"{trees.length[name]:.2f}"),
                *(_beside_published(results, name, bound, "standard") for bound in bounds),
            )
            for name in results.sizes.index
        ),
    )
    text = (
        "These bound the tree grown on all rows. The paper's Simple and Microchoice appear to use "
        "Hoeffding's inequality, so that form is compared; the binomial form is never looser. "
        "Lung's published Shell bound is taken for a misprint."
    )
    return Section(
        "Trees: training-set bounds", text, [table], [figures.training_figure(results, folder)]
    )


def _tested(results: TreeRows, folder: Path) -> Section:
    table = _table(
        "Our median (range) [published]; ! differs; * sampled on some split",
        ("data set", *(TITLES[bound] for bound in TESTED)),
        (
            (name, *(_beside_published(results, name, bound, "standard") for bound in TESTED))
            for name in results.sizes.index
        ),
    )
    text = (
        "These bound the tree grown on 80% of the rows. Where the training bound adds nothing, a "
        "valid combination must be above Holdout, because it spends part of δ on that bound. The "
        "paper's combined bounds for shroom, and some for car, krkp and nursery, are at or below "
        "its Holdout although its training bounds are far above; one tree and split cannot give "
        "that."
    )
    drawn = [figures.holdout_figure(results, folder), figures.combined_figure(results, folder)]
    return Section("Trees: holdout and combined bounds", text, [table], drawn)


def _regions(results: TreeRows, folder: Path) -> Section:
    regions = {"product": "standard", "both": "both", "either": "either"}
    tables = [
        _table(
            f"{TITLES[bound]}, medians",
            ("data set", *regions),
            (
                (name, *(figure(results.summary(name, bound, v).value) for v in regions.values()))
                for name in results.sizes.index
            ),
        )
        for bound in TESTED[1:]
    ]
    text = (
        "A combined bound rules out an error rate if the outcome falls in a region whose "
        f"probability at that rate is at most {results.delta:g}. The product is the paper's choice "
        "and ours. The figures show each region for two binomial counts."
    )
    drawn = figures.region_figures(results.delta, folder)
    return Section("Trees: rejection regions", text, tables, drawn)


def _causes(results: TreeRows) -> Section:
    """How far each other way of running a data set goes to reproduce the published figures."""
    # The variants that hold both a tree on all rows and trees on splits are whole experiments.
    whole = results.rows[results.rows.bound == "micro_hoeffding"]
    tables, findings = [], []
    for name, variants in whole.groupby("dataset", sort=False).variant:
        if len(variants) == 1:
            continue
        agreeing = {
            variant: sum(results.compare(name, b, variant).verdict == AGREES for b in _PROBED)
            for variant in variants
        }
        rows = (
            (variant, *(_beside_published(results, name, b, variant) for b in _PROBED), count)
            for variant, count in agreeing.items()
        )
        tables.append(_table(name, ("variant", *(TITLES[b] for b in _PROBED), "agree"), rows))
        findings.append(_finding(name, agreeing))
    paragraphs = [
        "Each variant changes one thing in the experiment: the pruning rule, the order of the "
        "file, the rows held out, the kind of split or a column. A variant that agrees is a "
        "possible cause and no proof, since it was picked from several.",
        *(findings if results.delta == PAPER_DELTA else []),
    ]
    return Section("Trees: why some sets differ", "\n\n".join(paragraphs), tables)


def _finding(dataset: str, agreeing: dict[str, int]) -> str:
    standard = agreeing.pop("standard")
    changes = [f"{n} with '{variant}'" for variant, n in agreeing.items() if n != standard]
    if len(changes) < len(agreeing):
        changes.append(f"still {standard} with each {'other ' * bool(changes)}variant tried")
    return (
        f"On {dataset}, the number of these {len(_PROBED)} bounds that agree with the paper is "
        f"{standard} as we run it; {'; '.join(changes)}."
    )
