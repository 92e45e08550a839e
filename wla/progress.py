"""Progress bars on standard error, for work that turns out to take a while."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

PATIENCE = 1.5  # Seconds before a bar appears.

Step = TypeVar("Step")
_hidden = ContextVar("hidden", default=False)


def shown(steps: Iterable[Step], task: str, total: int | None = None) -> Iterator[Step]:
    """The `steps`, with a bar once they have taken long. Quick work never imports tqdm."""
    began, waiting = time.monotonic(), iter(steps)
    for done, step in enumerate(waiting, 1):
        yield step
        if time.monotonic() - began > PATIENCE and not _hidden.get():
            from tqdm import tqdm

            yield from tqdm(waiting, task, total, leave=False, initial=done, mininterval=_pause())
            return


@contextmanager
def counting(task: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A function to call after each step. A thread draws the bar, so one step may take minutes."""
    done, finished = list[None](), threading.Event()

    def draw() -> None:
        if not finished.wait(PATIENCE):
            from tqdm import tqdm

            with tqdm(desc=task, total=total, initial=len(done), leave=False) as bar:
                while not finished.wait(_pause()):
                    bar.n = len(done)
                    bar.refresh()

    thread = threading.Thread(target=draw, daemon=True)
    if not _hidden.get():
        thread.start()
    try:
        yield lambda: done.append(None)
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()


@contextmanager
def hidden() -> Iterator[None]:
    """For callers that repeat such work many times, under a bar of their own."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def _pause() -> float:
    """Seconds between redraws. A log file keeps every one."""
    return 0.2 if sys.stderr.isatty() else 2
