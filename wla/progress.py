"""Progress bars on standard error, for work that turns out to take a while."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

PATIENCE = 1.5  # Seconds before a bar appears.

Step = TypeVar("Step")
_hidden = ContextVar("hidden", default=False)


def shown(steps: Iterable[Step], task: str, total: int | None = None) -> Iterator[Step]:
    """The `steps`, with a bar once they have taken long."""
    return iter(steps if _hidden.get() else _bar(steps, task, total))


@contextmanager
def counting(task: str, total: int | None) -> Iterator[Callable[[], object]]:
    """A function to call after each step, for work that is not one loop."""
    if _hidden.get():  # Even a disabled bar makes a lock, which a worker would leave behind.
        yield lambda: None
        return
    with _bar(None, task, total) as bar:
        yield bar.update


@contextmanager
def hidden() -> Iterator[None]:
    """For callers that repeat such work many times, under a bar of their own."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def _bar(steps: Iterable | None, task: str, total: int | None) -> tqdm:
    pause = 0.2 if sys.stderr.isatty() else 2  # A log file keeps every redrawing.
    return tqdm(steps, task, total, leave=False, delay=PATIENCE, mininterval=pause)
