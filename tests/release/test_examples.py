"""The programs and commands that wla 0.1 documented still run.

They are frozen: `programs/` holds the Python of that release's pages and notebooks, `mine.txt` its
example of a user's filter, and the lists below its commands. Add to them, and never edit them.
"""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from tests.cli.commands import study_of, write
from tests.study.conftest import ok, scratch, wla
from tests.study.folders import manifest, rows

__all__ = ["ok", "scratch", "wla"]

HERE = Path(__file__).parent
FILE = "docs/examples/study.csv"

# Each command, and the number of conditions that it had.
STUDIES = {
    "dataset=iris filter=double": 1,
    "dataset=pima filter=sampled filter.partitions=100 delta=0.2 trials=50": 1,
    f"dataset=file dataset.path={FILE} dataset.label=outcome w=5 trials=50": 1,
    f"dataset=file dataset.path={FILE} dataset.label=outcome t=40 w=8 trials=50": 1,
    "classifier=knn classifier.n_neighbors=5 filter=blocks w=2 trials=5": 1,
    "dataset=cube_linear predictions=logistic trials=20": 1,
    "filter=mine.Strangers filter.k=5 trials=50": 1,
    "filter._target_=mine.Strangers": 1,
    "predictions=sklearn.linear_model.Perceptron": 1,
    "experiment=table3 trials=50": 12,
    "experiment=mine.yaml trials=50": 4,
    "-m dataset=cube_xor filter=loo,sampled delta=0.1,0.2 w=5,10 trials=100": 8,
    "-m filter=loo,sampled filter.partitions=100,1000 'w=range(3,6)' trials=50": 9,
    "-m filter=cv,limit,holdout ties=none budget=inf max_fits=1e6 seed=1": 3,
}
# Each command's flags, and words that it printed.
CERTIFICATES = {
    "": "With 90% confidence",
    "--delta 0.05 --classes rotted --out result.xlsx": "With 95% confidence",
    "--true-error": "90%",
}
JSON_FIELDS = {
    "errors",
    "rate",
    "delta",
    "filter",
    "exact",
    "seed",
    "ties",
    "predictions",
    "rows",
    "labelled",
    "classes",
    "warnings",
}


@pytest.fixture(autouse=True)
def files(scratch):
    Path(FILE).parent.mkdir(parents=True)
    shutil.copy(HERE / "study.csv", FILE)
    shutil.copy(HERE / "mine.txt", "mine.py")
    lines = [
        "dataset=iris3 filter=auto w=4,8",
        "dataset=iris3 filter=holdout filter.share=0.5 w=4,8",
    ]
    write("mine.yaml", "".join(["sweeps:\n", *(f"  - {line}\n" for line in lines)]))


@pytest.mark.parametrize("path", sorted(HERE.glob("programs/*.txt")), ids=lambda path: path.stem)
def test_programs(path, capsys):
    source = path.read_text(encoding="utf-8")
    exec(compile(source, str(path), "exec"), {"__name__": "example"})
    out, err = capsys.readouterr()
    assert "wla:" not in err
    assert bool(out) == ("print(" in source or "main(" in source)


@pytest.mark.parametrize(("command", "count"), STUDIES.items())
def test_studies(ok, command, count):
    ok(f"{command} trials=2")
    (folder,) = Path("outputs").iterdir()
    assert len(manifest(folder)["cells"]) == count and len(rows(folder)) == 2 * count


def test_continuing_and_reporting(ok):
    ok("-m filter=loo,double trials=2 output=outputs/night")
    ok("-m filter=loo,double trials=4 output=outputs/night workers=2")
    assert "double" in ok("report outputs/night", report=True).out
    assert [row["trials"] for row in rows("outputs/night", "summary.csv")] == ["4", "4"]


def test_trees(ok, monkeypatch):
    monkeypatch.setattr("wla.papers.langford.experiment.DATASETS", ("yellow", "shuttle"))
    ok("experiment=trees splits=3 data_dir=. output=outputs/trees")
    assert {row["dataset"] for row in rows("outputs/trees", "tree_trials.csv")} == {"yellow"}


def test_the_long_experiments_take_their_keys():
    """The docs' own examples run them."""
    assert len(study_of("experiment=tables seed=3").conditions) == 114
    assert set(study_of("experiment=tightness trials=2 delta=0.2").conditions.values()) == {2}


@pytest.mark.parametrize(("flags", "words"), CERTIFICATES.items())
def test_certify(ok, flags, words):
    assert words in ok(f"certify {FILE} --label outcome {flags}").out
    assert Path("result.xlsx").exists() == ("--out" in shlex.split(flags))


def test_certify_as_json(ok):
    answer = json.loads(ok(f"certify {FILE} --label outcome --ties shared --json").out)
    assert answer.keys() >= JSON_FIELDS


def test_plan(ok):
    ok(f"plan {FILE} --label outcome --w 8 --trials 5 --out plan")
    assert rows("plan/tables", "plan.csv")
