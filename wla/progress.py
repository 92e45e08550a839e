"""Progress bars on standard error, for work that turns out to take a while."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

PATIENCE = 1.0  # Seconds before a bar appears.

Step = TypeVar("Step")
_hidden = ContextVar("hidden", default=False)


def shown(steps: Iterable[Step], task: str, total: int | None = None) -> Iterator[Step]:
    """The `steps`, with a bar once they have taken long. Quick work never imports tqdm."""
    began, waiting = time.monotonic(), iter(steps)
    for done, step in enumerate(waiting, 1):
        yield step
        if time.monotonic() - began > PATIENCE and not _hidden.get():
            from tqdm import tqdm

            interval = 0.2 if sys.stderr.isatty() else 2
            yield from tqdm(waiting, task, total, leave=False, initial=done, mininterval=interval)
            return


@contextmanager
def hidden() -> Iterator[None]:
    """For callers that repeat such work many times, under a bar of their own."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)
