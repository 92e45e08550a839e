import csv
from typing import NamedTuple

import numpy as np
import pytest

import wla
from wla.cli import main
from wla.planning import figure, plan


class Ran(NamedTuple):
    status: int
    words: str
    errors: str
    table: list


def save(path, labelled, unlabelled, noise=0.05, label="outcome", gap=4):
    """Two inputs, the first of which tells the classes apart, and a rule's predictions."""
    rng = np.random.default_rng(1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["length", "mass", "rule", label])
        for i in range(labelled + unlabelled):
            side = rng.random() < 0.5
            truth = side != (rng.random() < noise)
            inputs = rng.normal([gap * side, 0]).round(3)
            writer.writerow([*inputs, "ab"[side], "ab"[truth] if i < labelled else ""])
    return path


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Plan for a new file. Drawing is slow, so there is a figure only on request."""

    def run(flags, labelled=60, unlabelled=4, *, draws=False, label="outcome", **options):
        path = save(tmp_path / "table.csv", labelled, unlabelled, label=label, **options)
        usual = "--audit rule" if "AUDIT" in flags else "--ignore rule"
        flags = [*usual.split(), *flags.replace("AUDIT", "").split()]
        with monkeypatch.context() as patch:
            if not draws:
                patch.setattr(figure, "draw", lambda *_: "")
            status = main(["plan", str(path), "--label", label, "--out", str(tmp_path), *flags])
        out, err = capsys.readouterr()
        saved = tmp_path / "tables" / "plan.csv"
        table = [*csv.DictReader(saved.read_text().splitlines())] if status == 0 else []
        return Ran(status, " ".join(out.split()), err, table)

    return run


def column(table, name, basis=None):
    return [float(row[name]) for row in table if basis in (None, row["basis"])]


def test_the_bound_falls_with_more_labels(run, tmp_path):
    label = r"$\bad{$ 50%_a"  # Matplotlib would refuse this as mathematics.
    ran = run("--trials 20 --target 0.3", 76, noise=0, label=label, draws=True)
    assert ran.status == 0 and "an estimate, not a guarantee" in ran.words and "w=4" in ran.words
    assert ",".join(ran.table[0]).startswith("t,median_bound,low,high,mean_bound,mean_errors,")
    assert column(ran.table, "t", "rehearsed") == [5, 10, 20, 30, 50, 72]
    assert column(ran.table, "t", "extrapolated") == [76, 100, 200, 300, 500]
    bounds = column(ran.table, "mean_bound")
    assert bounds[0] > bounds[5] + 1 and bounds[-1] < bounds[5]
    assert np.all(np.greater(bounds, column(ran.table, "mean_errors")))
    assert column(ran.table, "mean_holdout")[2] > bounds[2]
    assert "you probably need no more labels" in ran.words
    assert "is not covered either; --classifier auto is" in ran.words
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {"plan.png", "plan.pdf"}


def test_a_second_plan_gets_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(figure, "draw", lambda *_: "")
    path = save(tmp_path / "table.csv", 36, 4)
    for _ in range(2):
        assert main(["plan", str(path), "--label=outcome", "--t=8,16,90", "--trials=3"]) == 0
    first, second = sorted(tmp_path.glob("outputs/*/tables/plan.csv"))
    assert first.read_text() == second.read_text()


def test_a_target_gets_a_number_when_unlabelled_rows_outnumber_the_labelled(run):
    ran = run("--classifier naive_bayes --target 15% --trials 10", 60, 300)
    assert {row["basis"] for row in ran.table} == {"extrapolated"}
    even = next(int(row["t"]) for row in ran.table if float(row["chance"]) >= 0.5)
    assert even > 60
    assert f"By extrapolation, you need about {even - 60} more labels ({even} in all)" in ran.words
    assert "exact only for a file that leaves them out" in ran.words


@pytest.mark.parametrize(
    ("flags", "noise", "reason"),
    [
        ("--target 0.05 --w 100", 0.3, "the classifier itself would err on about"),
        ("--target 0.3 --w 3", 0.05, "bad luck in a batch of 3"),
        ("AUDIT --target 0.05 --w 100", 0.3, "checking more does not improve it"),
    ],
)
def test_a_target_out_of_reach_is_called_so(flags, noise, reason, run):
    ran = run(f"{flags} --t 100 --trials 10", noise=noise)
    assert "looks out of reach" in ran.words and reason in ran.words


def test_a_review_lowers_the_rate_on_the_rest(run):
    flags = "--classifier naive_bayes --w 20 --t 40,400 --trials 10"
    plain, reviewed = (run(f"{flags} {more}", noise=0, gap=2) for more in ("", "--review 50%"))
    assert "less 10 that are reviewed" in reviewed.words
    assert [row["basis"] for row in reviewed.table] == ["rehearsed", "extrapolated"]
    assert (
        column(reviewed.table, "mean_errors")[1] / 10 < column(plain.table, "mean_errors")[1] / 20
    )


def test_an_audit_checks_rows_that_are_unchecked_today(run):
    ran = run("AUDIT --target 0.1", 15, 500, noise=0, draws=True)
    assert {int(row["t"]) + int(row["w"]) for row in ran.table} == {500}
    even = next(row for row in ran.table if float(row["chance"]) >= 0.5)
    assert f"check about {even['t']} more rows" in ran.words
    assert f"on the {even['w']} left" in ran.words and "leave today's out" in ran.words


def test_an_audit_that_meets_the_target_today_needs_no_more(run):
    ran = run("AUDIT --target 0.1 --t 50 --w 900", 100, noise=0)
    bound = wla.audit([0] * 100, [0] * 100, [0] * 900).errors
    assert f"You need no more: today's 100 checked rows give a bound of {bound} of 900" in ran.words
    assert ran.table[0]["w"] == "900"


def test_a_handful_of_rows_is_only_rehearsed(run):
    ran = run("--w 2 --trials 3", 9)
    assert column(ran.table, "t") == column(ran.table, "t", "rehearsed") == [5, 7]


def test_slow_trials_are_cut_short_and_can_be_repeated(run, monkeypatch):
    monkeypatch.setattr(plan, "SECONDS", -1)
    hurried = run("--t 20,100")
    assert "--trials 3 repeats this plan" in hurried.words
    assert run("--t 20,100 --trials 3").table == hurried.table
    assert "in 5 trials" in run("--t 20 --trials 5").words


@pytest.mark.parametrize(
    ("flags", "labelled", "message"),
    [
        ("--w 35 --filter centred", 36, "lower --w"),
        ("--t 33", 12, "label at least 20"),
        ("--t many", 36, "--t"),
        ("--t 2000000", 36, "--t must be at most"),
        ("--w 0", 36, "--w must be"),
        ("--w 99999999999", 36, "--w must be at most"),
        ("--trials 0", 36, "--trials must be"),
        ("--target 10", 36, "such as 0.1 or 10%"),
        ("--target nan", 36, "such as 0.1 or 10%"),
        ("--review 5", 36, "more than the 4"),
        ("--review 100%", 36, "no label is needed"),
        ("--classifier oracle", 36, "--classifier oracle is unknown"),
        ("--classifier knn --t 2", 36, "cannot be trained on part of the rows"),
        ("--classifier sklearn.multiclass.OutputCodeClassifier", 36, "cannot build"),
        ("AUDIT --review 1", 36, "--audit cannot be used with --review"),
        ("AUDIT --classifier tree", 36, "--audit cannot be used with --classifier"),
        ("AUDIT --t 4", 36, "leaves none to bound"),
    ],
)
def test_impossible_plans_are_refused(flags, labelled, message, run):
    ran = run(flags, labelled)
    assert ran.status == 2 and message in ran.errors.splitlines()[-1]
    assert ran.errors.count("wla:") == 1
