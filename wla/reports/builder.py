"""Which reports a folder gets, and the files that they share."""

from pathlib import Path
from typing import Any

from wla.errors import InputError
from wla.papers.bax_callejas import report as replication
from wla.papers.chapter import Chapter
from wla.papers.comparison import Comparison
from wla.papers.tightness import report as tightness
from wla.render.document import for_terminal, write_report
from wla.render.section import Section
from wla.render.table import Table, write_csv
from wla.reports import single, sweep
from wla.reports.summary import write_summary
from wla.study.manifest import all_versions
from wla.study.results import Results, read_results
from wla.study.store import TREE_TRIALS, TRIALS, check_rows, read_manifest


def rebuild(folder: Path) -> str:
    manifest = read_manifest(folder)
    check_rows(folder, manifest)
    results = _results(manifest, folder)
    write_summary(results, folder)
    parts = _trial_parts(manifest, results, folder)
    if (folder / TREE_TRIALS).exists():
        parts.append(_trees(manifest, folder))
    if comparisons := [comparison for part in parts for comparison in part.comparisons]:
        write_csv(folder / "comparison.csv", Comparison._fields, comparisons)

    failures = _failures(manifest)
    sections = [section for part in (*failures, *parts) for section in part.sections]
    if len(headlines := [part.headline for part in parts if part.headline]) > 1:
        sections.insert(len(failures), Section("In short", "\n\n".join(headlines)))
    write_report("Error bounds with few labels", [*sections, _provenance(manifest)], folder)
    return "\n\n".join(part.terminal for part in (*parts, *failures))


def _results(manifest: dict[str, Any], folder: Path) -> Results:
    """Reports without their rows, such as those under version control, must not be overwritten."""
    if (folder / TRIALS).exists():
        return read_results(folder / TRIALS)
    if manifest["cells"] or not (folder / TREE_TRIALS).exists():
        raise InputError(
            f"{folder} has no {TRIALS}; repeat the run with the same output= to write it"
        )
    return {}


def _trial_parts(manifest: dict[str, Any], results: Results, folder: Path) -> list[Chapter]:
    experiments = manifest["experiments"]
    parts = []
    if tables := replication.asked_for(experiments):
        parts.append(replication.report(results, tables, folder))
    if "tightness" in experiments and (part := tightness.report(results, folder)):
        parts.append(part)
    if parts or not results:
        return parts
    if len(results) == 1:
        return [single.report(*next(iter(results.items())), folder)]
    return [sweep.report(results, folder)]


def _trees(manifest: dict[str, Any], folder: Path) -> Chapter:
    import pandas as pd  # Late: no other report needs it.

    from wla.papers.langford import report as trees

    rows = pd.read_csv(folder / TREE_TRIALS)
    sections, comparisons = trees.report(rows, manifest["missing"], folder)
    overview, claims, *_ = sections
    terminal = f"{for_terminal(overview)}\n\n{for_terminal(claims)}"
    return Chapter(sections, terminal, comparisons, headline=overview.text.partition("\n")[0])


def _failures(manifest: dict[str, Any]) -> list[Chapter]:
    if not (failed := manifest["failed"]):
        return []
    text = f"{len(failed)} of {len(manifest['cells'])} cells failed, and have no results here."
    rows = [[str(failure["cell"]), str(failure["error"])] for failure in failed]
    section = Section("Failed cells", text, [Table("", ["cell", "error"], rows)])
    return [Chapter([section], "\n".join([text, *(f"  {cell}: {error}" for cell, error in rows)]))]


def _provenance(manifest: dict[str, Any]) -> Section:
    versions = ", ".join(
        f"{name} {' and '.join(found)}" for name, found in all_versions(manifest).items()
    )
    return Section(
        "How this was made",
        f"With {versions}. manifest.json has the settings, the seed and the "
        "checksums of the data, and summary.csv has every cell.",
    )
