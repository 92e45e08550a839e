"""What Bax and Callejas published, as frames with a row for each entry of a table.

An entry has its place in comparison.csv, the `label` of its row and the `heading` of its column,
the condition that it is about, its text as `printed`, and its value as `published`.
"""

import tomllib
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

CITATION = (
    'Eric Bax and Augusto Callejas, "An Error Bound Based on a Worst Likely Assignment", '
    "Journal of Machine Learning Research 9 (2008)"
)
TRIALS = 1000
CONDITION = ["dataset", "t", "w", "delta", "filter", "partitions"]
SAMPLED = {"filter": "sampled", "partitions": "1000"}
MISPRINTS = {
    ("4", "delta=0.1", "Double", "sd"): "probably a misprint: the rows below it print 0.18",
    ("8", "delta=0.3", "failure", "percent"): "a misprint: the paper's Table 7 adds up to 13.7%",
}

_PAPER = tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))
_COUNTED = {"dataset": "cube_xor", "t": 100, "w": 10, **SAMPLED}
_HEADINGS = {"failure": "< 0.0 (failure)", "0.0": "0.0 (exact)", "0.1": "+0.1", "0.2": "+0.2"}


def _margins(number: str, table: dict[str, Any]) -> pd.DataFrame:
    entries = []
    for value, *texts in table["rows"]:
        row = {"row": f"{table['varies']}={value}", "label": str(value), table["varies"]: value}
        row["printed_error"] = texts[0] if table["columns"][0] == "Error" else ""
        for column, printed in zip(table["columns"], texts, strict=True):
            splits = column.replace(",", "") if column[0].isdigit() else ""
            method = {"filter": "sampled" if splits else column.lower(), "partitions": splits}
            mean, sd = map(float, printed.split("±"))
            figures = {"printed": printed, "published": mean, "sd": sd}
            entries.append(row | {"column": column, "heading": column} | method | figures)
    return pd.DataFrame(entries).assign(table=number, varies=table["varies"], **table["setting"])


def _counts(number: str, table: dict[str, Any]) -> pd.DataFrame:
    entries, counts = [], pd.DataFrame(table["rows"]).stack()
    for errors, bound in product(range(11), repeat=2):
        label, heading, count = str(errors / 10), str(bound / 10), counts.get((errors, bound), 0)
        entries.append(
            {"row": f"error={label}", "column": f"bound={heading}", "label": label}
            | {"heading": heading, "errors": errors, "bound": bound}
            | {"printed": str(count or ""), "published": count}
        )
    return pd.DataFrame(entries).assign(table=number, delta=table["delta"], **_COUNTED)


MARGINS = pd.concat([_margins(*item) for item in _PAPER["margins"].items()], ignore_index=True)
"""Tables 1 to 4 and 9 to 11: a mean margin and its `sd`. The filter "error" is the error."""

COUNTS = pd.concat([_counts(*item) for item in _PAPER["counts"].items()], ignore_index=True)
"""Tables 5 to 7: the trials with so many `errors` and that `bound`."""

FREQUENCIES = pd.DataFrame(
    {"row": f"delta={delta}", "column": column, "label": str(delta), "heading": _HEADINGS[column]}
    | {"delta": delta, "margin": margin, "printed": f"{percent:.1f}%", "published": percent}
    for delta, *percents in _PAPER["frequencies"]["rows"]
    for margin, (column, percent) in enumerate(zip(_HEADINGS, percents, strict=True), -1)
).assign(table="8", **_COUNTED)
"""Table 8: the percentage of trials with that `margin`, where -1 stands for any failure."""

VC_DELTA: float = _PAPER["vc"]["delta"]
VC = pd.DataFrame(_PAPER["vc"]["rows"], columns=["table", "inputs", "printed"]).astype(
    {"table": str}
)
"""Section 8.1.5: the table whose data is meant, its number of inputs, and the VC bound."""
