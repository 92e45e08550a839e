import errno
import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.study.folders import blocks, loo_study, manifest, rows, snapshot, trials
from wla import __version__, progress
from wla.errors import InputError
from wla.filters import RowScore
from wla.study import runner, store, versions
from wla.study.blocks import compute
from wla.study.manifest import all_versions

pytestmark = pytest.mark.slow

SWEEP = "-m filter=loo,double delta=0.1,0.2 w=2"
FORMAT_1 = Path(__file__).parents[1] / "release/8e07ab8/folders/sweep"


def test_a_rerun_repeats_nothing(ok, computed):
    ok(f"{SWEEP} trials=150 output=out")
    before, expected = snapshot("out/blocks"), trials("out")
    assert len(computed) == len(set(computed)) == 4 * 150
    computed.clear()
    ok(f"{SWEEP} trials=150 output=out")
    assert (computed, snapshot("out/blocks"), trials("out")) == ([], before, expected)


def test_raising_trials_adds_only_the_new_ones(ok, computed):
    ok(f"{SWEEP} trials=230 output=whole")
    ok(f"{SWEEP} trials=130 output=out")
    computed.clear()
    ok(f"{SWEEP} trials=230 output=out")
    assert sorted(number for *_, number in computed) == sorted([*range(130, 230)] * 4)
    assert trials("out") == trials("whole")


def test_slow_blocks_come_in_slices_that_give_the_same_rows(ok, monkeypatch):
    ok(f"{SWEEP} trials=5 output=whole")
    monkeypatch.setattr("wla.study.blocks.SLICE_SECONDS", -1)
    ok(f"{SWEEP} trials=5 output=sliced")
    assert trials("sliced") == trials("whole")


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 2], lambda b: b[:-1], lambda b: b"", lambda b: b[:40] + b"?" + b[41:]],
)
def test_a_damaged_block_is_recomputed(ok, computed, damage):
    ok(f"{SWEEP} trials=120 output=out")
    expected, last = trials("out"), blocks("out")[-1]
    last.write_bytes(damage(last.read_bytes()))
    computed.clear()
    ok(f"{SWEEP} trials=120 output=out")
    assert {number for *_, number in computed} == set(range(100, 120))
    assert trials("out") == expected


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("seed=1", ["seed=0, not 1"]),
        ("delta=0.1", ["delta=0.1,0.2, not 0.1"]),
        ("filter=loo,sampled", ["filter="]),
        ("dataset=iris3", ["dataset=iris, not iris3"]),
        ("t=30", ["t=40"]),
        ("ties=none", ["ties="]),
        ("budget=5", ["options=none, not budget=5"]),
        ("predictions=1nn", ["classifier="]),
        ("trials=2", ["3 trials", "raised"]),
    ],
)
def test_other_settings_are_refused_with_nothing_touched(ok, wla, change, words):
    ok(f"{SWEEP} trials=3 output=out")
    before = snapshot("out")
    assert wla(f"{SWEEP} trials=3 output=out {change}").refused(*words)
    assert snapshot("out") == before


def test_an_edited_filter_is_refused(ok, wla):
    ok("filter=mine.Strangers trials=2 output=out")
    Path("mine.py").write_text(Path("mine.py").read_text().replace("k: int = 1", "k: int = 2"))
    assert wla("filter=mine.Strangers trials=2 output=out").refused("code", "changed")


@pytest.mark.parametrize("name", ["summary.csv", "manifest.json"])
def test_someone_elses_files_are_left_alone(wla, name):
    Path(name).write_text("[]")
    before = snapshot(".")
    assert wla("filter=loo trials=1 output=.").refused(name)
    assert snapshot(".") == before


def test_a_failed_condition_loses_no_other_and_is_tried_again(ok, wla, computed):
    command = "-m filter=mine.Watched,loo trials=110 w=2 output="
    ok(f"{command}whole")
    Path("broken").touch()
    ran = wla(f"{command}out", report=True)
    assert ran.refused("1 of 2", "mine.Watched", "out of order", "mine.py", status=1)
    assert rows("out") == rows("whole", filter="loo")
    assert [row["filter"] for row in rows("out", "summary.csv")] == ["loo"]
    assert "out of order" in manifest("out")["failed"][0]["error"]
    Path("broken").unlink()
    computed.clear()
    ok(f"{command}out")
    assert {name for name, *_ in computed} == {"mine.Watched"}
    assert (trials("out"), manifest("out")["failed"]) == (trials("whole"), [])


def test_conditions_that_cannot_be_served_fail_alone(wla):
    assert wla("-m filter=loo,pairs t=40,99 trials=2 output=out").refused("3 of 4", status=1)
    assert {(row["filter"], row["t"]) for row in rows("out")} == {("loo", "40")}


