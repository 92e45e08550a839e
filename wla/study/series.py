"""What the runner needs of an experiment: its blocks, and how to write their outcomes as rows."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from wla.study.blocks import Block, Outcomes


class Series(Protocol):
    """The trials that end in one CSV file."""

    @property
    def file(self) -> str: ...

    @property
    def header(self) -> Sequence[str]: ...

    def blocks(self) -> Iterator[Block]:
        """All of them, in the order of the file."""

    def lines(self, block: Any, outcomes: Outcomes) -> Iterator[str]:
        """The rows of a finished block, as lines of CSV."""


class Experiment(Series, Protocol):
    """A series from outside this package, which has settings and data of its own."""

    def settings(self) -> dict[str, Any]:
        """All that decides its rows, apart from its data."""

    def checksums(self) -> dict[str, str]:
        """Of each data set that it has. The first call may download."""

    def missing(self) -> dict[str, str]:
        """Why each of the other data sets is left out."""
