"""How cells are named to a reader."""

from collections.abc import Collection, Iterable, Sequence

from wla.study.results import Cell, Tally

_LEAST_TELLING_FIRST = (
    *("seed", "ties", "options", "partitions", "t", "w", "delta"),
    *("classifier", "filter", "dataset"),
)


def varying(cells: Iterable[Cell]) -> list[str]:
    """The settings in which `cells` differ."""
    columns = zip(Cell._fields, zip(*cells, strict=True), strict=True)
    return [key for key, values in columns if len(set(values)) > 1]


def distinguishing(cells: Collection[Cell]) -> list[str]:
    """Just enough settings to tell `cells` apart: not a size that comes with its data set, say."""
    keys = varying(cells)
    for key in _LEAST_TELLING_FIRST:
        rest = [other for other in keys if other != key]
        if len({describe(cell, rest) for cell in cells}) == len(cells):
            keys = rest
    return keys


def describe(cell: Cell, keys: Sequence[str] = Cell._fields) -> str:
    """Such as "iris, t=40, w=4". Settings that do not apply are left out."""
    settings = cell.texts()
    return ", ".join(
        settings[key] if key in ("dataset", "options") else f"{key}={settings[key]}"
        for key in keys
        if settings[key]
    )


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def trial_count(counts: Iterable[int]) -> str:
    """Such as "1000 trials" or "300 to 1500 trials"."""
    least, *more = sorted(set(counts))
    return f"{least} to {more[-1]} trials" if more else f"{least} trial{'s' * (least != 1)}"


def conditions(runs: Sequence[tuple[Cell, Tally]]) -> str:
    """The ties and trials behind a table, as they were run."""
    if not runs:
        return "not run"
    ties = " and ".join(sorted({cell.ties for cell, _ in runs}))
    seeds = "".join(f"seed={seed}, " for seed in sorted({cell.seed for cell, _ in runs}) if seed)
    return f"ties={ties}, {seeds}{trial_count(tally.trials for _, tally in runs)}"
