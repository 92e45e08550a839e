"""What each kind of study contributes to the report of a run."""

from dataclasses import dataclass, field

from wla.papers.comparison import Comparison
from wla.render.document import Section


@dataclass(frozen=True)
class Chapter:
    sections: list[Section]
    terminal: str
    comparisons: list[Comparison] = field(default_factory=list)
    headline: str = ""
    """A sentence or two for the top of a report that has several chapters."""
