"""report.html, which holds its own figures and style, and report.md, which links to them."""

import base64
import html
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from wla.files import write_text
from wla.render.section import Section
from wla.render.table import wrapped
from wla.text import for_markdown

_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 84rem; margin: 2.5rem auto; padding: 0 1.5rem }
h1 { font-size: 1.9rem; line-height: 1.2 }
h2 { font-size: 1.25rem; margin: 3rem 0 .5rem; padding-top: 1rem; border-top: 1px solid #ddd }
p { max-width: 50rem }
nav { columns: 22rem; font-size: .9rem }
nav a { display: block; color: #0072b2; text-decoration: none }
.tables { display: flex; flex-wrap: wrap; gap: 1.2rem 2.5rem; align-items: start; margin: 1rem 0 }
.tables div { overflow-x: auto; max-width: 100% }
table { border-collapse: collapse; font-size: .8rem; font-variant-numeric: tabular-nums;
        border-bottom: 1.5px solid #444 }
caption { text-align: left; color: #555; padding-bottom: .3rem }
th, td { padding: .2rem .45rem; text-align: right; white-space: nowrap; vertical-align: top }
th { border-top: 1.5px solid #444; border-bottom: 1px solid #999; font-weight: 600 }
.text { text-align: left; white-space: normal }
tbody tr:nth-child(even) { background: #f5f6f7 }
img { max-width: 100%; margin: 1rem 0 }
"""


def write_report(title: str, sections: Sequence[Section], folder: Path) -> None:
    write_text(folder / "report.html", _html(title, sections))
    write_text(folder / "report.md", _markdown(title, sections, folder))


def for_terminal(section: Section) -> str:
    return "\n\n".join([wrapped(section.text), *(table.terminal() for table in section.tables)])


def _html(title: str, sections: Sequence[Section]) -> str:
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.escape(title)}</title><style>{_STYLE}</style></head>",
        f"<body><h1>{html.escape(title)}</h1>",
    ]
    if len(sections) > 3:
        links = (f'<a href="#s{i}">{html.escape(s.title)}</a>' for i, s in enumerate(sections))
        parts.append(f"<nav>{''.join(links)}</nav>")
    for i, section in enumerate(sections):
        parts.append(f'<h2 id="s{i}">{html.escape(section.title)}</h2>')
        parts += [f"<p>{html.escape(paragraph)}</p>" for paragraph in _paragraphs(section)]
        if tables := "".join(f"<div>{table.html()}</div>" for table in section.tables):
            parts.append(f'<div class="tables">{tables}</div>')
        parts += map(_image, section.figures)
    return "\n".join([*parts, "</body></html>\n"])


def _image(figure: Path) -> str:
    with Image.open(figure) as image:
        width = image.width * 2 // 3  # Smaller than its pixels, so that it stays sharp.
    pixels = base64.b64encode(figure.read_bytes()).decode()
    return f'<img alt="{_describe(figure)}" width="{width}" src="data:image/png;base64,{pixels}">'


def _markdown(title: str, sections: Sequence[Section], folder: Path) -> str:
    parts = [f"# {for_markdown(title)}"]
    for section in sections:
        parts.append(f"## {for_markdown(section.title)}")
        parts += map(for_markdown, _paragraphs(section))
        parts += [table.markdown().rstrip() for table in section.tables]
        parts += [f"![{_describe(f)}]({f.relative_to(folder).as_posix()})" for f in section.figures]
    return "\n\n".join(parts) + "\n"


def _paragraphs(section: Section) -> list[str]:
    return [paragraph for paragraph in section.text.split("\n\n") if paragraph.strip()]


def _describe(figure: Path) -> str:
    return f"Figure: {figure.stem.replace('_', ' ')}"
