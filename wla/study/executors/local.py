"""Computing blocks on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterable
from concurrent import futures
from itertools import chain, islice

from wla.errors import InputError
from wla.study.blocks import Block, Computed, compute
from wla.study.executors.feeding import LostWorkers, Slices, compute_packed, feed

# A run counts as long once it has taken a few times what workers take to start.
LONG_WITH_FORK, LONG_WITHOUT = 1.0, 4.0  # Seconds.
# Each block carries its data set, and beyond this, sending it can cost more than computing it.
MOST_BYTES = 2**25
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def in_this_process(blocks: Iterable[Block]) -> Slices:
    for block in blocks:
        while block:
            yield (computed := compute(block))
            block = computed.rest_of(block)


def as_needed(blocks: Iterable[Block]) -> Slices:
    """In this process at first, and on every usable core once the run has proved long."""
    began, waiting = time.monotonic(), iter(blocks)
    block: Block | None = next(waiting, None)
    while block and time.monotonic() - began < (LONG_WITH_FORK if _can_fork() else LONG_WITHOUT):
        yield (computed := compute(block))
        if not (block := computed.rest_of(block)):
            block = next(waiting, None)
    if not block:
        return
    ahead = [block, *islice(waiting, usable_cores() - 1)]
    if len(ahead) > 1 and all(map(_worth_sending, ahead)):
        yield from in_processes(chain(ahead, waiting), len(ahead))
    else:
        yield from in_this_process(chain(ahead, waiting))


def in_processes(blocks: Iterable[Block], workers: int) -> Slices:
    others = set(multiprocessing.active_children())
    fork = _can_fork()

    def submit(block: Block) -> futures.Future[Computed]:
        return pool.submit(compute_packed, block.packed(modules=not fork))

    with _pool(workers, fork) as pool:
        try:
            yield from feed(blocks, submit, lambda: workers)
        except futures.BrokenExecutor:
            raise LostWorkers("a worker process died, perhaps for lack of memory") from None
        except BaseException:  # Leaving the pool would wait for the blocks that are running.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def usable_cores() -> int:
    """As far as this process's affinity and its container allow."""
    from loky import cpu_count

    return 1 if multiprocessing.current_process().daemon else cpu_count()


def _worth_sending(block: Block) -> bool:
    try:
        return len(block.packed(modules=not _can_fork())) <= MOST_BYTES
    except InputError:
        return False


def _can_fork() -> bool:
    """A fork starts at once with the kernels loaded, but can hang on another thread's lock.

    scikit-learn and its kin bring OpenMP, whose threads Python does not see.
    """
    alone = threading.active_count() == 1 and "sklearn" not in sys.modules
    return alone and sys.platform == "linux"


def _pool(workers: int, fork: bool) -> futures.Executor:
    parent = (os.getpid(),)
    if fork:
        context = multiprocessing.get_context("fork")
        return futures.ProcessPoolExecutor(workers, context, _serve, parent)
    # Python's own fresh processes would run the caller's script again, and loky's do not.
    import loky

    return loky.ProcessPoolExecutor(workers, initializer=_serve, initargs=parent, env=ONE_THREAD)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it, so that no orphan holds the folder's lock."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":  # On Windows, a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()
