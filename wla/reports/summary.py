"""summary.csv: one row a cell, in rates."""

from pathlib import Path

from wla.render.table import write_csv
from wla.study.results import Results

_COLUMNS = (
    *("dataset", "filter", "partitions", "t", "w", "delta", "trials"),
    *("error_mean", "error_sd", "margin_mean", "margin_sd", "failure_rate"),
    *("classifier", "options", "ties", "used", "bound_mean", "bound_sd", "exact_rate"),
)


def write_summary(results: Results, folder: Path) -> None:
    columns = [*_COLUMNS, *["seed"] * any(cell.seed for cell in results)]
    rows = []
    for cell, tally in results.items():
        row: dict[str, object] = {
            **cell.texts(),
            "trials": tally.trials,
            "failure_rate": tally.failure_rate,
            "used": " ".join(sorted(tally.used)),
            "exact_rate": tally.exact_rate,
        }
        for name in ("error", "margin", "bound"):
            row[f"{name}_mean"], row[f"{name}_sd"] = getattr(tally, name)
        rows.append([row[column] for column in columns])
    write_csv(folder / "summary.csv", columns, rows)
