"""Running a study's blocks as the jobs of a Hydra launcher, such as joblib or submitit.

A job is a run of blocks from one setting, so its conditions still share their trials. It stores
each block itself, which is why no job depends on another, or on the process that launched it.
"""

import copy
import pickle
import sys
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, setup_globals
from hydra.types import HydraContext
from omegaconf import DictConfig

from wla.app.session import one_line, plain_errors
from wla.errors import InputError
from wla.files import atomic
from wla.study import runner
from wla.study.blocks import Block, Failure, Failures
from wla.study.design import Condition
from wla.study.executors import LostWorkers
from wla.study.executors.local import usable_cores

# Where each job finds its blocks.
ORDERS = "jobs"
# What a job gave: the conditions that failed in it, or else why the whole job did.
Result = Failures | BaseException


class Launcher:
    """The launcher that `config` chooses, for a study in `folder`. `count` is the key `jobs`."""

    def __init__(self, config: DictConfig, callbacks: Any, folder: Path, count: int | None) -> None:
        self._folder, self._count = folder, count
        self._name = f"hydra/launcher={config.hydra.runtime.choices['hydra/launcher']}"
        self._batch_size = config.hydra.sweeper.max_batch_size
        context = HydraContext(_SameConfig(), callbacks)  # type: ignore[arg-type]
        task = partial(_work, folder, sys.path.copy())
        with plain_errors():
            self._launcher = Plugins.instance().instantiate_launcher(context, task, config)
        setup_globals()  # The jobs get a copy of the resolvers, and need only Hydra's own.

    def run(self, blocks: list[Block]) -> Failures:
        jobs = deal(blocks, self._count)
        numbers: Any = range(len(jobs))
        batches: Any = BasicSweeper.split_overrides_to_chunks(numbers, self._batch_size)
        if sys.stderr.isatty():
            print(f"{self._name} has {len(jobs)} jobs, for {self._folder}", file=sys.stderr)
        with _orders(self._folder, jobs):
            results = [result for batch in batches for result in self._results(batch)]
        failures: Failures = {}
        for number, result in enumerate(results):
            if isinstance(result, BaseException):
                why = f"job {number} of {self._name} failed: {type(result).__name__}: "
                result = _all_failed(jobs[number], why + one_line(result))
            failures = result | failures
        return failures

    def _results(self, numbers: range) -> list[Result]:
        """A launcher gives up at the first job that dies. The others are seen through here."""
        try:
            return [*map(_result, self._launcher.launch([[] for _ in numbers], numbers[0]))]
        except BrokenExecutor as error:  # joblib has ended every job, so each gets a turn alone.
            if len(numbers) == 1:
                return [error]
            return [result for n in numbers for result in self._results(range(n, n + 1))]
        except KeyboardInterrupt as error:
            for job in _submitted(error):
                job.cancel(check=False)
            raise
        except Exception as error:
            if not (jobs := _submitted(error)):
                raise InputError(f"{self._name} cannot run the jobs: {one_line(error)}") from None
            return [*map(_awaited, jobs)]


def deal(blocks: list[Block], count: int | None) -> list[list[Block]]:
    """`count` runs of blocks; by default a job for each setting, split to occupy every core."""
    if count:
        return _split(blocks, count)
    settings = [list(group) for _, group in groupby(blocks, lambda block: block.group)]
    parts = -(-usable_cores() // len(settings))
    return [job for setting in settings for job in _split(setting, parts)]


def _split(blocks: list[Block], parts: int) -> list[list[Block]]:
    parts = min(parts, len(blocks))
    return [blocks[i * len(blocks) // parts : (i + 1) * len(blocks) // parts] for i in range(parts)]


@contextmanager
def _orders(folder: Path, jobs: list[list[Block]]) -> Iterator[None]:
    """Each job's blocks, in a file of its own while the jobs run."""
    (folder / ORDERS).mkdir(exist_ok=True)
    try:
        for number, job in enumerate(jobs):
            with atomic(_order(folder, number)) as temporary:
                temporary.write_bytes(pickle.dumps([block.packed() for block in job]))
        yield
    finally:
        for number in range(len(jobs)):
            _order(folder, number).unlink(missing_ok=True)
        for path in (*(folder / ORDERS).iterdir(), folder / ORDERS):
            with suppress(OSError):  # Unless a job left a log there.
                path.rmdir()


def _all_failed(job: list[Block], why: str) -> Failures:
    members = [member for block in job for member in block.trials]
    if not all(isinstance(member, Condition) for member in members):
        raise LostWorkers(why)  # The tree experiment is reported whole, or not at all.
    return {member.key: Failure(why, bad_input=False) for member in members}


def _submitted(error: BaseException) -> Sequence[Any]:
    """The jobs that submitit's launcher was waiting for, which only its own frame knows."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals["__name__"].endswith(".submitit_launcher") and "jobs" in frame.f_locals:
            return frame.f_locals["jobs"]
    return ()


def _awaited(job: Any) -> Result:
    try:
        return _result(job.results()[0])
    except Exception:
        return LostWorkers(f"it was killed, or ran out of time; see {job.paths.stderr}")


def _result(returned: JobReturn) -> Result:
    return returned._return_value  # The public property would print a line and raise.


def _order(folder: Path, number: int) -> Path:
    return folder / ORDERS / f"{number}.pickle"


def _work(folder: Path, path: list[str], config: DictConfig) -> Failures:
    """One job. The user's modules come with the blocks, and what they import is on `path`."""
    sys.path += [entry for entry in path if entry not in sys.path]
    packed = pickle.loads(_order(folder, HydraConfig.get().job.num).read_bytes())
    return runner.work(map(pickle.loads, packed), folder)


class _SameConfig:
    """Stands in for Hydra's config loader, since a job's blocks already say all that it does."""

    def load_sweep_config(self, config: DictConfig, overrides: list[str]) -> DictConfig:
        return copy.deepcopy(config)
