"""A table of text, and its form in CSV, Markdown, LaTeX, HTML and the terminal."""

import csv
import html
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wla.files import write_text
from wla.text import for_csv, for_latex, for_markdown

_NUMERIC = re.compile(r"[-+]?[\d.]|$")
_MATHEMATICS = str.maketrans({"±": r"$\pm$", "δ": r"$\delta$"})


class Best(str):
    """An entry shown in bold."""


@dataclass(frozen=True)
class Table:
    """All text is plain: each format escapes it."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def save(self, folder: Path, name: str) -> None:
        """Write `tables/NAME.md`, `.csv` and `.tex` under `folder`."""
        write_text(folder / "tables" / f"{name}.md", self.markdown())
        write_text(folder / "tables" / f"{name}.tex", self.latex())
        write_csv(folder / "tables" / f"{name}.csv", self._spelt_header(), self.rows)

    def markdown(self) -> str:
        def line(entries: Iterable[str]) -> str:
            return f"| {' | '.join(entries)} |\n"

        def entry(text: str) -> str:
            return f"**{for_markdown(text)}**" if isinstance(text, Best) else for_markdown(text)

        return (
            (f"{for_markdown(self.caption)}\n\n" if self.caption else "")
            + line(map(entry, self.header))
            + line("--:" if right else ":--" for right in self._right_aligned())
            + "".join(line(map(entry, row)) for row in self.rows)
        )

    def latex(self) -> str:
        """A float for a document that loads booktabs and graphicx."""

        def entry(text: str) -> str:
            escaped = for_latex(text).translate(_MATHEMATICS)
            return rf"\textbf{{{escaped}}}" if isinstance(text, Best) else escaped

        def line(row: Sequence[str]) -> str:
            return " & ".join(map(entry, row)) + r" \\"

        columns = "".join("r" if right else "l" for right in self._right_aligned())
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}. Shrinks only if it is wider than the text.",
            r"\begin{table}[htbp]",
            r"\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(self.header),
            r"\midrule",
            *map(line, self.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{entry(self.caption)}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def html(self) -> str:
        classes = ["" if right else ' class="text"' for right in self._right_aligned()]

        def entry(text: str) -> str:
            return f"<b>{html.escape(text)}</b>" if isinstance(text, Best) else html.escape(text)

        def line(tag: str, row: Sequence[str]) -> str:
            pairs = zip(classes, map(entry, row), strict=True)
            return f"<tr>{''.join(f'<{tag}{kind}>{text}</{tag}>' for kind, text in pairs)}</tr>\n"

        caption = f"<caption>{entry(self.caption)}</caption>" if self.caption else ""
        body = "".join(line("td", row) for row in self.rows)
        return f"<table>{caption}<thead>{line('th', self.header)}</thead>{body}</table>"

    def terminal(self) -> str:
        rows = [self._spelt_header(), *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.rjust if right else str.ljust for right in self._right_aligned()]
        lines = [
            "  ".join(pad(text, n) for pad, text, n in zip(pads, row, widths, strict=True)).rstrip()
            for row in rows
        ]
        return "\n".join([wrapped(self.caption), "", *lines]).strip("\n")

    def _spelt_header(self) -> list[str]:
        """With the name of the setting, which scripts look for, in place of its symbol."""
        return ["delta" if name == "δ" else name for name in self.header]

    def _right_aligned(self) -> list[bool]:
        return [all(_NUMERIC.match(row[i]) for row in self.rows) for i in range(len(self.header))]


def wrapped(text: str) -> str:
    """Paragraphs broken into lines for a terminal."""
    return "\n\n".join(
        textwrap.fill(part, 100, break_on_hyphens=False) for part in text.split("\n\n")
    )


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None becomes a blank, and text never a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(map(_field, row))
    write_text(path, text.getvalue())


def _field(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    return for_csv(value) if isinstance(value, str) else value
