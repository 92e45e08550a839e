"""Hydra's joblib and submitit launchers, with real processes on this machine."""

import shutil
from pathlib import Path

import pytest

from tests.cli.commands import study_of, write
from tests.study.folders import blocks, manifest, rows, trials, wait_until
from wla.app.launch import deal
from wla.study.bounds import Bounds

pytestmark = pytest.mark.slow

SWEEP = "-m filter=mine.Strangers,loo delta=0.1,0.2 t=20 w=2,3 trials=120"
LAUNCHERS = ["hydra/launcher=joblib hydra.launcher.n_jobs=2", "hydra/launcher=submitit_local"]
FRAGILE = """
import os, signal
from pathlib import Path
from wla.filters import RowScore

class Fragile(RowScore):
    def scores(self, problem, labels):
        if len(labels) == 22 and Path({marker!r}).exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return labels[problem.nearest(1)[:, 0]] != labels
"""


def names(folder):
    found = {path.relative_to(folder) for path in Path(folder).rglob("*")}
    return {path for path in found if path.parts[0] != ".submitit"}


def test_every_way_to_run_ends_in_the_same_folder(ok, computed):
    """Dask is compared with a plain run in tests/study/test_processes.py."""
    ok(f"{SWEEP} output=plain")
    computed.clear()
    for number, way in enumerate(["workers=2", *(f"{name} jobs=2" for name in LAUNCHERS)]):
        folder = f"way{number}"
        ok(f"{SWEEP} {way} hydra.sweep.dir={folder}")
        assert trials(folder) == trials("plain")
        assert manifest(folder) == manifest("plain") and names(folder) == names("plain")
    assert not computed


@pytest.mark.parametrize(
    ("launcher", "words"), [(LAUNCHERS[0], "1 of 2"), (LAUNCHERS[1], "lost a job")]
)
def test_a_job_that_is_killed_loses_no_other(ok, wla, computed, launcher, words):
    write("fragile.py", FRAGILE.format(marker=str(Path("broken").resolve())))
    sweep = "-m filter=fragile.Fragile t=20 w=2,3 trials=20"
    ok(f"{sweep} output=plain")
    Path("broken").touch()
    assert wla(f"{sweep} {launcher} output=out").refused(words, status=1)
    wait_until(lambda: blocks("out"))

    Path("broken").unlink()
    computed.clear()
    ok(f"{sweep} output=out")
    assert trials("out") == trials("plain") and len(computed) == 20


def test_a_launcher_runs_the_trees_in_batches_and_only_what_is_missing(ok, monkeypatch):
    monkeypatch.setattr("wla.papers.langford.experiment.DATASETS", ("yellow", "lung"))
    here = "hydra/launcher=joblib hydra.launcher.n_jobs=1 hydra.sweeper.max_batch_size=1"
    ok("experiment=trees splits=2 data_dir=. output=plain")
    ok(f"experiment=trees splits=2 data_dir=. output=out {here}")
    assert rows("out", "tree_trials.csv") == rows("plain", "tree_trials.csv")
    monkeypatch.delattr("wla.app.launch.deal")
    ok(f"experiment=trees splits=2 data_dir=. output=out {here}")


def test_slurm_is_asked_for_one_array_of_jobs(wla, monkeypatch):
    """Against a stand-in for `sbatch`, which keeps the script and turns it down."""
    for name in ("srun", "sbatch"):
        write(f"bin/{name}", '#!/bin/sh\ncp "$1" asked; echo no such partition >&2; exit 1')
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=":")
    slurm = "hydra/launcher=submitit_slurm hydra.launcher.partition=short"
    ran = wla(f"-m filter=loo w=2,3,4 trials=2 {slurm}")
    assert ran.status == 2 and "no such partition" in ran.err.splitlines()[-1]
    assert {"#SBATCH --array=0-2%3", "#SBATCH --partition=short"} <= {
        *Path("asked").read_text().splitlines()
    }


@pytest.mark.parametrize(("count", "sizes"), [(1, [6]), (4, [1, 2, 1, 2]), (9, [1] * 6)])
def test_each_block_goes_to_one_job(count, sizes, monkeypatch):
    blocks = list(Bounds(study_of("-m filter=loo w=2,3 trials=3000")).blocks())
    blocks = blocks[:3] + blocks[-3:]
    jobs = deal(blocks, count)
    assert [len(job) for job in jobs] == sizes and [b for job in jobs for b in job] == blocks
    monkeypatch.setattr("wla.app.launch.usable_cores", lambda: count)
    assert all(len({block.group for block in job}) == 1 for job in deal(blocks, None))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("hydra/launcher=joblib hydra.launcher.njobs=2", ["hydra.launcher.njobs"]),
        ("hydra/launcher=joblib hydra.launcher.n_jobs=many", ["n_jobs", "many"]),
        ("hydra/launcher=joblib hydra.launcher.n_jobs=0", ["joblib", "n_jobs"]),
        ("hydra/launcher=joblib workers=2", ["workers=", "not both"]),
        ("hydra/launcher=joblib jobs=0", ["jobs", "at least 1"]),
        ("hydra/launcher=joblib hydra.sweeper.max_batch_size=0", ["max_batch_size"]),
        ("jobs=2", ["jobs=", "hydra/launcher="]),
        ("hydra/launcher=submitit_local hydra.launcher.timeout_min=soon", ["timeout_min", "soon"]),
        pytest.param(
            "hydra/launcher=submitit_slurm",
            ["submitit_slurm", "srun"],
            marks=pytest.mark.skipif(bool(shutil.which("srun")), reason="it would submit jobs"),
        ),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(wla, settings, words):
    assert wla(f"-m filter=loo trials=2 {settings}").refused(*words)
    assert [path.name for path in Path().iterdir()] == ["mine.py"]
