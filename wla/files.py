"""Writing a file so that a reader sees all of it or none, and finding those that we ship."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wla.errors import InputError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` on success and is removed on failure.

    It is hidden, lies beside `path` because a rename cannot cross file systems, and keeps the
    suffix, from which many writers choose their format. A file that is replaced keeps its
    permissions and its links.
    """
    check_writable(path)
    suffix, path = path.suffix, path.resolve()
    temporary = path.with_name(f".partial-{secrets.token_hex(6)}{suffix}")
    old = path.stat() if path.exists() else None
    try:
        if old is not None:  # First, so that a private file's new content is never open to others.
            temporary.touch(0o600)
        yield temporary
        # A full disk or a power cut must not leave the new name on an incomplete file.
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if old is None:
            temporary.replace(path)
        elif old.st_nlink == 1 and _owner(temporary.stat()) == _owner(old):
            shutil.copymode(path, temporary)
            temporary.replace(path)
        else:  # A new file could not have its other names, or its owner.
            shutil.copyfile(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _owner(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid


def check_writable(path: Path) -> None:
    """A rename would get past a file's protection, and so would the superuser."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is write-protected", str(path))


@contextmanager
def writing(what: object, advice: str = "") -> Iterator[None]:
    """For a place that the user chose, where a failure is theirs to mend."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {what}: {error.strerror or error}{advice}") from None


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Write `text` as the same UTF-8 bytes on every platform."""
    write_bytes(path, text.encode())


def bundled(name: str) -> Path:
    """`conf` or `experiments`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
