"""The published figures, and the verdicts against them."""

import csv

import pytest

from wla.papers.bax_callejas.matching import published_for
from wla.papers.bax_callejas.published import CONDITION, COUNTS, FREQUENCIES, MARGINS
from wla.reports import build
from wla.study.results import read_results
from wla.study.store import read_manifest

XOR = {"dataset": "cube_xor", "t": 100, "w": 10, "filter": "sampled", "partitions": 1000}


def add_margin(run, entry, margin, trials=1000):
    """Trials of an entry's condition, with no errors and as nearly that mean margin as can be."""
    whole, more = divmod(round(margin * entry.w * trials), trials)
    run.add([(0, whole + 1)] * more + [(0, whole)] * (trials - more), **entry[CONDITION])


def published_trials(table):
    entries = COUNTS[COUNTS.table == table].itertuples()
    return [(entry.errors, entry.bound) for entry in entries for _ in range(entry.published)]


def test_published_figures_equal_the_reference(shared):
    def rows(name):
        lines = (shared / "published" / f"{name}.csv").read_text().splitlines()
        return [tuple(row) for row in csv.reader(lines[1:])]

    assert rows("margins") == [
        (e.table, *map(str, e[CONDITION]), *e.printed.split(" ± ")) for _, e in MARGINS.iterrows()
    ]
    counts = COUNTS.loc[COUNTS.published > 0, ["table", "delta", "label", "heading", "printed"]]
    assert rows("joint_counts") == list(counts.astype(str).itertuples(index=False))
    assert [float(row[-1]) for row in rows("margin_frequencies")] == list(FREQUENCIES.published)


@pytest.mark.parametrize(
    ("place", "tolerance"),
    [
        (("1", "delta=0.1", "Double"), 0.047933),
        (("2", "delta=0.1", "1000"), 0.028255),
        (("4", "delta=0.1", "Double"), 0.036466),  # A cube, and the misprint as printed.
    ],
)
def test_a_mean_agrees_only_within_its_tolerance(run, place, tolerance):
    entry = MARGINS.set_index(["table", "row", "column"]).loc[place]
    gaps = [side * (tolerance + more) for more in (-0.001, 0.001) for side in (-1, 1)]
    for gap, verdict in zip(gaps, ["agrees", "agrees", "differs", "differs"], strict=True):
        run.rows, run.conditions = [], []
        add_margin(run, entry, entry.published + gap)
        summary = read_results(run.folder, read_manifest(run.store())).summary
        comparison = published_for(summary).iloc[0]
        assert comparison.tolerance == pytest.approx(tolerance, abs=1e-6)
        assert comparison.verdict == verdict


def test_each_entry_of_a_table_gets_an_honest_verdict(run):
    run.add([(0, 1)] * 1000).add([(0, 4)] * 1000, ties="shared")
    run.add([(0, 4)] * 1000, filter="double")
    run.add([(0, 1)] * 999, filter="complete")
    run.add([(0, 1)] * 1000, filter="sampled", partitions=100, ties="none")
    text = build(run.store("table1"))
    *rows, shared, _ = run.csv("comparison.csv")  # The spare run is in Tables 1 and 9.
    assert len(rows) == 2 * 21 and (shared["column"], shared["verdict"]) == ("LOO", "other ties")
    assert {
        row["column"]: row["verdict"]
        for row in rows
        if (row["row"], row["statistic"]) == ("delta=0.1", "mean")
    } == {
        **{"Error": "agrees", "Complete": "too few trials", "100": "other ties"},
        **{"1000": "not run", "10,000": "not run", "LOO": "agrees", "Double": "differs"},
    }
    assert "1 of 18 margins agree; 1 differs;" in text
    first = run.csv("tables/table1.csv")[0]
    assert (first["delta"], first["1000"], first["Double"]) == ("0.1", "not run", "1.000 ± 0.000 !")


@pytest.mark.slow
def test_the_papers_own_figures_agree_with_it(run):
    # At w = 4, Tables 9 to 11 repeat conditions of Table 1, which are stored once.
    iris = MARGINS.query("dataset == 'iris' and column != 'Error'")
    for _, entry in iris.drop_duplicates(CONDITION, keep="last").iterrows():
        add_margin(run, entry, entry.published)
    for table, delta in (("5", 0.1), ("6", 0.2), ("7", 0.3)):
        run.add(published_trials(table), delta=delta, **XOR)
    text = " ".join(build(run.store("vc", *(f"table{n}" for n in range(1, 12)))).split())
    assert "93 of 123 margins agree; 30 not run" in text
    assert "77 of 77 counts agree. 12 of 12 frequencies agree. 4 of 4 VC bounds agree" in text

    rows = run.csv("comparison.csv")
    # Table 8 follows from Tables 5 to 7 everywhere but at its misprint.
    (odd,) = [row for row in rows if row["table"] == "8" and row["ours"] != row["published"]]
    assert (odd["published"], odd["ours"]) == ("11", "13.7") and "misprint" in odd["note"]
    vc = [float(row["ours"]) for row in rows if row["table"] == "vc"]
    assert vc == pytest.approx([1.4975, 0.6499, 0.6217, 0.6217], abs=1e-4)

    assert run.text("tables/table9.md").count("**") == 2 * 8
    assert r"3 & 0.200 $\pm$" in run.text("tables/table9.tex")
    assert run.csv("tables/table5.csv")[1]["0.4"] == "187"
    assert len(list(run.folder.glob("tables/*"))) == 3 * 12
    assert len(list(run.folder.glob("figures/*"))) == 2 * 3
    assert run.text("report.html").count("<caption>Published</caption>") == 11


def test_counts_are_compared_per_thousand_and_where_the_paper_is_blank(run):
    outcomes = published_trials("5")[40:] + [(0, 10)] * 40
    build(run.add(outcomes * 2, **XOR).store("table5"))
    rows = {(row["row"], row["column"]): row for row in run.csv("comparison.csv")}
    common, blank = rows["error=0.1", "bound=0.4"], rows["error=0.0", "bound=1.0"]
    assert (common["ours"], common["verdict"]) == ("187", "agrees")
    assert (blank["published"], blank["ours"], blank["verdict"]) == ("0", "40", "differs")
    assert float(blank["tolerance"]) == pytest.approx(4 * 40**0.5 + 10)


def test_trials_added_by_another_study_do_not_change_a_table(run):
    run.add([(0, 1)] * 1000 + [(0, 4)] * 500).add([(0, 1)] * 1000, filter="double")
    build(run.store("table1"))
    assert run.csv("tables/table1.csv")[0]["LOO"] == "0.250 ± 0.000"
    assert run.csv("summary.csv")[0]["trials"] == "1500"
