"""Bax and Callejas's tables from our trials, each beside the published one."""

from collections.abc import Sequence
from pathlib import Path

from wla.papers.bax_callejas import counts, figures, margins, vc
from wla.papers.bax_callejas.matching import remarks
from wla.papers.bax_callejas.published import CITATION, COUNTS, MARGINS, TRIALS
from wla.papers.chapter import Chapter
from wla.papers.comparison import verdicts
from wla.render.document import Section
from wla.render.table import wrapped
from wla.study.manifest import Manifest
from wla.study.results import Results, read_results

TABLES = [*map(str, range(1, 12)), "vc"]
_DRAWN = {figures.error_against_bound: (5, 6, 7), figures.margin_against_w: (9, 10, 11)}

_INTRODUCTION = f"""\
{CITATION}. Each of our tables stands beside the published one, and the least mean of a row is in \
bold.

A mean agrees if it is within 4 · sd · √(2/1000) + 0.005 of the published one, where sd is the \
published deviation; the cubes, whose points cannot be the paper's, get 0.01 more. Two counts a \
and b out of 1000 trials agree within 4 · √(a + b) + 10; entries that are blank on both sides are \
not counted. A figure that differs is marked with "!". comparison.csv has every verdict."""


def asked_for(experiments: Sequence[str]) -> list[str]:
    """The tables that `experiments` are meant to reproduce."""
    return [name for name in TABLES if name in {e.removeprefix("table") for e in experiments}]


def report(results: Results, tables: Sequence[str], folder: Path, manifest: Manifest) -> Chapter:
    results = _evenly(results, folder, manifest)
    chapters = {name: _table(name, results, folder) for name in tables}
    comparisons = [
        comparison for chapter in chapters.values() for comparison in chapter.comparisons
    ]

    means = [c for c in comparisons if c.statistic == "mean"]
    kinds = {
        "margins": [c for c in means if c.column != "Error"],
        "mean errors": [c for c in means if c.column == "Error"],
        "counts": [c for c in comparisons if c.statistic == "count"],
        "frequencies": [c for c in comparisons if c.statistic == "percent"],
        "VC bounds": [c for c in comparisons if c.table == "vc"],
    }
    scores = [verdicts(found, noun) for noun, found in kinds.items() if found]
    headline = "Against Bax and Callejas: " + " ".join(scores)

    for draw, numbers in _DRAWN.items():
        if present := [number for number in numbers if str(number) in chapters]:
            chapters[str(present[-1])].sections[0].figures.extend(draw(results, present, folder))
    overview = figures.ours_against_published(comparisons, folder)
    sections = [Section("Bax and Callejas", f"{headline}\n\n{_INTRODUCTION}", [], overview)]
    sections += [section for chapter in chapters.values() for section in chapter.sections]
    ending = "\n".join([wrapped(text) for text in (headline, *remarks(comparisons))])
    terminal = "\n\n".join([*(chapter.terminal for chapter in chapters.values()), ending])
    return Chapter(sections, terminal, comparisons, headline)


def _table(name: str, results: Results, folder: Path) -> Chapter:
    if name == "vc":
        return vc.report(results, folder)
    number = int(name)
    if number in MARGINS:
        return margins.report(number, results, folder)
    if number in COUNTS:
        return counts.joint(number, results, folder)
    return counts.frequencies(results, folder)


def _evenly(results: Results, folder: Path, manifest: Manifest) -> Results:
    """Without the extra trials that another study added, so that no table depends on it."""
    published = {entry.labels for rows in MARGINS.values() for row in rows for entry in row}
    sizes = [results[labels].trials for labels in published & results.keys()]
    common = max(min(sizes, default=0), TRIALS)
    return read_results(folder, manifest, common) if max(sizes, default=0) > common else results
