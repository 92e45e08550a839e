import io
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.cli.commands import write
from tests.study.folders import manifest, rows, trials
from wla.cli import main

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_the_main_job_prints_our_row_beside_the_papers(ok):
    out = ok("dataset=iris filter=double", report=True).out
    (folder,) = Path("outputs").iterdir()
    (summary,) = rows(folder, "summary.csv")
    assert "0.11 ± 0.24" in out and "agrees" in out and str(folder) in out
    assert [summary[key] for key in ("dataset", "t", "w", "trials")] == ["iris", "40", "4", "1000"]
    assert [row["trial"] for row in rows(folder, ties="independent")] == [*map(str, range(1000))]
    assert manifest(folder)["format_version"] == 1


def test_runs_without_an_output_never_share_a_folder(ok):
    ok("filter=loo trials=1")
    ok("filter=double trials=1")
    assert sorted(rows(f)[0]["filter"] for f in Path("outputs").iterdir()) == ["double", "loo"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("filter=dubble", ["filter", "dubble", "sampled"]),
        ("dataset=irises", ["dataset", "pima"]),
        ("classifier=oracle", ["classifier", "knn"]),
        ("experiment=table12", ["experiment", "table11"]),
        ("ties=coin", ["ties", "independent"]),
        ("detla=0.2", ["detla", "did you mean delta"]),
        ("+detla=0.2", ["detla", "did you mean delta"]),
        ("++filter.partition=5 filter=sampled", ["filter.partition'", "filter.partitions"]),
        ("filter=sampled filter.partitions.n=5", ["partitions", "whole number"]),
        ("filter=loo filter.partitions=5", ["filter.partitions", "loo"]),
        ("filter=sampled filter.partitions=0", ["partitions", "at least 1"]),
        *((f"delta={bad}", ["delta", "between 0 and 1"]) for bad in (0, 1, -1, "nan", "x", "null")),
        ("-m delta=0.1,2", ["delta", "between 0 and 1"]),
        ("t=97", ["t + w", "100 rows"]),
        ("w=0", ["w must"]),
        ("t=2.5", ["t must"]),
        ("trials=0", ["trials", "at least 1"]),
        ("seed=-1", ["seed"]),
        ("budget=0", ["budget"]),
        ("workers=0", ["workers"]),
        ("workers=2 scheduler=127.0.0.1:port", ["not both"]),
        *(
            (f"scheduler={bad}", ["scheduler must be an address", bad])
            for bad in ("127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999", "odd://127.0.0.1:0")
        ),
        ("dataset=pima filter=complete", ["too large", "sampled"]),
        ("dataset=pima filter=sampled classifier=knn", ["fits", "max_fits"]),
        ("filter=pairs", ["t = w"]),
        ("w=3,4", ["-m"]),
        ("-m trials=1,2", ["trials", "swept"]),
        ("-m w=range(3,3)", ["no value"]),
        ("delta=[0.1", ["[0.1", "override_grammar"]),
        ("w=${nothing}", ["nothing"]),
        ("iris", ["KEY=VALUE"]),
        ("experiment=table1 w=3", ["table1", "decides w"]),
        ("experiment=table1 +detla=0.2", ["did you mean delta"]),
        ("experiment=trees dataset=pima", ["decides dataset"]),
        ("experiment=paper delta=0.2", ["decides delta"]),
        ("experiment=trees data_dir=nowhere", ["data_dir", "nowhere"]),
        ("experiment=absent.yaml", ["absent.yaml"]),
        ("filter=absent.Filter", ["cannot import absent.Filter"]),
        ("filter=mine.Path", ["RowScore"]),
        ("classifier=mine.Strangers", ["scikit-learn classifier"]),
        ("dataset=file", ["dataset.path"]),
        ("dataset=file dataset.path=absent.csv", ["absent.csv"]),
        ("dataset=uci", ["dataset.id"]),
        ("dataset=uci dataset.id=53", ["could not download", "53"]),
        ("output=mine.py", ["output", "folder"]),
        ("report nowhere", ["nowhere", "manifest.json"]),
        ("report", ["FOLDER"]),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(wla, command, words):
    assert wla(command).refused(*words)
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def test_ctrl_c_inside_a_kernel_is_no_failed_cell(wla, monkeypatch):
    def kernel(*arguments, **options):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr("wla.study.trial.searched", kernel)
    assert wla("filter=loo").refused("interrupted", status=130)


@pytest.mark.parametrize("command", ["filter=loo", "certify a.csv --label y", "report out"])
def test_running_out_of_memory_gets_one_line(wla, monkeypatch, command):
    def greedy(*arguments):
        return np.empty(2**58, dtype=np.uint8)

    module = command.split()[0] if " " in command else "study"
    monkeypatch.setattr(f"wla.cli.{module}.main", greedy)
    assert wla(command).refused("out of memory", status=1)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("filter=loo trials=1 output=結果", 0),
        ("filter=結果.Mine", 2),
        ("certify 結果.csv --label 結果 --filter loo", 0),
        ("report 結果", 2),
    ],
)
def test_output_survives_cp1252(monkeypatch, command, status):
    write(
        "結果.csv", "結果x,結果\n" + "".join(f"{x},{'良悪'[x % 2]}\n" for x in range(20)) + "7.5,"
    )
    written = io.BytesIO()
    narrow = io.TextIOWrapper(written, "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", narrow)
    monkeypatch.setattr(sys, "stderr", narrow)
    monkeypatch.setattr("wla.reports.build", lambda folder: "")
    assert main(command.split()) == status
    assert rb"\u7d50\u679c" in written.getvalue()


@pytest.mark.parametrize("name", ["a=b, [c] é's", "1.10", "null,x"])
def test_paths_need_no_quoting_for_hydra(ok, name):
    ok(f'-m filter=loo w=2,3 trials=1 "output={name}"')
    assert len(rows(name)) == 2


def test_hydras_spellings_mean_the_same(ok):
    ok("-m filter=loo w=2,3 t=20 trials=3 output=a")
    ok("""+filter=loo 'w=range(2,4)' --multirun ++t=20 trials=3 "output='b'" """)
    ok("filter=loo -m 'w=choice(2,3)' t=20 trials=3 output=c${t}")
    assert trials("a") == trials("b") == trials("c20")
