"""Progress bars on standard error, for work that turns out to take a while."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

PATIENCE = 1.5  # Seconds before a bar appears.
TICK = 0.2

Step = TypeVar("Step")
_hidden = ContextVar("hidden", default=False)


def shown(steps: Iterable[Step], task: str, total: int | None = None) -> Iterator[Step]:
    """The `steps`, with a bar once they have taken long. Quick work never imports tqdm."""
    began, waiting = time.monotonic(), iter(steps)
    for done, step in enumerate(waiting, 1):
        yield step
        if time.monotonic() - began > PATIENCE and not _hidden.get():
            yield from _bar(waiting, task, total, done)
            return


@dataclass(eq=False)
class _Work:
    task: str
    total: int | None
    began: float = field(default_factory=time.monotonic)
    done: int = 0
    bar: Any = None

    def advance(self) -> None:
        self.done += 1

    def draw(self) -> None:
        if self.bar is not None:
            self.bar.update(self.done - self.bar.n)
        elif time.monotonic() - self.began > PATIENCE:
            self.bar = _bar(None, self.task, self.total, self.done)


class _Watcher:
    """One thread draws all bars. It lingers, since starting it costs as much as a small fit."""

    def __init__(self) -> None:
        self.works: list[_Work] = []
        self.lock, self.thread = threading.Lock(), threading.Thread()

    def add(self, work: _Work) -> None:
        with self.lock:
            self.works.append(work)
            if not self.thread.is_alive():
                self.thread = threading.Thread(target=self._watch, daemon=True)
                self.thread.start()

    def remove(self, work: _Work) -> None:
        with self.lock:
            self.works.remove(work)
            if work.bar is not None:
                work.bar.close()

    def _watch(self) -> None:
        while True:
            time.sleep(TICK)
            with self.lock:
                if not self.works:
                    self.thread = threading.Thread()
                    return
                for work in self.works:
                    work.draw()


_watcher = _Watcher()


@contextmanager
def counting(task: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A function to call after each step. A thread draws the bar, so one step may take minutes."""
    work = _Work(task, total)
    with ExitStack() as stack:
        if not _hidden.get():
            _watcher.add(work)
            stack.callback(_watcher.remove, work)
        yield work.advance


@contextmanager
def hidden() -> Iterator[None]:
    """For callers that repeat such work many times, under a bar of their own."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def _bar(steps: Iterable | None, task: str, total: int | None, done: int) -> Any:
    from tqdm import tqdm

    pause = TICK if sys.stderr.isatty() else 2  # A log file keeps every redrawing.
    return tqdm(steps, task, total, leave=False, initial=done, mininterval=pause, miniters=0)
