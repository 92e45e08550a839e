"""What the reader tells its user, and how a message shows the user's own text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Note:
    """`text` is safe to pass on: it names only files, columns, classes, counts and row numbers."""

    text: str
    detail: str = ""  # A further sentence, which may quote cells.
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".rstrip()


def warn_of_rows(text: str, rows: dict[int, str]) -> list[Note]:
    """A warning, if there are `rows`: each one's number and a cell. They replace {} in `text`."""
    numbers = listed(list(rows), 6, "row {}".format)
    cells = listed([cell for cell in rows.values() if cell], 6)
    return [Note(text.replace("{}", numbers), cells and f"Look for {cells}.", True)] if rows else []


def escaped(text: str) -> str:
    """`text` with its control and direction characters spelled out."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def _spelled(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def quoted(text: str) -> str:
    """A user's text, cut to fit in a one-line message."""
    return f"'{escaped(text if len(text) <= 60 else text[:57] + '...')}'"


def listed(things: Sequence[Any], most: int = 12, show: Callable[[Any], str] = quoted) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(show, things[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
