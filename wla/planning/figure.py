"""The figure of a plan: the bound against the number of labels."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from wla.planning import wording
from wla.planning.plan import Plan
from wla.planning.question import Basis, Outcomes
from wla.render.style import COLOURS, FAINT, GUIDE, INK, PAGE, add_legend, new_figure, save, styled
from wla.text import for_figure


@styled()
def draw(plan: Plan, label: str, folder: Path) -> Path:
    figure, axes = new_figure(size=(PAGE, 4.2))
    axes.set_xscale("log")
    steps = plan.steps
    real = sum(step.basis == Basis.REHEARSED for step in steps)
    sizes = [step.t for step in steps]

    def rates(count: Callable[[Outcomes], Any]) -> list[float]:
        return [count(step) / step.w for step in steps]

    def curve(name: str, count: Callable[[Outcomes], Any], colour: str, marker: str) -> Line2D:
        """Solid with filled markers where rehearsed, and dashed with hollow ones beyond."""
        look: dict[str, Any] = {"color": colour, "marker": marker}
        values, joint = rates(count), max(real - 1, 0)
        axes.plot(sizes[joint:], values[joint:], "--", markerfacecolor="white", **look)
        axes.plot(sizes[:real], values[:real], **look)
        return Line2D([], [], label=name, **look)

    low, high = rates(lambda step: step.quantile(0.1)), rates(lambda step: step.quantile(0.9))
    band = {"color": COLOURS[0], "alpha": 0.15, "linewidth": 0}
    keys = [
        curve("Mean bound", lambda step: step.bounds.mean(), COLOURS[0], "o"),
        axes.fill_between(sizes, low, high, **band, label="Middle 80% of bounds"),
        curve("Mean errors", lambda step: step.errors.mean(), COLOURS[1], "s"),
    ]
    if not plan.is_audit:
        name = f"{wording.HOLDOUT} (a weaker model)"
        keys.append(curve(name, lambda step: np.asarray(step.holdout).mean(), COLOURS[2], "^"))
    if real < len(steps):
        left, right = axes.get_xlim()
        start = (sizes[real - 1] * sizes[real]) ** 0.5 if real else left
        axes.axvspan(start, right, color=FAINT, alpha=0.45, linewidth=0, zorder=0)
        axes.set_xlim(left, right)
        _write(axes, "Extrapolated", (right, 1), (-5, -9), ha="right", va="top", style="italic")
    if plan.question.target is not None:
        name = f"Target, {wording.target(plan)}"
        keys.append(axes.axhline(plan.question.target, color=INK, linestyle=":", label=name))
    if not plan.is_audit and sizes[0] <= plan.today <= sizes[-1]:
        axes.axvline(plan.today, color=GUIDE, linewidth=0.8, zorder=0)
        _write(axes, f"Today: {plan.today:,}", (plan.today, 1), (4, -23), va="top")

    _label_axes(axes, plan, label)
    add_legend(figure, keys)
    return save(figure, folder, "plan")


def _write(axes: Any, text: str, at: tuple, offset: tuple, **look: Any) -> None:
    """`at` is a size, and a share of the height."""
    axes.annotate(text, at, offset, ("data", "axes fraction"), "offset points", **look)


def _label_axes(axes: Any, plan: Plan, label: str) -> None:
    question, sizes = plan.question, [step.t for step in plan.steps]
    if sizes[-1] < 10 * sizes[0]:
        axes.set_xticks(sizes)
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
    axes.set_ylim(0, min(1.12 * axes.get_ylim()[1], 1.02))
    axes.grid(axis="y")
    axes.set_xlabel("Rows newly checked, t" if plan.is_audit else "Labelled rows, t")
    if plan.is_audit:
        axes.set_ylabel("Wrong, of the predictions left unchecked")
    else:
        left = f" left by a review of {question.review:,}" if question.review else ""
        axes.set_ylabel(f"Wrong, of the {question.bounded:,} predictions{left}")
    axes.set_title(f"Bound for {for_figure(label)} at δ = {question.delta}: {wording.CAVEAT}")
