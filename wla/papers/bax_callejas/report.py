"""Bax and Callejas's tables from our trials, each beside the published one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from wla.papers.bax_callejas import figures, vc
from wla.papers.bax_callejas.matching import compare, published_for
from wla.papers.bax_callejas.published import CITATION, TRIALS
from wla.papers.bax_callejas.tables import remarks, side_by_side
from wla.papers.chapter import Chapter
from wla.papers.comparison import verdicts
from wla.render.document import Section
from wla.render.table import wrapped
from wla.study.results import Results

TABLES = [*map(str, range(1, 12)), "vc"]
_DRAWN = {figures.error_against_bound: ["5", "6", "7"], figures.margin_against_w: ["9", "10", "11"]}
_KINDS = {
    "margins": "statistic == 'mean' and column != 'Error'",
    "mean errors": "statistic == 'mean' and column == 'Error'",
    "counts": "statistic == 'count'",
    "frequencies": "statistic == 'percent'",
    "VC bounds": "table == 'vc'",
}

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


def report(results: Results, tables: Sequence[str], folder: Path) -> Chapter:
    results = _evenly(results)
    by_table = compare(results).groupby("table")
    chapters = {
        name: vc.report(results.summary, folder)
        if name == "vc"
        else side_by_side(by_table.get_group(name), folder)
        for name in tables
    }
    compared = pd.concat([chapter.comparisons for chapter in chapters.values()], ignore_index=True)
    kinds = {noun: compared.query(kind) for noun, kind in _KINDS.items()}
    scores = [verdicts(found, noun) for noun, found in kinds.items() if len(found)]
    headline = "Against Bax and Callejas: " + " ".join(scores)

    for draw, names in _DRAWN.items():
        if (entries := compared[compared.table.isin(names)]).ours.notna().any():
            chapters[entries.table.iloc[-1]].sections[0].figures.append(draw(entries, folder))
    means = compared.query("statistic == 'mean'").dropna(subset="ours")
    overview = [figures.ours_against_published(means, folder)] if len(means) else []
    sections = [Section("Bax and Callejas", f"{headline}\n\n{_INTRODUCTION}", [], overview)]
    sections += [section for chapter in chapters.values() for section in chapter.sections]
    ending = "\n".join([wrapped(text) for text in (headline, *remarks(compared))])
    terminal = "\n\n".join([*(chapter.terminal for chapter in chapters.values()), ending])
    shown = compared.condition[compared.column != "Error"].dropna()
    return Chapter(sections, terminal, compared, headline, shown)


def _evenly(results: Results) -> Results:
    """Without the extra trials that another study added, so that no table depends on it."""
    sizes = published_for(results.summary).query("ties == 'independent' and seed == ''").trials
    if sizes.nunique() < 2:
        return results
    return replace(results, trials=results.trials[results.trials.trial < max(sizes.min(), TRIALS)])
