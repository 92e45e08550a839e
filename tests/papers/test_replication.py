"""The published figures, and the verdicts against them."""

import csv
from collections import Counter

import pytest

from wla.papers.bax_callejas.matching import Match, compare_mean
from wla.papers.bax_callejas.published import COUNTS, FREQUENCIES, MARGINS
from wla.reports import build
from wla.study.results import Outcomes

ENTRIES = [entry for rows in MARGINS.values() for row in rows for entry in row]
XOR = {"dataset": "cube_xor", "t": 100, "w": 10, "filter": "sampled", "partitions": 1000}


def entry_at(*place):
    return next(entry for entry in ENTRIES if (entry.table, entry.row, entry.column) == place)


def with_margin(entry, margin, trials=1000):
    """Trials with no errors and as nearly that mean margin as can be."""
    whole, more = divmod(round(margin * entry.labels.w * trials), trials)
    return [(0, whole + 1)] * more + [(0, whole)] * (trials - more)


def test_published_figures_equal_the_reference(shared):
    def rows(name):
        lines = (shared / "published" / f"{name}.csv").read_text().splitlines()
        return [tuple(row) for row in csv.reader(lines[1:])]

    keys = ("dataset", "t", "w", "delta", "filter", "partitions")
    assert rows("margins") == [
        (str(e.table), *map(e.labels.texts().get, keys), *e.printed.split(" ± ")) for e in ENTRIES
    ]
    assert rows("joint_counts") == [
        tuple(map(str, (table, delta, errors / 10, bound / 10, n)))
        for table, (delta, counts) in COUNTS.items()
        for (errors, bound), n in counts.items()
    ]
    percentages = [percent for row in FREQUENCIES.values() for percent in row]
    assert [float(row[-1]) for row in rows("margin_frequencies")] == percentages


@pytest.mark.parametrize(
    ("place", "tolerance"),
    [
        ((1, "delta=0.1", "Double"), 0.047933),
        ((2, "delta=0.1", "1000"), 0.028255),
        ((4, "delta=0.1", "Double"), 0.036466),  # A cube, and the misprint as printed.
    ],
)
def test_a_mean_agrees_only_within_its_tolerance(place, tolerance):
    entry = entry_at(*place)
    for gap, verdict in ((tolerance - 0.001, "agrees"), (tolerance + 0.001, "differs")):
        for margin in (entry.mean - gap, entry.mean + gap):
            outcomes = Outcomes(entry.labels.w, Counter(with_margin(entry, margin)))
            comparison = compare_mean(entry, Match(entry.labels, outcomes))
            assert comparison.tolerance == pytest.approx(tolerance, abs=1e-6)
            assert comparison.verdict == verdict


def test_each_entry_of_a_table_gets_an_honest_verdict(run):
    run.add([(0, 1)] * 1000).add([(0, 4)] * 1000, ties="shared")
    run.add([(0, 4)] * 1000, filter="double")
    run.add([(0, 1)] * 999, filter="complete")
    run.add([(0, 1)] * 1000, filter="sampled", partitions=100, ties="none")
    text = build(run.store("table1"))
    rows = run.csv("comparison.csv")
    assert len(rows) == 2 * 21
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


def test_the_papers_own_figures_agree_with_it(run):
    # At w = 4, Tables 9 to 11 repeat conditions of Table 1, which are stored once.
    for entry in {e.labels: e for e in ENTRIES if e.table in (1, 9, 10, 11)}.values():
        if not entry.is_error:
            run.add(with_margin(entry, entry.mean), **dict(list(entry.labels.texts().items())[:-1]))
    for delta, counts in COUNTS.values():
        run.add(counts.elements(), delta=delta, **XOR)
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
    outcomes = [*COUNTS[5][1].elements()][40:] + [(0, 10)] * 40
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
