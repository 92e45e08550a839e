import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from wla import reports
from wla.cli import main
from wla.study.executors import local

ROOT = Path(__file__).parents[2]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, *words, status=2):
        assert self.status == status, self
        assert self.err.count("\n") == 1, self.err
        assert all(word in self.err for word in words), self.err
        return True


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """An empty current folder but for the user's module."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    shutil.copy(Path(__file__).with_name("mine.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("mine", None)


@pytest.fixture
def wla(capsys, monkeypatch):
    """Run a command in this process. Drawing reports is slow, so it is done only on request."""

    def run(command, *, report=False):
        with monkeypatch.context() as patch:
            patch.setattr("wla.study.runner.PROGRESS_DELAY", 1e9)
            patch.setattr(local, "usable_cores", lambda: 1)  # However slow this machine is.
            if not report:
                patch.setattr(reports, "build", lambda folder: "")
            return Ran(main(shlex.split(command)), *capsys.readouterr())

    return run


@pytest.fixture
def ok(wla):
    def run(command, **options):
        ran = wla(command, **options)
        assert ran.status == 0, ran.err
        return ran

    return run


@pytest.fixture
def computed(monkeypatch):
    """Grows by the (filter, delta, trial) of each bound that this process computes."""
    seen, compute = [], local.compute

    def spy(block):
        result = compute(block)
        for condition, span in block.trials.items():
            done = span[: len(result.outcomes.get(condition.key, ()))]
            seen.extend(
                (condition.method.component.name, condition.delta, number) for number in done
            )
        return result

    monkeypatch.setattr(local, "compute", spy)
    return seen


@pytest.fixture
def start():
    """Start Python in a process group of its own, which is ended with the test."""
    started = []

    def begin(*arguments, cwd=None, stderr=subprocess.PIPE, **environment):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            text=True,
            start_new_session=True,
            # A job in the background inherits an order to ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield begin
    for process in started:
        if process.returncode is None:  # Not yet reaped, so the number is still this group's.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.fixture
def launch(start):
    """Start a command as a user would."""
    return lambda command, **environment: start(ROOT / "run.py", *command.split(), **environment)
