"""Real processes: workers, signals and a Dask cluster, all of it on 127.0.0.1."""

import json
import logging
import os
import shutil
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dask
import psutil
import pytest

from tests.study.folders import blocks, loo_study, snapshot, trials, wait_until
from wla.errors import InputError
from wla.filters import RowScore
from wla.study import runner
from wla.study.executors import local

pytestmark = pytest.mark.slow

# With PAUSE set, the user's filter makes this last long enough to be disturbed.
SWEEP = "-m dataset=cube_xor filter=mine.Watched,sampled delta=0.1,0.2 t=20 w=1 trials=400"
LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
# The command, without drawing and with less patience.
QUICK = """
import wla.cli, wla.reports, wla.study.executors.cluster
wla.reports.build = lambda *arguments, **options: ""
wla.study.executors.cluster.CONNECT_SECONDS = 2
raise SystemExit(wla.cli.main())
"""
_expected = []


@pytest.fixture
def launch(start):
    return lambda command, **environment: start("-c", QUICK, *command.split(), **environment)


@pytest.fixture
def expected(ok):
    """The rows from one undisturbed process."""
    if not _expected:
        ok(f"{SWEEP} output=expected")
        _expected.append(trials("expected"))
    return _expected[0]


def finish(process, status):
    _, err = process.communicate(timeout=120)
    assert process.returncode == status and "Traceback" not in err, err
    return err


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def pools(monkeypatch):
    """Grows by the size of each pool that starts, on two cores. A thread does its work."""
    sizes = []
    monkeypatch.setattr(local, "usable_cores", lambda: 2)
    monkeypatch.setattr(local, "pool_of", lambda n: sizes.append(n) or ThreadPoolExecutor(1))
    return sizes


def long_after(monkeypatch, seconds):
    monkeypatch.setattr(local, "LONG_SECONDS", seconds)


class Constant(RowScore):
    def __init__(self, attached):
        self.attached = attached

    def scores(self, problem, labels):
        return 0 * labels


def test_only_a_long_run_takes_every_core(pools, monkeypatch):
    long_after(monkeypatch, 1e9)
    runner.run(loo_study(400), Path("short"))
    assert pools == []
    long_after(monkeypatch, 0.001)  # After its first block.
    runner.run(loo_study(200), Path("nearly_done"))
    assert pools == []
    runner.run(loo_study(400), Path("long"))
    assert pools == [2] and trials("long") == trials("short")


def test_what_cannot_be_sent_stays_in_this_process(pools, monkeypatch):
    long_after(monkeypatch, 0)
    study = loo_study(101, Constant(threading.Lock()))
    assert runner.run(study, Path("out")).manifest["rows"] == {"trials.csv": 101} and pools == []
    with pytest.raises(InputError, match="use workers=1"):
        runner.run(study, Path("asked"), workers=2)


def test_workers_give_the_same_rows(ok, expected):
    ok(f"{SWEEP} workers=2 output=out")
    assert trials("out") == expected


def test_a_live_run_is_guarded_and_a_killed_one_continues(launch, wla, expected):
    process = launch(f"{SWEEP} workers=2 output=out", PAUSE="0.02")
    wait_until(lambda: blocks("out"))
    assert wla(f"{SWEEP} output=out").refused("another run")
    assert wla("report out").refused("another run")
    workers = psutil.Process(process.pid).children()
    process.kill()
    finish(process, -signal.SIGKILL)
    assert len(workers) >= 2 and not Path("out/trials.csv").exists()
    wait_until(lambda: all(map(gone, workers)))

    assert wla(f"{SWEEP} output=out").status == 0
    assert trials("out") == expected


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_says_how_to_continue(launch, ok, expected, workers):
    process = launch(f"{SWEEP} workers={workers} output=out", PAUSE="0.02")
    wait_until(lambda: blocks("out"))
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
    last = finish(process, 130).splitlines()[-1]
    assert "interrupted" in last and "output=out" in last
    ok(f"{SWEEP} output=out")
    assert trials("out") == expected


