"""Which chapters a folder's report gets, and the files that they share."""

from pathlib import Path

import pandas as pd

from wla.papers import comparison
from wla.papers.bax_callejas import report as bax_callejas
from wla.papers.chapter import Chapter
from wla.papers.langford import report as langford
from wla.papers.langford.results import TreeRows
from wla.papers.tightness import report as tightness
from wla.phrases import counted
from wla.render.document import Section, write_report
from wla.render.frames import write_frame
from wla.render.table import Table
from wla.reports import single, sweep
from wla.study.manifest import Manifest, all_versions
from wla.study.results import Results, read_results
from wla.study.store import read_manifest

# A single run that becomes a sweep would otherwise keep these, with its old results.
_OF_A_SINGLE_RUN = [
    *(f"tables/result.{kind}" for kind in ("md", "tex", "csv")),
    *(f"figures/error_against_bound.{kind}" for kind in ("png", "pdf")),
]


def rebuild(folder: Path) -> str:
    manifest = read_manifest(folder)
    # All is read before anything is written, so that a report outlives the loss of its rows.
    results = read_results(folder, manifest)
    trees = TreeRows.read(folder, manifest) if manifest.get("trees") else None

    for name in _OF_A_SINGLE_RUN:
        (folder / name).unlink(missing_ok=True)
    results.write_summary(folder, manifest)
    chapters = _chapters(results, manifest["experiments"], folder)
    if trees:
        chapters.append(langford.report(trees, manifest["missing"], folder))
    if compared := [chapter.comparisons for chapter in chapters if len(chapter.comparisons)]:
        write_frame(folder / "comparison.csv", pd.concat(compared)[comparison.COLUMNS])

    failures = _failures(manifest)
    sections = [section for chapter in (*failures, *chapters) for section in chapter.sections]
    if len(headlines := [chapter.headline for chapter in chapters if chapter.headline]) > 1:
        sections.insert(len(failures), Section("In short", "\n\n".join(headlines)))
    write_report("Error bounds with few labels", [*sections, _provenance(manifest)], folder)
    return "\n\n".join(chapter.terminal for chapter in (*chapters, *failures))


def _chapters(results: Results, experiments: list[str], folder: Path) -> list[Chapter]:
    """Those of the experiments that have their own, then one for all that they do not show."""
    chapters = []
    if tables := bax_callejas.asked_for(experiments):
        chapters.append(bax_callejas.report(results, tables, folder))
    if "tightness" in experiments and (results.summary["filter"] == "auto").any():
        chapters.append(tightness.report(results, folder))
    rest = results.summary.drop([number for chapter in chapters for number in chapter.shown])
    if len(rest) == 1 and not chapters:
        chapters.append(single.report(results, folder))
    elif len(rest):
        chapters.append(sweep.report(rest, folder, alone=not chapters))
    return chapters


def _failures(manifest: Manifest) -> list[Chapter]:
    if not (failed := manifest["failed"]):
        return []
    text = f"{counted(len(failed), 'condition')} failed, with no results here."
    rows = [[str(failure["cell"]), str(failure["error"])] for failure in failed]
    section = Section("Failed conditions", text, [Table("", ["condition", "error"], rows)])
    return [Chapter([section], "\n".join([text, *(f"  {name}: {error}" for name, error in rows)]))]


def _provenance(manifest: Manifest) -> Section:
    versions = ", ".join(
        f"{name} {' and '.join(found)}" for name, found in all_versions(manifest).items()
    )
    return Section(
        "How this was made",
        f"With {versions}. manifest.json has the settings, the seed and the "
        "checksums of the data, and summary.csv has every condition.",
    )