def test_an_estimators_error_is_never_a_bound(wla):
    ran = wla("classifier=knn classifier.n_neighbors=99 filter=holdout output=out")
    assert ran.refused("n_neighbors", status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("writes", range(5))
def test_a_full_disk_loses_nothing(ok, wla, monkeypatch, computed, writes):
    """The writes are the manifest, two blocks, trials.csv and the manifest again."""
    command = "filter=loo w=2 trials=200 output="
    ok(f"{command}whole")
    room = iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert wla(f"{command}out").refused("No space left", status=1)
    kept = min(max(writes - 1, 0), 2)
    assert len(blocks("out")) == kept and not list(Path().rglob(".partial-*"))
    if kept:
        assert wla("report out").refused("did not finish")
    computed.clear()
    ok(f"{command}out")
    assert (len(computed), trials("out")) == (200 - 100 * kept, trials("whole"))


def test_a_folder_of_format_1_opens(ok):
    """Never regenerate this fixture: it stands for the folders that users already have."""
    shutil.copytree(FORMAT_1, "old")
    ok("report old", report=True)
    for condition in (summary := rows("old", "summary.csv")):
        found = rows("old", filter=condition["filter"], delta=condition["delta"])
        margin = sum(int(row["bound"]) - int(row["errors"]) for row in found) / len(found) / 10
        assert float(condition["margin_mean"]) == pytest.approx(margin)
    assert len(summary) == 4
    assert all(Path("old", name).is_file() for name in ("report.html", "figures/sweep.png"))


def test_a_newer_format_is_refused_by_name(wla):
    shutil.copytree(FORMAT_1, "new")
    Path("new/manifest.json").write_text(json.dumps(manifest("new") | {"format_version": 2}))
    before = snapshot("new")
    assert wla("report new").refused("format version 2")
    assert wla("output=new").refused("format version 2")
    assert snapshot("new") == before


@pytest.mark.parametrize("text", ["", "[1]", '{"format_version": "1"}', '{"format_version": 1}'])
def test_a_damaged_manifest_is_refused(wla, text):
    shutil.copytree(FORMAT_1, "old")
    Path("old/manifest.json").write_text(text)
    assert wla("report old").refused("manifest.json", "damaged")


def test_a_continued_run_keeps_the_versions_that_made_each_row(monkeypatch):
    first = versions.installed()
    later = first | {"numpy": "99.0"}
    runner.run(loo_study(130), Path("out"))
    monkeypatch.setattr(versions, "installed", lambda: later)
    assert runner.run(loo_study(130), Path("out")).manifest["other_versions"] == []
    runner.run(study := loo_study(250), Path("out"))
    (condition,) = study.conditions
    assert manifest("out")["versions"] == first
    assert manifest("out")["other_versions"] == [
        {"versions": later, "trials": {condition.label: [[130, 249]]}}
    ]
    assert all_versions(manifest("out"))["numpy"] == [first["numpy"], "99.0"]


def test_blocks_of_another_version_never_mix(ok, wla, computed):
    shutil.copytree(FORMAT_1, "old")
    assert wla("output=old").refused("made by wla", f"this is {__version__}")
    with pytest.raises(InputError, match="install the same wla"):
        runner.work([], Path("old"))

    ok("filter=loo trials=3 output=out")
    (block,) = blocks("out")
    outcomes = json.loads(gzip.decompress(block.read_bytes()))["outcomes"]
    block.write_bytes(gzip.compress(json.dumps(outcomes).encode()))  # As 0.1.0 stored it.
    computed.clear()
    ok("filter=loo trials=3 output=out")
    assert len(computed) == 3


def test_partial_files_go_when_a_run_continues_but_not_another_runs():
    runner.run(loo_study(1), Path("out"))
    runner.run(loo_study(1), Path("out/inner"))
    for folder in ("", "blocks", "figures", "tables/deep", "inner"):
        Path("out", folder).mkdir(parents=True, exist_ok=True)
        Path("out", folder, ".partial-0123.png").touch()
    runner.run(loo_study(1), Path("out"))
    assert list(Path("out").rglob(".partial-*")) == [Path("out/inner/.partial-0123.png")]


@pytest.mark.parametrize("kept", [1, 3])
def test_a_report_refuses_trials_that_were_cut(ok, wla, kept):
    ok("filter=loo trials=3 output=out")
    whole = trials("out")
    Path("out/trials.csv").write_bytes(b"".join(whole.splitlines(keepends=True)[:kept]))
    assert wla("report out", report=True).refused("trials.csv", "of its 3 rows")
    ok("filter=loo trials=3 output=out")
    assert trials("out") == whole


def test_jobs_that_overlap_store_each_trial_once(monkeypatch):
    runner.run(loo_study(105), Path("whole"))

    def delegate(unfinished):
        with monkeypatch.context() as patch:
            patch.setattr("wla.study.blocks.SLICE_SECONDS", -1)
            first = compute(unfinished[0])
            second = compute(first.rest_of(unfinished[0]))
        for piece in (second, first, first, compute(unfinished[0]), second):
            store.extend_block(Path("out"), piece)
        return runner.work(unfinished, Path("out"))

    runner.run(loo_study(105), Path("out"), delegate=delegate)
    assert trials("out") == trials("whole")


def test_trials_use_one_thread_and_show_no_bars_of_their_own(capsys, monkeypatch):
    threads = set()

    class Nosy(RowScore):
        def scores(self, problem, labels):
            threads.update(pool["num_threads"] for pool in threadpool_info())
            return [0 for _ in progress.shown(labels, "inner")]

    monkeypatch.setattr(progress, "PATIENCE", -1)
    with threadpool_limits(2):
        runner.run(loo_study(1, Nosy()), Path("out"))
    assert threads == {1} and "inner" not in capsys.readouterr().err
