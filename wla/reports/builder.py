"""Which chapters a folder's report gets, and the files that they share."""

from collections.abc import Iterator
from pathlib import Path

from wla.errors import InputError
from wla.papers.bax_callejas import report as bax_callejas
from wla.papers.chapter import Chapter
from wla.papers.comparison import Comparison
from wla.papers.tightness import report as tightness
from wla.papers.wording import several
from wla.render.document import Section, write_report
from wla.render.table import Table, write_csv
from wla.reports import single, sweep
from wla.study import store
from wla.study.manifest import Manifest, all_versions
from wla.study.results import Results, read_results, write_summary


def rebuild(folder: Path) -> str:
    manifest = store.read_manifest(folder)
    # Reports without their rows, such as those under version control, must not be overwritten.
    rows = store.TRIALS if manifest["cells"] else store.TREE_TRIALS
    if not (folder / rows).exists():
        raise InputError(
            f"{folder} has no {rows}; repeat the run with the same output= to write it"
        )
    store.check_rows(folder, manifest)
    results = read_results(folder, manifest)
    write_summary(results, folder)
    chapters = list(_experiments(manifest, results, folder)) or _general(results, folder)
    if manifest.get("trees"):
        from wla.papers.langford import report as langford  # Late, because it imports pandas.

        chapters.append(langford.report(folder, manifest))
    if comparisons := [found for chapter in chapters for found in chapter.comparisons]:
        write_csv(folder / "comparison.csv", Comparison._fields, comparisons)

    failures = _failures(manifest)
    sections = [section for chapter in (*failures, *chapters) for section in chapter.sections]
    if len(headlines := [chapter.headline for chapter in chapters if chapter.headline]) > 1:
        sections.insert(len(failures), Section("In short", "\n\n".join(headlines)))
    write_report("Error bounds with few labels", [*sections, _provenance(manifest)], folder)
    return "\n\n".join(chapter.terminal for chapter in (*chapters, *failures))


def _experiments(manifest: Manifest, results: Results, folder: Path) -> Iterator[Chapter]:
    if tables := bax_callejas.asked_for(manifest["experiments"]):
        yield bax_callejas.report(results, tables, folder, manifest)
    if "tightness" in manifest["experiments"] and (chapter := tightness.report(results, folder)):
        yield chapter


def _general(results: Results, folder: Path) -> list[Chapter]:
    if len(results) > 1:
        return [sweep.report(results, folder)]
    return [single.report(labels, outcomes, folder) for labels, outcomes in results.items()]


def _failures(manifest: Manifest) -> list[Chapter]:
    if not (failed := manifest["failed"]):
        return []
    text = f"{several(len(failed), 'condition')} failed, with no results here."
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