def test_a_long_run_shows_progress_and_a_dead_worker_is_reported(launch):
    process = launch(f"{SWEEP} workers=2 output=out", PAUSE="0.05")
    seen = ""
    while "%|" not in seen:
        seen += (character := process.stderr.read(1))
        assert character, seen
    psutil.Process(process.pid).children()[-1].kill()
    assert "a worker process died" in finish(process, 1)
    assert blocks("out")


@pytest.fixture
def cluster(start, tmp_path):
    """A scheduler, two workers in a folder that lacks the user's module, and a way to add one."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    file = elsewhere / "scheduler.json"

    def command(*arguments, **environment):
        return start(
            *("-m", "dask", *arguments, *LOCAL),
            cwd=elsewhere,
            stderr=subprocess.DEVNULL,
            PAUSE="0.004",
            DASK_TEMPORARY_DIRECTORY=str(elsewhere),
            **environment,
        )

    scheduler = command("scheduler", "--port", 0, "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    join = partial(command, "worker", address, "--no-nanny", "--nthreads", 1)
    workers = [join(), join()]
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    for process in (scheduler, *workers):
        sockets = psutil.Process(process.pid).net_connections()
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
    return address, scheduler, workers, join


def test_a_cluster_gives_the_same_rows_whatever_dies(cluster, start, ok, wla, expected, computed):
    address, scheduler, workers, join = cluster
    computed.clear()
    ok(f"{SWEEP} scheduler={address} trials=120 output=calm")
    assert trials("calm").splitlines() == expected.splitlines()[: 1 + 4 * 120] and not computed

    def launch(output):
        return start("-c", QUICK, *SWEEP.split(), f"scheduler={address}", f"output={output}")

    process = launch("out")
    wait_until(lambda: blocks("out"))
    workers[0].kill()
    assert len(blocks("out")) < 4
    finish(process, 0)
    assert trials("out") == expected

    # With no worker left, a run waits, and the one that joins has the same version of other code.
    workers[1].kill()
    workers[1].wait()
    shutil.copytree(
        Path(runner.__file__).parents[1], "other/wla", ignore=shutil.ignore_patterns("__pyc*")
    )
    Path("other/wla/extra.py").write_text("CHANGED = True")
    stranger = join(PYTHONPATH=str(Path("other").resolve()))
    ran = wla(f"{SWEEP} scheduler={address} output=refused")
    assert ran.status == 2 and "install the same wla" in ran.err.splitlines()[-1]
    assert not Path("refused").exists()
    stranger.kill()
    stranger.wait()

    join()
    process = launch("cut")
    wait_until(lambda: blocks("cut"))
    scheduler.kill()
    last = finish(process, 1).splitlines()[-1]
    assert "lost the Dask scheduler" in last and "output=cut" in last
    ok(f"{SWEEP} output=cut")
    assert trials("cut") == expected


def test_an_unreachable_scheduler_loses_nothing(ok, wla, monkeypatch):
    monkeypatch.setattr("wla.study.executors.cluster.CONNECT_SECONDS", 0.3)
    ok("filter=loo trials=2 output=out")
    before = snapshot("out")
    with socket.socket() as reserved:  # Bound and not listening, so the port stays closed.
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        for folder in ("out", "new"):
            ran = wla(f"filter=loo trials=4 scheduler={address} output={folder}")
            assert ran.refused("cannot reach", address)
        assert wla(f"scheduler={address.replace('tcp', 'tls')}").refused("certificates")
        with dask.config.set({"distributed.comm.tls.ca-file": "absent.pem"}):
            assert wla(f"scheduler={address.replace('tcp', 'tls')}").refused("TLS files")
    assert snapshot("out") == before and not Path("new").exists()


def test_a_scheduler_of_another_dask_gives_one_line(wla, monkeypatch):
    from distributed import LocalCluster, Scheduler

    monkeypatch.setattr(Scheduler, "identity", lambda self: {})  # An old one takes no options.
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=0, silence_logs=logging.CRITICAL, **places) as old:
        ran = wla(f"filter=loo trials=2 scheduler={old.scheduler_address}")
    assert ran.refused("cannot reach", "version of Dask")
