"""Where blocks are computed: in this process, in several, or on a Dask cluster."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from typing import Any

from wla.errors import InputError
from wla.study.blocks import Block, Computed, compute

CONNECT_SECONDS = 10


class LostWorkers(RuntimeError):
    """The processes that compute blocks went away. The message is one line."""


def in_this_process(blocks: Iterable[Block]) -> Generator[Computed, None, None]:
    for block in blocks:
        while block.trials:
            yield (computed := compute(block))
            block = computed.rest_of(block)


def in_processes(blocks: Iterable[Block], workers: int) -> Generator[Computed, None, None]:
    # A fork starts at once with everything imported, but scikit-learn's OpenMP can hang after one.
    fork = sys.platform == "linux" and "sklearn" not in sys.modules
    context = multiprocessing.get_context("fork" if fork else "spawn")
    others = set(multiprocessing.active_children())
    with futures.ProcessPoolExecutor(workers, context, initializer=_serve_parent) as pool:
        try:
            yield from _as_completed(blocks, lambda b: pool.submit(compute, b), lambda: workers)
        except BrokenProcessPool:
            raise LostWorkers("a worker process died, perhaps for lack of memory") from None
        except BaseException:  # Leaving the pool would wait for the blocks that are running.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def on_cluster(blocks: Iterable[Block], address: str) -> Generator[Computed, None, None]:
    client = _connect(address)
    import cloudpickle
    from distributed import KilledWorker

    executor = client.get_executor(pure=False)

    def submit(block: Block) -> futures.Future[Any]:
        # Workers share no disk with us, so a user's own modules travel with the block.
        for condition in block.trials:
            for module in condition.definition.get("code", ()):
                cloudpickle.register_pickle_by_value(sys.modules[module])
        return executor.submit(_compute_sent, cloudpickle.dumps(block))

    def threads() -> int:
        return sum(client.nthreads().values())

    with closing(client):
        try:
            if not threads():
                print(f"Waiting for a worker to join {address}", file=sys.stderr)
            yield from _as_completed(blocks, submit, threads)
        except KilledWorker:
            raise LostWorkers("one block killed several Dask workers; see their logs") from None
        except (
            Exception
        ) as error:  # A condition's own errors are results, so this is the cluster's.
            if client.status != "running" or isinstance(error, OSError | futures.CancelledError):
                raise LostWorkers(f"lost the Dask scheduler at {address}") from None
            raise LostWorkers(f"the Dask cluster at {address} failed: {error!r}") from None


def _connect(address: str) -> Any:
    try:
        import dask
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("scheduler= needs Dask: install wla with its extra `dask`") from None
    # A client that is given a bad address takes long to give up, and does so with a traceback.
    try:
        host, port = get_address_host_port(address)
    except (ValueError, RuntimeError):
        host, port = "", 0
    if not host or not 0 < port < 2**16:
        raise InputError(f"scheduler must be an address like tcp://127.0.0.1:8786, not {address!r}")
    security = ("distributed.comm.tls.ca-file", "distributed.client.security-loader")
    if address.startswith("tls:") and not any(dask.config.get(key, None) for key in security):
        raise InputError(f"scheduler={address} needs certificates in Dask's configuration")
    for name in ("distributed", "distributed.client"):  # Their tracebacks would bury our line.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None


def _as_completed(
    blocks: Iterable[Block],
    submit: Callable[[Block], futures.Future[Any]],
    workers: Callable[[], int],
) -> Generator[Computed, None, None]:
    """Keep only a few blocks a worker in flight, so that memory does not grow with the study."""
    waiting = iter(blocks)
    running: dict[futures.Future[Any], Block] = {}
    while True:
        room = 4 * max(workers(), 1)
        while len(running) < room and (block := next(waiting, None)):
            running[submit(block)] = block
        if not running:
            return
        # The timeout lets workers that join a cluster late get their share.
        for future in futures.wait(running, 1, futures.FIRST_COMPLETED).done:
            computed = future.result()
            if (rest := computed.rest_of(running.pop(future))).trials:
                running[submit(rest)] = rest
            yield computed


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it, so that no orphan holds the folder's lock."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _compute_sent(block: bytes) -> Computed:
    return compute(pickle.loads(block))
