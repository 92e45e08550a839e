"""A certificate as HTML: a page of its own, or a piece of a notebook."""

import base64
import io
from typing import Any

import matplotlib

from wla.certificate import record, terminal, wording
from wla.certificate.findings import Batch, Findings
from wla.render.style import COLOURS, INK, PAGE, new_figure, styled
from wla.render.templates import fill


def page(found: Findings) -> str:
    return fill("certificate.html", **_content(found), whole=True)


def fragment(found: Findings) -> str:
    """The first predictions only, and no figure, whose other deltas would take time."""
    return fill("certificate_body.html", **_content(found), whole=False)


def _content(found: Findings) -> dict[str, Any]:
    return {
        "found": found,
        "wording": wording,
        "record": record,
        "terminal": terminal,
        "figure": _figure,
    }


@styled()
def _figure(batch: Batch) -> str:
    """The bounds against delta, as the base 64 of an SVG image."""
    curve, chosen = batch.curve, batch.curve.index(batch.claims)
    deltas = [claims.delta for claims in curve]
    series = {"Wrong": [claims.bound.errors for claims in curve]}
    if ones := [claims.one_class for claims in curve if claims.one_class]:
        series["Missed"] = [one.missed for one in ones]
        series["False alarms"] = [one.false_alarms for one in ones]

    figure, panels = new_figure(1, len(series), size=(PAGE, 2.3), sharey=True, squeeze=False)
    for axes, (name, counts), colour in zip(panels.flat, series.items(), COLOURS, strict=False):
        style = {"color": colour, "marker": "o", "clip_on": False}
        axes.axvline(deltas[chosen], color=INK, linewidth=0.8)
        axes.plot(deltas, counts, ":", markerfacecolor="white", markersize=4.5, **style)
        axes.plot(deltas[chosen], counts[chosen], markersize=7.5, **style)
        axes.set_xscale("log")
        # A tick too near the chosen delta's would run into it.
        ticks = [d for d in deltas if d == deltas[chosen] or not 0.55 < d / deltas[chosen] < 1.8]
        axes.set_xticks(ticks, [f"{delta:.3g}" for delta in ticks])
        axes.minorticks_off()
        axes.set_ylim(0, 1.1 * max(1, *series["Wrong"]))
        axes.yaxis.get_major_locator().set_params(integer=True, nbins=5)
        axes.set_title(f"{name}: at most {counts[chosen]:,}")
        axes.grid(axis="y")
    panels[0, 0].set_ylabel(f"Bound, out of {batch.claims.covered:,} rows")
    figure.supxlabel(f"Delta. Only delta = {deltas[chosen]:.6g}, chosen beforehand, is certified")

    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "wla"}):  # The same page every time.
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(image.getvalue()).decode()
