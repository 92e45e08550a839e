"""report.html, which holds its own figures and style, and report.md, which links to them."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wla.files import write_text
from wla.render.table import Table, wrapped
from wla.render.templates import fill

_SCREEN_DPI = 130  # Fewer than a figure has, so that it stays sharp.


@dataclass(frozen=True)
class Section:
    """A heading, then text, tables and figures.

    All text is plain, and is escaped when written. A blank line starts a new paragraph.
    Figures are the PNG files that `style.save` returns.
    """

    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    figures: list[Path] = field(default_factory=list)

    @property
    def paragraphs(self) -> list[str]:
        return [paragraph for paragraph in self.text.split("\n\n") if paragraph.strip()]

    def terminal(self) -> str:
        return "\n\n".join([*map(wrapped, self.paragraphs), *(t.terminal() for t in self.tables)])


def write_report(title: str, sections: Sequence[Section], folder: Path) -> None:
    content = {"title": title, "sections": sections}
    write_text(folder / "report.md", fill("report.md", **content, folder=folder))
    html = fill("report.html", **content, width=_width, encoded=_encoded)
    write_text(folder / "report.html", html)


def _width(figure: Path) -> int:
    from PIL import Image

    with Image.open(figure) as image:
        return round(image.width / image.info["dpi"][0] * _SCREEN_DPI)


def _encoded(figure: Path) -> str:
    return base64.b64encode(figure.read_bytes()).decode()
