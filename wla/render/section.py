"""One part of a report, before it is given a format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wla.render.table import Table


@dataclass(frozen=True)
class Section:
    """A heading, then text, tables and figures.

    All text is plain, and is escaped when written. A blank line starts a new paragraph.
    Figures are the PNG files that `style.save` returns.
    """

    title: str
    text: str = ""
    tables: Sequence[Table] = field(default_factory=list)
    figures: list[Path] = field(default_factory=list)
