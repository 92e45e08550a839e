"""The bytes of a file or of standard input, unpacked and within the limits."""

import gzip
import hashlib
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from wla.errors import InputError

MOST_BYTES = 2_000_000_000
MOST_LINE = 16_000_000  # Bytes.
MOST_ROWS = 10_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 200_000_000
TOP = 100  # The header is among this many rows.
SEPARATORS = ",;\t| "
_GZIP = b"\x1f\x8b"
_CHUNK = 2**18


@dataclass(frozen=True)
class Source:
    name: str  # Without its folder.
    sha256: str  # Of a file's bytes, or else of a data frame's cells.
    is_file: bool
    guess: str = ""  # The encoding, if it was guessed and the guess is unsure.


def check_limit(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"{name} has more than {most:,} {what}, which is the limit; use a part of it"
        )


def check_size(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MOST_ROWS, "rows")
    check_limit(name, columns, MOST_COLUMNS, "columns")
    check_limit(name, rows * columns, MOST_CELLS, "cells")


def read_bytes(path: str | os.PathLike, binary: tuple[bytes, ...]) -> tuple[Source, bytes]:
    """The path `-` is standard input. All but the `binary` formats are measured as text."""
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else Path(path).name
    try:
        with nullcontext(sys.stdin.buffer) if piped else Path(path).open("rb") as stream:
            if piped or not stream.seekable():
                saved = b"".join(_measured(name, stream, binary))
            else:
                check_limit(name, Path(path).stat().st_size, MOST_BYTES, "bytes")
                _survey(name, stream, binary)
                stream.seek(0)
                saved = stream.read()
        source = Source(name, hashlib.sha256(saved).hexdigest(), True)
        if not saved.startswith(_GZIP):
            return source, saved
        with gzip.open(io.BytesIO(saved)) as unpacked:
            _survey(name, unpacked, binary)
        return source, gzip.decompress(saved)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def _survey(name: str, stream: Any, binary: tuple[bytes, ...]) -> None:
    """Check the limits in little memory, so that a refusal is quick."""
    for _ in _measured(name, stream, binary):
        pass


def _measured(name: str, stream: IO[bytes], binary: tuple[bytes, ...]) -> Iterator[bytes]:
    """The chunks of `stream`, for as long as it stays within the limits."""
    size = line = 0
    marks = np.zeros(2 + len(SEPARATORS), int)
    while chunk := stream.read(_CHUNK):
        if not size:
            is_text = not chunk.startswith((_GZIP, *binary))
        size += len(chunk)
        check_limit(name, size, MOST_BYTES, "bytes")
        if is_text:
            codes = np.frombuffer(chunk, np.uint8)
            found = [np.count_nonzero(codes == ord(mark)) for mark in "\r\n" + SEPARATORS]
            marks += found
            line = 0 if any(found[:2]) else line + len(chunk)
            check_limit(name, marks[:2].max() - TOP, MOST_ROWS, "rows")
            check_limit(name, marks[2:].max(), MOST_CELLS, "cells or words")
            check_limit(name, line, MOST_LINE, f"bytes (or {MOST_COLUMNS:,} columns) in one line")
        yield chunk
