"""Single runs and sweeps."""

import re
import shutil
import subprocess
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wla.errors import InputError
from wla.reports import build
from wla.study.results import Spread, read_differences, read_results
from wla.study.store import read_manifest

SOME = [(0, 1), (1, 3), (2, 1)]
AWKWARD = r"=1+1 50%_a $x^$ <b>&|\oops{#~"


def test_summary_equals_numpy_on_the_rows(run):
    errors, bounds = np.random.default_rng(0).integers(0, 5, (2, 200))
    build(run.add(zip(errors, bounds, strict=True), filter="auto", used="centred", exact=0).store())
    (row,) = run.csv("summary.csv")
    assert ",".join(row).startswith(
        "dataset,filter,partitions,t,w,delta,trials,error_mean,error_sd,margin_mean,margin_sd,"
        "failure_rate,"
    )
    for name, counts in {"error": errors, "bound": bounds, "margin": bounds - errors}.items():
        assert float(row[f"{name}_mean"]) == pytest.approx(counts.mean() / 4)
        assert float(row[f"{name}_sd"]) == pytest.approx(counts.std(ddof=1) / 4)
    assert float(row["failure_rate"]) == np.mean(bounds < errors)
    assert (row["trials"], row["exact_rate"], row["used"]) == ("200", "0", "centred")


@given(st.lists(st.integers(-9, 9), min_size=2))
def test_a_spread_equals_numpy(values):
    rates = np.array(values) / 7
    expected = (rates.mean(), rates.std(ddof=1), rates.min(), np.median(rates), rates.max())
    assert Spread.of(Counter(values), per=7) == pytest.approx((len(values), *expected))


def test_a_run_is_shown_beside_each_table_that_has_its_condition(run):
    text = build(run.add([(0, 1)] * 1000).store())
    assert re.search(r"ours +0.000 ± 0.000 +0.250 ± 0.000", text)
    assert re.search(r"Table 1 +0.0 ± 0.0 +0.25 ± 0.18 +agrees", text)
    assert re.search(r"Table 9 +0.27 ± 0.18 +agrees", text)
    assert [row["table"] for row in run.csv("comparison.csv")] == ["1", "9"]


@pytest.mark.parametrize("change", [{"t": 41}, {"classifier": "knn"}, {"options": "budget=5"}])
def test_another_setting_is_not_compared_with_the_paper(run, change):
    assert "paper" not in build(run.add([(0, 1)], **change).store())
    assert not (run.folder / "comparison.csv").exists()


def test_a_sweep_has_one_table_and_one_figure_and_names_its_failures(run):
    for w in (5, 20):
        run.add(SOME, w=w).add(SOME, w=w, filter="double", exact=0)
    text = build(run.store(failed=[{"cell": "filter=pairs w=5", "error": "needs t = w"}]))
    rows = run.csv("tables/sweep.csv")
    assert [(row["w"], row["filter"], row["exact"]) for row in rows] == [
        (w, *method) for w in ("5", "20") for method in (("loo", "100.0%"), ("double", "0.0%"))
    ]
    assert {path.name for path in run.folder.glob("figures/*")} == {"sweep.png", "sweep.pdf"}
    assert "needs t = w" in text and "needs t = w" in run.text("report.html")


def test_seeds_tell_conditions_apart(run):
    build(run.add([(0, 1)], seed=1).add([(0, 3)], seed=2).store())
    rows = run.csv("summary.csv")
    assert [(row["seed"], row["bound_mean"]) for row in rows] == [("1", "0.25"), ("2", "0.75")]


def test_curves_run_over_the_swept_number_and_not_one_that_comes_with_the_data(run, drawn):
    for dataset, t in (("iris", 40), ("pima", 200)):
        for delta, bound in ((0.2, 1), (0.1, 3)):
            run.add([(0, bound)], dataset=dataset, t=t, delta=delta)
    build(run.store())
    panels = drawn[0].axes
    assert [(p.get_title("left"), p.get_xlabel(), p.get_ylabel()) for p in panels] == [
        *(("Iris", "δ", "Mean margin"), ("", "δ", "Failure rate")),
        *(("Pima", "δ", "Mean margin"), ("", "δ", "Failure rate")),
    ]
    assert panels[0].lines[0].get_xydata().tolist() == [[0.1, 0.75], [0.2, 0.25]]


@pytest.mark.parametrize("other", [None, {"dataset": "b"}, {"dataset": AWKWARD, "w": 5}])
def test_text_stays_text(run, other, real_figures):
    run.add(SOME, dataset=AWKWARD)
    if other:
        run.add(SOME, **other)
    name = "sweep" if other else "result"
    assert AWKWARD in build(run.store())  # Matplotlib would have failed on it as mathematics.
    assert run.csv("summary.csv")[0]["dataset"] == "'" + AWKWARD
    assert r"=1+1 50%\_a \$x^\$ \<b\>\&\|" in run.text(f"tables/{name}.md")
    assert r"=1+1 50\%\_a \$x\textasciicircum{}\$" in run.text(f"tables/{name}.tex")
    assert "$x^$ &lt;b&gt;&amp;|" in run.text("report.html")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(run):
    build(run.add(SOME, dataset=AWKWARD).add(SOME, dataset="[b]", delta=0.2).store())
    source = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (run.folder / "main.tex").write_text(source + r"\input{tables/sweep}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    done = subprocess.run(command, cwd=run.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_reports_are_the_same_bytes_in_any_folder(run, tmp_path_factory, real_figures):
    here = run.add(SOME).add(SOME, w=5).store()
    there = shutil.copytree(here, tmp_path_factory.mktemp("other") / "run")
    for folder in (here, there):
        build(folder)
    for path in here.rglob("*.*"):
        assert path.read_bytes() == (there / path.relative_to(here)).read_bytes(), path
    assert b"CreationDate" not in (here / "figures/sweep.pdf").read_bytes()
    assert re.findall(r'(?:src|href)="(.{10})', run.text("report.html")) == ["data:image"]


def test_memory_does_not_grow_with_trials(run):
    peaks = []
    for repeats in (300, 3000):
        run.rows.clear()
        run.conditions.clear()
        run.add(SOME * repeats).add(SOME * repeats, filter="auto")
        run.rows.sort(key=lambda row: row["trial"])
        manifest = read_manifest(run.store())
        tracemalloc.start()
        results = read_results(run.folder, manifest)
        (difference,) = read_differences(run.folder, [tuple(results)]).values()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert [difference.n, *(o.trials for o in results.values())] == [3 * repeats] * 3
    assert peaks[1] < 2 * peaks[0]


def test_reports_without_their_rows_are_kept(run):
    (run.add(SOME).store() / "trials.csv").unlink()
    (run.folder / "summary.csv").write_text("kept")
    with pytest.raises(InputError, match=r"no trials\.csv"):
        build(run.folder)
    assert run.text("summary.csv") == "kept"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-12], "cut short"),
        (lambda text: "".join(text.splitlines(keepends=True)[:-1]), "2 of its 3 rows"),
        (lambda text: "", "no column"),
        (lambda text: text.replace(",1,3,", ",1,x,"), "'x'"),
        (lambda text: text.replace(",1,3,", ",1,9,"), "9 errors in 4 rows"),
    ],
)
def test_damaged_rows_get_one_line(run, damage, cause):
    path = run.add(SOME).store() / "trials.csv"
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"damaged .*{cause}"):
        build(run.folder)
