"""The table and figure of `wla plan`: the typical bound against the number of labelled rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wla.render.style import COLOURS, new_figure, save
from wla.render.table import Table
from wla.text import for_figure

CAVEAT = "an estimate, not a guarantee"


@dataclass(frozen=True)
class Curve:
    label: str
    w: int
    delta: float
    sizes: list[int]
    bounds: np.ndarray  # Counts, for each trial and size.
    errors: np.ndarray

    def quantile(self, share: float) -> np.ndarray:
        """Rounded up, so that it is a bound that some trial gave."""
        return np.quantile(self.bounds, share, axis=0, method="higher")

    def table(self) -> Table:
        caption = (
            f"Bound on the errors in w={self.w} predictions of {self.label} at delta={self.delta}, "
            f"by the number t of labelled rows: {CAVEAT}."
        )
        counts = [np.array(self.sizes), self.quantile(0.5), self.quantile(0.1), self.quantile(0.9)]
        means = [self.bounds.mean(axis=0), self.errors.mean(axis=0)]
        columns = [[str(n) for n in c] for c in counts] + [[f"{x:.2f}" for x in m] for m in means]
        header = ["t", "median_bound", "low", "high", "mean_bound", "mean_errors"]
        return Table(caption, header, list(zip(*columns, strict=True)))

    def draw(self, folder: Path) -> Path:
        figure, axes = new_figure(size=(6.5, 4.0))
        low, high = self.quantile(0.1), self.quantile(0.9)
        band = {"color": COLOURS[0], "alpha": 0.15, "linewidth": 0}
        axes.plot(self.sizes, self.bounds.mean(axis=0), "o-", color=COLOURS[0], label="Mean bound")
        axes.fill_between(self.sizes, low, high, **band, label="Middle 80% of bounds")
        axes.plot(
            self.sizes, self.errors.mean(axis=0), "s--", color=COLOURS[1], label="Mean errors"
        )
        axes.set_xscale("log")
        axes.set_xticks(self.sizes, map(str, self.sizes))
        axes.minorticks_off()
        axes.set_ylim(-0.02 * self.w, 1.02 * self.w)
        axes.yaxis.get_major_locator().set_params(integer=True)
        axes.set_xlabel("Labelled rows, t")
        axes.set_ylabel(f"Wrong predictions out of w = {self.w}")
        axes.set_title(
            f"Bound for {for_figure(self.label)} at δ = {self.delta}\n{CAVEAT.capitalize()}"
        )
        axes.grid(axis="y")
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        return save(figure, folder, "plan")
