"""How kernels are compiled and cached."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event, serialize
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "forceinline": True,  # Passing arrays from kernel to kernel costs more than a short loop.
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and cache it on disk where that is possible."""
    # Numba notices edits to a kernel's own file only. It names cache files after the function, so
    # a digest of the imported kernels in that name makes their edits count too.
    imported = sorted(
        (other.py_func.__code__.co_filename, other.py_func.__qualname__)
        for other in function.__globals__.values()
        if is_jitted(other) and other.py_func.__module__ != function.__module__
    )
    if imported:
        sources = b"".join(Path(path).read_bytes() + name.encode() for path, name in imported)
        function.__qualname__ += f"_{zlib.crc32(sources):08x}"
    compiled: Any = numba.njit(**OPTIONS)(function)
    if is_jitted(compiled):  # It is not under NUMBA_DISABLE_JIT.
        with suppress(RuntimeError):  # Neither the installation nor the home folder can be written.
            compiled._cache = _Cache(function)  # type: ignore[attr-defined]
    return cast(Function, compiled)


class _Cache(FunctionCache):
    """Numba's cache, for which a file that cannot be read or written only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _SealedFiles(self._cache_file, self._impl.locator.get_source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes a third of a short command.
        # Compiled code needs only the runtime, and compiling imports the rest for itself.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@dataclass(frozen=True)
class _SealedFiles:
    """Stores machine code with a checksum, and with the source and signature that it is for.

    Numba runs whatever its index points to. That can be damaged code or, if the disk filled up
    after the index was written, the code of an older source.
    """

    files: Any
    source: Any

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # A damaged pickle can raise anything.
            checksum, sealed = self.files.load(key)
            if checksum == zlib.crc32(sealed):
                label, code = pickle.loads(sealed)
                return code if label == (self.source, key) else None
        return None

    def save(self, key: Any, code: Any) -> None:
        sealed = serialize.dumps(((self.source, key), code))
        entry = zlib.crc32(sealed), sealed
        try:
            self.files.save(key, entry)
        except Exception:  # Saving reads the index, so a damaged one has to go first.
            self.flush()
            self.files.save(key, entry)

    def flush(self) -> None:
        self.files.flush()


@contextmanager
def on_first_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once, just before the first kernel that is not cached gets compiled."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            if pending:
                pending.pop()()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """A Ctrl-C that arrives as a kernel returns is wrapped in SystemErrors by Numba: unwrap it."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
