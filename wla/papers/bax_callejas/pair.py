"""One of our tables, reported beside the published one."""

from dataclasses import replace
from pathlib import Path

from wla.papers.bax_callejas.matching import remarks
from wla.papers.chapter import Chapter
from wla.papers.comparison import Comparison, verdicts
from wla.render.document import Section
from wla.render.table import Table


def side_by_side(
    number: int,
    title: str,
    ours: Table,
    published: Table,
    comparisons: list[Comparison],
    noun: str,
    folder: Path,
) -> Chapter:
    cited = f"{ours.caption} After Bax and Callejas, Table {number}."
    replace(ours, caption=cited).save(folder, f"table{number}")
    verdict = verdicts((c for c in comparisons if c.statistic != "sd"), noun)
    text = f"{ours.caption}\n\n{' '.join([verdict, *remarks(comparisons)])}"
    section = Section(f"Table {number}: {title}", text, [replace(ours, caption="Ours"), published])
    numbered = replace(ours, caption=f"Table {number}. {ours.caption}")
    return Chapter([section], f"{numbered.terminal()}\n{verdict}", comparisons)
