"""What Bax and Callejas published, as printed."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from wla.study.results import Labels

CITATION = (
    'Eric Bax and Augusto Callejas, "An Error Bound Based on a Worst Likely Assignment", '
    "Journal of Machine Learning Research 9 (2008)"
)
TRIALS = 1000

# By (table, row, column, statistic), as in comparison.csv.
MISPRINTS = {
    ("4", "delta=0.1", "Double", "sd"): "probably a misprint: the rows below it print 0.18",
    ("8", "delta=0.3", "failure", "percent"): "a misprint: the paper's Table 7 adds up to 13.7%",
}

_PAPER = tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))


class Entry(NamedTuple):
    """A mean and deviation of Tables 1 to 4 and 9 to 11: of the error, or of a filter's margin."""

    table: int
    varies: str
    """The label that changes down the table."""
    column: str
    labels: Labels
    printed: str

    @property
    def row(self) -> str:
        return f"{self.varies}={getattr(self.labels, self.varies)}"

    @property
    def is_error(self) -> bool:
        return self.column == "Error"

    @property
    def mean(self) -> float:
        return float(self.printed.split("±")[0])

    @property
    def sd(self) -> float:
        return float(self.printed.split("±")[1])


def _margin_rows(number: int, table: dict[str, Any]) -> list[list[Entry]]:
    def entry(value: float, column: str, printed: str) -> Entry:
        digits = column.replace(",", "")
        filter, partitions = (
            ("sampled", int(digits)) if digits.isdigit() else (column.lower(), None)
        )
        setting = table["setting"] | {table["varies"]: value}
        labels = Labels(**setting, filter=filter, partitions=partitions)
        return Entry(number, table["varies"], column, labels, printed)

    return [
        [entry(value, *pair) for pair in zip(table["columns"], printed, strict=True)]
        for value, *printed in table["rows"]
    ]


def counted(delta: float) -> Labels:
    """The condition whose trials Tables 5 to 8 count."""
    return Labels("cube_xor", 100, 10, delta, "sampled", 1000)


MARGINS = {int(n): _margin_rows(int(n), table) for n, table in _PAPER["margins"].items()}
"""Tables 1 to 4 and 9 to 11, row by row."""

COUNTS: dict[int, tuple[float, Counter[tuple[int, int]]]] = {
    int(number): (
        table["delta"],
        +Counter({(e, b): n for e, row in enumerate(table["rows"]) for b, n in enumerate(row)}),
    )
    for number, table in _PAPER["counts"].items()
}
"""Tables 5 to 7: delta, and the trials by (errors, bound)."""

FREQUENCIES: dict[float, list[float]] = {row[0]: row[1:] for row in _PAPER["frequencies"]["rows"]}
"""Table 8: by delta, the percentage of trials with a margin below 0, of 0, of 0.1 and of 0.2."""

VC_DELTA: float = _PAPER["vc"]["delta"]
VC_ROWS: list[tuple[int, int, str]] = [tuple(row) for row in _PAPER["vc"]["rows"]]
"""Section 8.1.5: the table whose data is meant, its number of inputs, and the VC bound."""
