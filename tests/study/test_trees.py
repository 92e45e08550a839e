"""Langford's experiment, through the runner and the store."""

import io
from pathlib import Path

import pandas as pd
import pytest

from tests.study.folders import blocks, manifest, snapshot
from wla.data import uci
from wla.papers.langford import experiment
from wla.study import runner
from wla.study.design import Study
from wla.study.executors import local

# From an independent implementation of the same learner and bounds.
EXPECTED = pd.read_csv(
    io.StringIO("""
dataset nodes train_errors length simple_hoeffding micro_hoeffding micro shell
adult       5   0   7.78  .579 .502 .396 .474
shroom     38   0 114.66 1     .085 .014 .014
audio       1 152   4.47 1     .890 .845 .884
balance    16 193  27.00 1     .462 .452 .471
car        60 193 113.43  .945 .295 .256 .258
votes       4  19  11.39 1     .169 .108 .121
krkp       47  20 162.18 1     .167 .070 .070
lung        1  19   4.08 1     .909 .826 .901
nursery   327 420 675.39  .930 .194 .123 .119
postop      1  26   2.40 1     .450 .415 .507
shuttle     1   6   2.08 1     .782 .709 .843
soybean    48  58 189.23 1     .747 .722 .730
yellow     13   0  16.34  .647 .763 .688 .737
"""),
    sep=r"\s+",
    index_col=0,
)


@pytest.fixture
def run(monkeypatch):
    def only(*names, folder="out", workers=1, **settings):
        monkeypatch.setattr(experiment, "DATASETS", names)
        trees = experiment.Trees(
            **{"delta": 0.1, "seed": 0, "splits": 21, "data_dir": None} | settings
        )
        runner.run(Study({}, {}, trees=trees), Path(folder), workers=workers)
        return pd.read_csv(Path(folder, "tree_trials.csv"))

    return only


def check_training_bounds(rows, name):
    whole = rows[(rows.variant == "standard") & rows.split.isna()].set_index("bound")
    expected = EXPECTED.loc[name]
    tree = whole.loc["micro", list(expected.index[:3])]
    assert list(tree) == pytest.approx(list(expected[:3]), abs=0.005)
    assert list(whole.value[expected.index[3:]]) == pytest.approx(list(expected[3:]), abs=0.001)
    assert whole.sampled["shell"] == (name == "krkp")


@pytest.mark.parametrize("name", EXPECTED.index.drop("shuttle"))
def test_training_bounds_of_the_bundled_sets(run, monkeypatch, name):
    monkeypatch.setattr(experiment, "VARIANTS", ())
    check_training_bounds(run(name, splits=1), name)


def test_shuttle_from_a_folder_or_a_download(shared, run, monkeypatch):
    from_folder = run("shuttle", data_dir=shared / "data")
    check_training_bounds(from_folder, "shuttle")
    monkeypatch.setattr(uci, "fetch", {88: shared / "data" / "shuttle.csv"}.get)
    assert run("shuttle", folder="downloaded").equals(from_folder)


@pytest.mark.parametrize(
    ("name", "holdout", "micro", "shell"),
    [("votes", (0.090, 0.044, 0.132), 0.105, 0.117), ("lung", (0.907, 0.799, 1), 0.836, 0.890)],
)
def test_medians_over_21_splits(run, name, holdout, micro, shell):
    values = run(name).query("variant == 'standard'").groupby("bound").value
    spread = values.get_group("holdout").quantile([0.5, 0, 1])
    assert list(spread) == pytest.approx(holdout, abs=0.001)
    medians = values.median()[["holdout+micro", "holdout+shell"]]
    assert list(medians) == pytest.approx([micro, shell], abs=0.001)


def test_a_seed_fixes_the_splits(run):
    first, again, other = (
        run("votes", seed=seed, splits=3, folder=f"out{i}") for i, seed in enumerate((1, 1, 2))
    )
    assert first.equals(again) and not first.equals(other)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no network"), (b"a,b\n1,2\n", "15 rows"), (b"\xff", "readable")]
)
def test_without_shuttle_the_rest_runs(run, tmp_path, content, cause):
    if content:
        (tmp_path / "shuttle.csv").write_bytes(content)
    rows = run("shuttle", "adult", data_dir=content and tmp_path, splits=1)
    assert set(rows.dataset) == set(manifest("out")["tree_checksums"]) == {"adult"}
    reason = manifest("out")["missing"]["shuttle"]
    assert cause in reason and "data_dir=" in reason


@pytest.mark.slow
def test_workers_and_slices_give_the_same_rows(run, monkeypatch):
    sets = "adult", "postop", "votes"
    expected = run(*sets, splits=13)
    assert run(*sets, splits=13, workers=2, folder="two").equals(expected)
    monkeypatch.setattr("wla.study.blocks.SLICE_SECONDS", -1)
    assert run(*sets, splits=13, folder="sliced").equals(expected)


def test_only_a_lost_block_is_computed_again(run, monkeypatch):
    expected = run("adult", "yellow", splits=13)
    blocks("out")[-1].unlink()
    before, seen, compute = snapshot("out/blocks"), [], local.compute
    monkeypatch.setattr(local, "compute", lambda block: seen.append(len(block)) or compute(block))
    assert run("adult", "yellow", splits=13).equals(expected)
    assert seen == [2] and before.items() < snapshot("out/blocks").items()


@pytest.mark.slow
def test_a_set_that_also_serves_a_study_can_be_continued(ok, monkeypatch):
    monkeypatch.setattr(experiment, "DATASETS", ("votes",))
    Path("both.yaml").write_text("trees: true\nsweeps: [dataset=votes filter=loo t=20 w=2]")
    for trials in (1, 2):
        ok(f"experiment=both.yaml splits=1 trials={trials} output=out")
    assert manifest("out")["rows"] == {"tree_trials.csv": 5 + 11, "trials.csv": 2}


def test_a_report_refuses_tree_rows_that_were_cut(run, wla):
    run("adult", splits=1)
    path = Path("out/tree_trials.csv")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert wla("report out", report=True).refused("tree_trials.csv", "15 of its 16 rows")
