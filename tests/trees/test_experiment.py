"""Langford's experiment and its report."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pandas as pd
import pytest

from wla.data import uci
from wla.errors import InputError
from wla.papers.langford import experiment as trees
from wla.papers.langford import figures as trees_figures
from wla.papers.langford import report as reports
from wla.papers.langford.claims import claims
from wla.papers.langford.results import PUBLISHED, TreeRows
from wla.study import runner
from wla.study.design import Study


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def fetch(id):
        raise InputError(f"could not download UCI data set {id}: no network")

    monkeypatch.setattr(uci, "fetch", fetch)


def stored(results):
    return results.rows


def run(data_dir=None, delta=0.1, splits=21):
    with TemporaryDirectory() as folder:
        study = Study({}, {}, trees=trees.Trees(delta, 0, splits, data_dir))
        missing = runner.run(study, Path(folder), workers=1)["missing"]
        return SimpleNamespace(rows=pd.read_csv(Path(folder, "tree_trials.csv")), missing=missing)


def run_only(monkeypatch, *names, **settings):
    monkeypatch.setattr(trees, "DATASETS", names)
    return run(**settings)


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    return run(tmp_path_factory.mktemp("empty"), splits=2)


def test_the_report(twelve, tmp_path):
    sections, comparison = reports.report(stored(twelve), twelve.missing, tmp_path)
    assert "shuttle is missing" in sections[0].text
    figures = [path for section in sections for path in section.figures]
    assert len(set(figures)) == 8
    assert all(path.exists() and path.with_suffix(".pdf").exists() for path in figures)

    summary = pd.read_csv(tmp_path / "trees.csv")
    assert list(summary) == ["dataset", "bound", "value", "low", "high"]
    assert len(summary) == 12 * 8
    assert summary.value.between(summary.low, summary.high).all()

    verdicts = pd.DataFrame(comparison).set_index(["row", "column"]).verdict
    assert len(verdicts) == PUBLISHED.size == 91
    assert set(verdicts["shuttle"]) == {"not run"}
    assert verdicts["adult", "simple"] == verdicts["shroom", "holdout"] == "agrees"
    assert verdicts["soybean", "micro"] == "differs"
    assert verdicts["lung", "shell"] == verdicts["soybean", "holdout"] == "not judged"


def test_another_delta_is_not_judged_against_the_paper(monkeypatch):
    results = TreeRows(stored(run_only(monkeypatch, "adult", delta=0.05, splits=1)))
    assert results.compare("adult", "shell").verdict == "not judged"
    assert results.published("adult", "shell") is None


def test_verdicts_follow_the_results(twelve):
    def verdict(rows):
        return {c.claim: c.verdict for c in claims(TreeRows(rows))}["Above 1000 rows, Holdout wins"]

    rows = stored(twelve)
    assert verdict(rows) == "holds"
    assert (
        verdict(rows.assign(value=rows.value.mask(rows.bound == "holdout", 1))) == "does not hold"
    )


def test_only_binary_trees_reproduce_balance(monkeypatch):
    results = TreeRows(stored(run_only(monkeypatch, "balance")))
    agreeing = {
        (variant.name, bound)
        for variant in trees.VARIANTS
        if "balance" in variant.datasets
        for bound in ("micro_hoeffding", "shell", "holdout")
        if results.compare("balance", bound, variant.name).verdict == "agrees"
    }
    assert Counter(name for name, _ in agreeing) == {
        "two-way splits": 3,
        "splits at a threshold": 3,
    }


@pytest.mark.parametrize(
    ("region", "cells", "chance"),
    [
        ("both", 176, 0.075267),
        ("either", 835, 0.052536),
        ("product", 779, 0.069805),
        ("pooled", 300, 0.075531),
    ],
)
def test_the_rejection_regions(region, cells, chance):
    rejected, chances = trees_figures.rejection_region(region, 0.1)
    assert (rejected.sum(), chances[rejected].sum()) == pytest.approx((cells, chance), abs=1e-6)


def test_the_published_figures_equal_the_reference(shared):
    reference = pd.read_csv(shared / "published" / "tree_bounds.csv").replace("none", "examples")
    assert len(reference) == PUBLISHED.size
    for row in reference.itertuples():
        assert PUBLISHED.loc[row.dataset, row.bound] == row.published
