"""Single runs and sweeps."""

import gzip
import re
import shutil
import subprocess

import numpy as np
import pytest

from wla.errors import InputError
from wla.reports import build
from wla.study.design import describe

pytestmark = pytest.mark.slow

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


def test_each_swept_option_is_a_column_of_the_summary(run):
    keys = ["filter.partitions", "dataset.noise"]
    run.add(SOME, dataset="ring(noise=0.5)", cell={"swept": {"dataset.noise": 0.5}})
    swept = {"dataset.noise": 0, "filter.partitions": 100}
    run.add(SOME, dataset="ring", filter="sampled", partitions=100, cell={"swept": swept})
    build(run.store(swept_options=keys))
    rows = run.csv("summary.csv")
    assert list(rows[0])[-3:] == ["exact_rate", *keys]
    assert [[row[key] for key in keys] for row in rows] == [["", "0.5"], ["100", "0"]]


@pytest.mark.parametrize("name", ["007", "NA", "True", "1e3"])
def test_a_name_is_never_read_as_a_value(run, name):
    build(run.add(SOME, dataset=name).store())
    assert run.csv("summary.csv")[0]["dataset"] == name


@pytest.mark.parametrize("experiment", ["table5", "vc", "tightness"])
@pytest.mark.parametrize("sizes", [[7], [7, 8]])
def test_a_sweep_beside_an_experiment_is_reported(run, experiment, sizes):
    xor = {"dataset": "cube_xor", "t": 100, "w": 10, "filter": "sampled", "partitions": 1000}
    own = {"table5": xor, "vc": xor | {"delta": 0.3}, "tightness": {"filter": "auto"}}
    run.add(SOME, **own[experiment])
    for w in sizes:
        run.add([(0, w)], filter="pairs", w=w)
    text = build(run.store(experiment))
    assert [row["bound"] for row in run.csv("tables/sweep.csv")] == ["1.000 ± 0.000"] * len(sizes)
    others = run.text("report.md").partition("## Other conditions")[2]
    assert "filter=pairs" in text and "filter=pairs" in others and "figures/sweep.png" in others


def test_an_experiment_whose_conditions_are_all_missing(run):
    text = build(
        run.add(SOME, filter="pairs", t=4).store("tightness", "table5", "table8", "table9")
    )
    assert "24 margins cannot be judged (24 not run)" in text and "filter=pairs" in text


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


def test_a_folder_in_which_every_condition_failed(run):
    failure = {"cell": describe(run.add(SOME).conditions[0]), "error": "no luck"}
    assert "no luck" in build(run.store("table1", "tightness", "vc", failed=[failure]))
    assert run.csv("summary.csv") == []


def test_a_run_that_becomes_a_sweep_keeps_no_outdated_files(run):
    build(run.add(SOME).store())
    build(run.add(SOME, w=5).store())
    assert {path.stem for path in run.folder.glob("*/*")} == {"sweep"}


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


def test_gzipped_rows_give_the_same_report_unless_they_are_cut(run):
    text, plain = build(run.add(SOME).store()), run.folder / "trials.csv"
    packed = gzip.compress(plain.read_bytes())
    plain.unlink()
    (run.folder / "trials.csv.gz").write_bytes(packed)
    assert build(run.folder) == text
    (run.folder / "trials.csv.gz").write_bytes(packed[:-20])
    with pytest.raises(InputError, match=r"trials\.csv\.gz is damaged"):
        build(run.folder)


def test_reports_without_their_rows_are_kept(run):
    (run.add(SOME).store() / "trials.csv").unlink()
    (run.folder / "summary.csv").write_text("kept")
    with pytest.raises(InputError, match=r"no trials\.csv"):
        build(run.folder)
    assert run.text("summary.csv") == "kept"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-5], "cut short"),
        (lambda text: "".join(text.splitlines(keepends=True)[:-1]), "2 of its 3 rows"),
        (lambda text: text[:-12], ""),
        (lambda text: text.replace("exact", "sure"), "exact"),
        (lambda text: "", "No columns"),
        (lambda text: text.replace(",1,3,", ",1,x,"), "'x'"),
        (lambda text: text.replace(",1,3,", ",1,9,"), "9 errors in 4 rows"),
    ],
)
def test_damaged_rows_get_one_line(run, damage, cause):
    path = run.add(SOME).store() / "trials.csv"
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"damaged .*{cause}"):
        build(run.folder)
