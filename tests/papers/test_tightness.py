import numpy as np
import pytest
from scipy.stats import sem

from wla.reports import build


def add(run, bounds, filter, errors=0, **settings):
    run.add([(errors, bound) for bound in bounds], filter=filter, w=10, **settings)


def test_rivals_are_chosen_by_mean_and_losses_are_paired(run):
    rng = np.random.default_rng(0)
    default = rng.integers(2, 7, 200)
    best = default - rng.integers(0, 2, 200)
    add(run, default, "auto", ties="shared", used="centred")
    add(run, [8] * 200, "loo")
    add(run, [7] * 200, "double")
    add(run, [0] * 100, "complete")  # Another experiment's, on fewer trials.
    add(run, [9] * 200, "holdout", options="share=0.2", ties="none")
    add(run, [6] * 200, "holdout", options="share=0.2", ties="shared")
    add(run, best, "holdout", options="share=0.5", ties="shared")
    add(run, [0] * 50 + [1] * 150, "cv", errors=1, ties="none")
    add(run, [1] * 200, "limit", ties="shared")
    text = " ".join(build(run.store("tightness")).split())

    assert run.csv("tables/tightness.csv") == [
        {
            "data, t/w": "Iris 40/10",
            "error": "0.000",
            "default": f"{default.mean() / 10:.3f} (0.0%)",
            "paper's best": "0.700 (0.0%)",
            "loo": "0.800 (0.0%)",
            "holdout 20%": "0.900 (0.0%)",
            "best holdout": f"{best.mean() / 10:.3f} (0.0%)",
            "cross-validation": "0.075 (25.0%)",
            "limit": "0.100 (0.0%)",
        }
    ]
    assert f"**{best.mean() / 10:.3f} (0.0%)**" in run.text("tables/tightness.md")
    details = {row["role"]: row for row in run.csv("tightness.csv")}
    chosen = [details[role]["method"] for role in ("default", "paper's best", "best holdout")]
    assert chosen == ["centred", "double", "holdout (share=0.5)"]
    gaps = (default - best) / 10
    assert float(details["best holdout"]["paired_se"]) == pytest.approx(sem(gaps))
    assert f": Iris 40/10, to best holdout by {gaps.mean():.3f} ± {sem(gaps):.3f}." in text
    assert "fails in up to 25.0% of trials" in text


def test_a_default_that_wins_by_failing_is_exposed(run):
    add(run, [0, 2] * 50, "auto", errors=1)
    add(run, [5] * 100, "loo", errors=1)
    text = " ".join(build(run.store("tightness")).split())
    assert "No valid rival has a lower mean bound" in text
    assert (
        "50.0% of a setting's trials, above delta by more than two standard errors in Iris" in text
    )
    assert run.csv("tables/tightness.csv")[0]["limit"] == ""
