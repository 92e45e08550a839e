"""Real processes: workers, signals and a Dask cluster, all of it on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.study.folders import blocks, snapshot, trials, wait_until

# With PAUSE set, the user's filter makes this last long enough to be disturbed.
SWEEP = "-m dataset=cube_xor filter=mine.Watched,sampled delta=0.1,0.2 t=20 w=2 trials=600"
LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
IMPATIENT = """
import wla.cli, wla.study.executors.cluster
wla.study.executors.cluster.CONNECT_SECONDS = 2
raise SystemExit(wla.cli.main())
"""
_expected = []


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


def test_spawned_workers_give_the_same_rows(ok, expected):
    import sklearn  # noqa: F401  Once it is loaded, workers are not forked.

    ok(f"{SWEEP} workers=2 output=out")
    assert trials("out") == expected


def test_a_live_run_is_guarded_and_a_killed_one_continues(launch, wla, expected):
    process = launch(f"{SWEEP} workers=2 output=out", PAUSE="0.01")
    wait_until(lambda: blocks("out"))
    assert wla(f"{SWEEP} output=out").refused("another run")
    assert wla("report out").refused("another run")
    workers = psutil.Process(process.pid).children()
    process.kill()
    finish(process, -signal.SIGKILL)
    assert len(workers) >= 2 and not Path("out/trials.csv").exists()
    wait_until(lambda: all(map(gone, workers)))

    finish(launch(f"{SWEEP} workers=2 output=out"), 0)
    assert trials("out") == expected


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_says_how_to_continue(launch, ok, expected, workers):
    process = launch(f"{SWEEP} workers={workers} output=out", PAUSE="0.01")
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
    """A scheduler and two workers, in a folder that lacks the user's module."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    file = elsewhere / "scheduler.json"

    def dask(*arguments):
        return start(
            *("-m", "dask", *arguments, *LOCAL),
            cwd=elsewhere,
            stderr=subprocess.DEVNULL,
            PAUSE="0.002",
            DASK_TEMPORARY_DIRECTORY=str(elsewhere),
        )

    scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    workers = [dask("worker", address, "--no-nanny", "--nthreads", 1) for _ in range(2)]
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    for process in (scheduler, *workers):
        sockets = psutil.Process(process.pid).net_connections()
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
    return address, scheduler, workers


def test_a_cluster_gives_the_same_rows_whatever_dies(cluster, start, ok, expected, computed):
    address, scheduler, workers = cluster
    computed.clear()
    ok(f"{SWEEP} scheduler={address} trials=120 output=calm")
    assert trials("calm").splitlines() == expected.splitlines()[: 1 + 4 * 120] and not computed

    def launch(output):
        return start("-c", IMPATIENT, *SWEEP.split(), f"scheduler={address}", f"output={output}")

    process = launch("out")
    wait_until(lambda: blocks("out"))
    workers[0].kill()
    assert len(blocks("out")) < 6
    finish(process, 0)
    assert trials("out") == expected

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
    assert snapshot("out") == before and not Path("new").exists()
