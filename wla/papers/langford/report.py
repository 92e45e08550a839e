"""The chapter on Langford's decision-tree experiment."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from wla.papers.chapter import Chapter
from wla.papers.comparison import AGREES, DIFFERS, Comparison, verdicts
from wla.papers.langford import figures, published
from wla.papers.langford.claims import RULES, Claim, claims
from wla.papers.langford.published import COLUMNS, PUBLISHED, Holdout, compare_bound
from wla.papers.langford.results import TESTED, TITLES, TreeRows, rate
from wla.papers.wording import several
from wla.render.document import Section
from wla.render.table import Table, write_csv
from wla.study.manifest import Manifest

_PROBED = ("micro_hoeffding", "shell", "holdout")


def report(folder: Path, manifest: Manifest) -> Chapter:
    """Writes trees.csv and the figures."""
    results = TreeRows.read(folder, manifest)
    _write_summary(results, folder)
    holdouts = {
        name: published.his_holdout(name) for name in PUBLISHED.examples.sort_values().index
    }
    calculated = [holdout.comparison for holdout in holdouts.values()]
    grown = [compare_bound(results, name, bound) for name in PUBLISHED.index for bound in COLUMNS]
    sizes = [published.compare_size(results, name) for name in PUBLISHED.index]
    headline = (
        f"Against Langford, our calculation: {verdicts(calculated, 'holdout bounds')} "
        f"Our trees, which are not his: {verdicts(grown, 'bounds')}"
    )
    overview = _overview(results, headline, manifest["missing"], folder)
    claimed = Section(
        "Trees: the paper's claims", RULES, [_table("", Claim._fields, claims(results))]
    )
    sections = [
        overview,
        _calculation(results, holdouts),
        _resemblance(results, holdouts, grown, folder),
        claimed,
        _regions(results, folder),
        _variants(results),
    ]
    terminal = f"{overview.terminal()}\n\n{claimed.terminal()}"
    return Chapter(sections, terminal, [*calculated, *sizes, *grown], headline)


def _write_summary(results: TreeRows, folder: Path) -> None:
    spreads = {
        (name, bound): results.summary(name, bound)
        for name in results.rows.dataset.unique()
        for bound in TITLES
    }
    rows = ((*key, spread.median, spread.low, spread.high) for key, spread in spreads.items())
    write_csv(folder / "trees.csv", ("dataset", "bound", "value", "low", "high"), rows)


def _table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    return Table(caption, header, [list(map(str, row)) for row in rows])


def _median(results: TreeRows, name: str, bound: str, variant: str = "standard") -> str:
    star = "*" * results.is_sampled(name, bound, variant)
    return rate(results.summary(name, bound, variant).median) + star


def _beside_his(results: TreeRows, name: str, bound: str, variant: str = "standard") -> str:
    comparison = compare_bound(results, name, bound, variant)
    ours = results.summary(name, bound, variant)
    reach = f" ({rate(ours.low)}-{rate(ours.high)})" * (ours.n > 1)
    text = f"{_median(results, name, bound, variant)}{reach} [{rate(comparison.published)}]"
    return comparison.marked(text)


def _overview(results: TreeRows, headline: str, missing: dict[str, str], folder: Path) -> Section:
    paragraphs = [
        headline,
        *(f"The data set {name} is missing: {advice}" for name, advice in missing.items()),
        f"After {published.CITATION}. Each bound holds with probability {1 - results.delta:g} for "
        "independent rows; the least of several does not. A data set that lists a grid is no "
        "random sample, so its figures only compare the formulas.",
    ]
    bounds = ("simple", "micro", "shell", *TESTED)
    table = _table(
        f"Upper bounds on a decision tree's true error rate, δ = {results.delta:g} "
        "(medians over splits; * marks the sampled Shell bound)",
        ("data set", "rows", *(TITLES[bound] for bound in bounds)),
        (
            (name, size, *(_median(results, name, bound) for bound in bounds))
            for name, size in results.sizes.items()
        ),
    )
    sizes = figures.sizes_figure(results, folder)
    return Section("Decision trees", "\n\n".join(paragraphs), [table], [sizes])


def _calculation(results: TreeRows, holdouts: dict[str, Holdout]) -> Section:
    table = _table(
        "By luck: the share of figures near his that some number of errors would match as well",
        ("data set", "test rows", "errors", "our formula", "published", "verdict", "by luck"),
        (
            (name, rows, errors, f"{c.ours:.5f}", rate(c.published), c.verdict, f"{luck:.0%}")
            for name, (errors, rows, c, luck) in holdouts.items()
        ),
    )
    paragraphs = [
        "A Holdout bound depends only on the numbers of test rows and of errors. We take a fifth "
        "of the rows, rounded down, and look for a whole number of errors for which our formula "
        "gives his bound to the last digit printed. "
        + verdicts((holdout.comparison for holdout in holdouts.values()), "holdout bounds")
        + " His other bounds depend on details of his trees that he did not publish."
    ]
    if free := published.free_combinations(results):
        paragraphs.append(
            f"On {', '.join(free)}, one of his combined bounds is at or below his Holdout bound. "
            f"Ours is above Holdout on each of {several(results.splits, 'split')}, because a valid "
            "combination spends part of δ on the training bound, even where that does not help."
        )
    return Section(
        "Trees: does our calculation give his figures?", "\n\n".join(paragraphs), [table]
    )


def _resemblance(
    results: TreeRows, holdouts: dict[str, Holdout], grown: list[Comparison], folder: Path
) -> Section:
    names, trees = results.sizes.index, results.select("micro")
    tested = results.select("holdout")
    errors = (
        (tested.test_errors / tested.test_rows).groupby("dataset").agg(["median", "min", "max"])
    )
    errors["his"] = [holdouts[name].errors / holdouts[name].rows for name in errors.index]
    within = errors.his.between(errors["min"], errors["max"])
    training = [bound for bound in COLUMNS if bound not in TESTED]
    tables = [
        _table(
            "Error rates on the test rows",
            ("data set", "our median", "our least", "our greatest", "his"),
            errors.loc[names].map(rate).itertuples(),
        ),
        _table(
            "The tree grown on all rows: ours [published]; ! differs; * sampled",
            ("data set", "nodes", "errors", "length", *(TITLES[bound] for bound in training)),
            (
                (
                    *(name, trees.nodes[name], trees.train_errors[name]),
                    f"{trees.length[name]:.2f}",
                    *(_beside_his(results, name, bound) for bound in training),
                )
                for name in names
            ),
        ),
        _table(
            "The tree grown on 80% of the rows: our median (range) [published]",
            ("data set", *(TITLES[bound] for bound in TESTED)),
            ((name, *(_beside_his(results, name, bound) for bound in TESTED)) for name in names),
        ),
    ]
    outside = ", ".join(name for name in names if not within[name])
    gaps = {c: abs(c.ours - c.published) for c in grown if c.ours and c.verdict == DIFFERS}
    widest = max(gaps, key=gaps.__getitem__, default=None)
    paragraphs = [
        "The paper does not specify its learner or its split, so we grow other trees. His test "
        f"error lies within the range of ours over {several(results.splits, 'split')} on "
        f"{within.sum()} of {len(within)} data sets{f' (not on {outside})' * bool(outside)}.",
        f"Here two bounds agree if they are within {published.NEAR} and within a factor of two. "
        f"That is a convention, and no test of either program. {verdicts(grown, 'bounds')}"
        + (
            f" The widest gap is {gaps[widest]:.3f}, in {widest.column} on {widest.row}."
            if widest
            else ""
        ),
        "His Simple and Microchoice appear to use Hoeffding's inequality, so that form is "
        "compared; the binomial form is never looser.",
    ]
    drawn = [
        draw(results, folder)
        for draw in (figures.training_figure, figures.holdout_figure, figures.combined_figure)
    ]
    return Section("Trees: do our trees resemble his?", "\n\n".join(paragraphs), tables, drawn)


def _regions(results: TreeRows, folder: Path) -> Section:
    regions = {"product": "standard", "both": "both", "either": "either"}
    tables = [
        _table(
            f"{TITLES[bound]}, medians",
            ("data set", *regions),
            (
                (name, *(_median(results, name, bound, variant) for variant in regions.values()))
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


def _variants(results: TreeRows) -> Section:
    """How far each other way of running a data set goes to reproduce the published figures."""
    # The variants that hold both a tree on all rows and trees on splits are whole experiments.
    whole = results.rows[results.rows.bound == "micro_hoeffding"]
    tables, findings = [], []
    for name, variants in whole.groupby("dataset", sort=False).variant:
        if len(variants) == 1:
            continue
        agreeing = {
            variant: sum(
                compare_bound(results, name, b, variant).verdict == AGREES for b in _PROBED
            )
            for variant in variants
        }
        rows = (
            (variant, *(_beside_his(results, name, b, variant) for b in _PROBED), count)
            for variant, count in agreeing.items()
        )
        tables.append(_table(name, ("variant", *(TITLES[b] for b in _PROBED), "agree"), rows))
        findings.append(_finding(name, agreeing))
    paragraphs = [
        "Each variant changes one thing in the experiment: the pruning rule, the order of the "
        "file, the rows held out, the kind of split or a column. A variant that agrees is a "
        "possible cause and no proof, since it was picked from several.",
        *(findings if results.delta == published.DELTA else []),
    ]
    return Section("Trees: other ways to grow them", "\n\n".join(paragraphs), tables)


def _finding(dataset: str, agreeing: dict[str, int]) -> str:
    standard = agreeing.pop("standard")
    changes = [f"{n} with '{variant}'" for variant, n in agreeing.items() if n != standard]
    if len(changes) < len(agreeing):
        changes.append(f"still {standard} with each {'other ' * bool(changes)}variant tried")
    return (
        f"On {dataset}, the number of these {len(_PROBED)} bounds that agree with the paper is "
        f"{standard} as we run it; {'; '.join(changes)}."
    )
