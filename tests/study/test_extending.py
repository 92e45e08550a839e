"""Adding to a finished study, and what may not be mixed into it."""

from pathlib import Path

import pytest

from tests.cli.commands import write
from tests.study.folders import manifest, rows, trials

pytestmark = pytest.mark.slow

MODEL = """
from importlib import import_module
from sklearn.naive_bayes import GaussianNB
{top}

class Model(GaussianNB):
    def fit(self, X, y):
        {inside}
        return super().fit(X, y)
"""


@pytest.mark.parametrize(
    ("more", "new"),
    [
        ("delta=0.1,0.2", {("loo", 0.2)}),
        ("filter=double,loo", {("double", 0.1)}),
        ("w=2,3", {("loo", 0.1)}),
    ],
)
def test_only_the_added_conditions_are_computed(ok, computed, more, new):
    sweep = "-m filter=loo w=2 t=20,30 trials=3"
    ok(f"{sweep} {more} output=whole")
    ok(f"{sweep} output=out")
    computed.clear()
    ok(f"{sweep} {more} output=out")
    assert {(name, delta) for name, delta, _ in computed} == new and len(computed) == 2 * 3
    assert trials("out") == trials("whole") and manifest("out") == manifest("whole")


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ("from tools import first", "pass"),
        ("", "import tools.first"),
        ("first = import_module('tools.' + 'first')", "pass"),
        ("", "import_module('tools.' + 'first')"),
    ],
)
def test_an_edit_to_any_module_that_was_imported_is_refused(ok, wla, top, inside):
    write("model.py", MODEL.format(top=top, inside=inside))
    write("tools/first.py", "from .second import SCALE")
    write("tools/second.py", "SCALE = 1")
    command = "classifier=model.Model filter=holdout output=out trials="
    ok(f"{command}1")
    write("unrelated.py", "SCALE = 2")
    ok(f"{command}2")
    before = trials("out")
    write("tools/second.py", "SCALE = 20")
    assert wla(f"{command}3").refused("code", "has changed")
    assert trials("out") == before


def test_a_condition_that_failed_may_be_mended(ok, wla):
    write("model.py", MODEL.format(top="", inside="import helper"))
    write("helper.py", "raise RuntimeError('not yet')")
    command = "-m classifier=1nn,model.Model filter=holdout trials=1 output=out"
    assert wla(command).refused("1 of 2", "not yet", status=1)
    write("helper.py", "")
    ok(command)
    assert len(rows("out")) == 2


def test_each_swept_option_is_recorded_by_its_key(ok):
    steps = "[[model, {_target_: sklearn.linear_model.LogisticRegression, C: 1}]]"
    write("own/classifier/piped.yaml", f"_target_: sklearn.pipeline.Pipeline\nsteps: {steps}")
    sweep = "dataset=cube_xor dataset.rows=200,300 classifier=piped classifier.steps.0.1.C=0.1,1"
    ok(f"-cd own -m {sweep} filter=holdout,progressive trials=1 output=out", report=True)
    assert list(rows("out", "summary.csv")[0].items())[-1] == ("classifier.steps.0.1.C", "0.1")
    assert manifest("out")["swept_options"] == ["dataset.rows", "classifier.steps.0.1.C"]
    first = manifest("out")["cells"][0]
    assert first["swept"] == {"dataset.rows": 200, "classifier.steps.0.1.C": 0.1}
    assert first["classifier"] == "piped(steps.0.1.C=0.1)"
    assert first["names"] == {"dataset": "cube_xor", "classifier": "piped", "predictions": None}


def test_an_experiment_that_builds_on_a_table_reports_its_own_sweep_too(ok):
    write("more.yaml", "{defaults: [table5, _self_], sweeps: [dataset=iris3 filter=double]}")
    out = ok("experiment=more.yaml trials=2 output=out", report=True).out
    assert [row["dataset"] for row in rows("out", "summary.csv")] == ["cube_xor", "iris3"]
    assert "iris3" in out and "iris3" in Path("out/report.md").read_text(encoding="utf-8")
