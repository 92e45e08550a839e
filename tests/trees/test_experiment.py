"""Langford's experiment and its report."""

import io
from collections import Counter

import pandas as pd
import pytest

from wla.data import uci
from wla.errors import InputError
from wla.papers.langford import experiment as trees
from wla.papers.langford import figures as trees_figures
from wla.papers.langford import report as reports
from wla.papers.langford.claims import claims
from wla.papers.langford.results import PUBLISHED, TreeRows

# From an independent implementation of the same learner and bounds.
EXPECTED = pd.read_csv(
    io.StringIO("""
dataset nodes train_errors length simple_hoeffding micro_hoeffding micro shell
adult       5   0   7.78  .579 .502 .396 .474
shroom     38   0 114.66 1     .085 .014 .014
audio       1 152   4.47 1     .890 .845 .884
balance    16 193  27.00 1     .462 .452 .471
car        60 193 113.43  .945 .295 .256 .258
votes       4  19  11.39 1     .169 .108 .121
krkp       47  20 162.18 1     .167 .070 .070
lung        1  19   4.08 1     .909 .826 .901
nursery   327 420 675.39  .930 .194 .123 .119
postop      1  26   2.40 1     .450 .415 .507
shuttle     1   6   2.08 1     .782 .709 .843
soybean    48  58 189.23 1     .747 .722 .730
yellow     13   0  16.34  .647 .763 .688 .737
"""),
    sep=r"\s+",
    index_col=0,
)


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def fetch(id):
        raise InputError(f"could not download UCI data set {id}: no network")

    monkeypatch.setattr(uci, "fetch", fetch)


def stored(results):
    return pd.read_csv(io.StringIO(pd.DataFrame(results.rows).to_csv(index=False)))


def run_only(monkeypatch, *names, **settings):
    monkeypatch.setattr(trees, "DATASETS", names)
    return trees.run(**{"delta": 0.1, "seed": 0, "data_dir": None} | settings)


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    return trees.run(delta=0.1, seed=0, data_dir=tmp_path_factory.mktemp("empty"), splits=2)


def check_training_bounds(rows, name):
    results, expected = TreeRows(rows), EXPECTED.loc[name]
    tree = results.select("micro").loc[name, list(expected.index[:3])]
    assert list(tree) == pytest.approx(list(expected[:3]), abs=0.005)
    for bound, value in expected[3:].items():
        assert results.summary(name, bound).value == pytest.approx(value, abs=0.001)
    assert results.summary(name, "shell").sampled == (name == "krkp")


@pytest.mark.parametrize("name", EXPECTED.index.drop("shuttle"))
def test_training_bounds_of_the_bundled_sets(twelve, name):
    rows = stored(twelve)
    check_training_bounds(rows[rows.dataset == name], name)


def test_shuttle_from_a_folder_or_a_download(shared, monkeypatch):
    from_folder = run_only(monkeypatch, "shuttle", data_dir=shared / "data")
    check_training_bounds(stored(from_folder), "shuttle")
    monkeypatch.setattr(uci, "fetch", {88: shared / "data" / "shuttle.csv"}.get)
    assert run_only(monkeypatch, "shuttle") == from_folder


@pytest.mark.parametrize(
    ("name", "holdout", "micro", "shell"),
    [("votes", (0.090, 0.044, 0.132), 0.105, 0.117), ("lung", (0.907, 0.799, 1), 0.836, 0.890)],
)
def test_medians_over_21_splits(monkeypatch, name, holdout, micro, shell):
    results = TreeRows(stored(run_only(monkeypatch, name)))
    assert results.summary(name, "holdout")[:3] == pytest.approx(holdout, abs=0.001)
    assert results.summary(name, "holdout+micro").value == pytest.approx(micro, abs=0.001)
    assert results.summary(name, "holdout+shell").value == pytest.approx(shell, abs=0.001)


def test_a_seed_fixes_the_splits(monkeypatch):
    first, again, other = (run_only(monkeypatch, "votes", seed=s, splits=3) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no network"), (b"a,b\n1,2\n", "15 rows"), (b"\xff", "readable")]
)
def test_without_shuttle_the_rest_runs(monkeypatch, tmp_path, content, cause):
    if content:
        (tmp_path / "shuttle.csv").write_bytes(content)
    results = run_only(monkeypatch, "shuttle", "adult", data_dir=content and tmp_path, splits=1)
    assert {row["dataset"] for row in results.rows} == set(results.checksums) == {"adult"}
    assert cause in results.missing["shuttle"] and "data_dir=" in results.missing["shuttle"]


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
