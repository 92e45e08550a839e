"""The report of a run: which chapters it gets, and those for a single condition or a sweep."""

from pathlib import Path


def build(folder: Path, *, width: float | None = None, style: str | None = None) -> str:
    """Rebuild everything in `folder` that derives from its rows. Returns text for the terminal.

    Figures are `width` inches wide, in the Matplotlib `style` of that name or path.
    """
    # Late, because they import Matplotlib.
    from wla.render.style import styled
    from wla.reports.builder import rebuild

    with styled(width, style):
        return rebuild(Path(folder))
