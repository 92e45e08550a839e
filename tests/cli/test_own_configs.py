"""A user's own config folder: data sets, classifiers, experiments and primary configs."""

from pathlib import Path

import pytest

from tests.cli.commands import conditions, study_of, write
from tests.study.folders import manifest, rows, trials

pytestmark = pytest.mark.slow

RINGS = """
import numpy as np

def rings(n, radius=0.5):
    X = np.random.default_rng(0).normal(size=(n, 2))
    return X, np.where(np.hypot(*X.T) < radius, "inner", "outer")
"""
GLOBAL = "# @package _global_\n"


@pytest.fixture(autouse=True)
def own_folder(scratch):
    write("own/shapes.py", RINGS)
    write("own/dataset/rings.yaml", "{_target_: shapes.rings, n: 60, t: 20, w: 3}")


def test_a_data_set_is_a_function_in_the_config_folder(ok):
    common = "dataset=rings filter=loo trials=3"
    ok(f"--config-dir own {common} output=a")
    ok(f"hydra.searchpath=[file://{Path('own').resolve()}] {common} output=b")
    ok(f"-cp own {common} output=c")
    assert trials("a") == trials("b") == trials("c")
    assert {(row["dataset"], row["t"], row["w"]) for row in rows("a")} == {("rings", "20", "3")}


def test_the_options_of_a_data_set_are_part_of_its_name():
    command = "-cd own -m dataset=rings,shapes.rings dataset.n=60,90 dataset.w=2"
    assert conditions(command, "dataset", "t", "w") == [
        ("rings", 20, 2),
        ("rings(n=90)", 20, 2),
        ("shapes.rings(n=60)", 58, 2),
        ("shapes.rings(n=90)", 88, 2),
    ]


def test_a_glob_finds_the_users_options():
    assert conditions("-cd own -m dataset=glob(ri*)", "dataset") == [("rings",)]


def test_a_classifier_with_kwargs_takes_its_options(ok):
    options = "predictions.n_estimators=2 predictions.max_depth=1,2 predictions.eta=0.5"
    ok(f"-m predictions=xgboost.XGBClassifier {options} filter=loo trials=1 output=out")
    assert [row["classifier"] for row in rows("out")] == [
        f"xgboost.XGBClassifier(n_estimators=2 max_depth={depth} eta=0.5) via 1nn"
        for depth in (1, 2)
    ]
    study = study_of("-m classifier=knn,xgboost.XGBClassifier classifier.p=1 classifier.gamma=2")
    knn, boosted = (c.setting.classifier.value.get_params() for c in study.conditions)
    assert (knn["p"], boosted["gamma"]) == (1, 2) and "p" not in boosted


def test_a_nested_option_reaches_a_step_and_its_module_is_recorded():
    text = "{_target_: sklearn.ensemble.BaggingClassifier, estimator: {_target_: mine.scaled_knn}}"
    write("own/classifier/bagged.yaml", text)
    (condition,) = study_of("-cd own predictions=bagged +predictions.estimator.k=7").conditions
    assert condition.setting.predictions.value.estimator[-1].n_neighbors == 7
    assert list(condition.definition["code"]) == ["mine"]


HYDRAS = f"""{GLOBAL}
defaults:
  - override /dataset: pima
  - override /filter: sampled
  - override /classifier: knn
filter: {{partitions: 50}}
classifier: {{n_neighbors: 7}}
trials: 20
"""


@pytest.mark.parametrize(
    "way", ["experiment=first", "+experiment=first", "experiment=own/experiment/first.yaml"]
)
def test_an_experiment_with_a_defaults_list(way):
    write("own/experiment/first.yaml", HYDRAS)
    keys = ("dataset", "partitions", "classifier", "trials")
    assert conditions(f"-cd own {way}", *keys) == [("pima", 50, "knn(n_neighbors=7)", 20)]
    assert conditions(f"-cd own {way} dataset=iris filter.partitions=9 trials=3", *keys) == [
        ("iris", 9, "knn(n_neighbors=7)", 3)
    ]


def test_experiments_keep_their_own_settings_and_sweeps():
    params = "hydra: {mode: MULTIRUN, sweeper: {params: {w: '2,3'}}}"
    write("own/experiment/a.yaml", f"{GLOBAL}defaults: [override /dataset: pima]\n{params}")
    write("own/experiment/b.yaml", f"{GLOBAL}t: 30\nsweeps: [w=5, {{w: 6, dataset: iris3}}]")
    write("own/experiment/both.yaml", f"{GLOBAL}include: [a, b, both]\ndelta: 0.2")
    each = [("pima", 200, 2), ("pima", 200, 3), ("iris", 30, 5), ("iris3", 30, 6)]
    keys = ("dataset", "t", "w")
    assert conditions("-cd own -m experiment=a,b", *keys) == each
    assert conditions("-cd own experiment=both", *keys, "delta") == [(*c, 0.2) for c in each]
    assert conditions("-cd own experiment=a w=7,8", "w") == [(7,), (8,)]


def test_an_experiment_builds_on_others_by_its_defaults_list():
    write("strict.yaml", "{defaults: [table5, table6, _self_], ties: none}")
    assert conditions("experiment=strict.yaml", "delta", "ties") == [(0.1, "none"), (0.2, "none")]


def test_an_experiment_includes_files_beside_it():
    write("my studies é/all.yaml", "include: [small.yaml, table5]")
    write("my studies é/small.yaml", "sweeps: [w=2]")
    study = study_of("'experiment=my studies é/all.yaml'")
    assert study.experiments == ["all.yaml", "small.yaml", "table5"]
    assert [condition.setting.w for condition in study.conditions] == [2, 10]


def test_an_experiment_sets_the_folder_and_the_launcher(ok):
    text = "defaults: [override /hydra/launcher: joblib]\nsweeps: ['filter=loo w=2,3 trials=2']\n"
    write("own.yaml", text + "hydra: {sweep: {dir: theirs}, launcher: {n_jobs: 1}}")
    ok("experiment=own.yaml")
    assert len(rows("theirs")) == 4 and manifest("theirs")["experiments"] == ["own.yaml"]
    assert "JoblibLauncher" in Path("theirs/.hydra/hydra.yaml").read_text()


def test_a_primary_config_extends_ours_or_stands_alone():
    write("own/extended.yaml", "{defaults: [config, _self_, override dataset: rings], w: 2}")
    write("own/alone.yaml", "{dataset: rings, filter: {_target_: mine.Strangers, k: 2}}")
    keys = ("dataset", "filter", "options", "w")
    assert conditions("-cd own -cn extended", *keys) == [("rings", "auto", "", 2)]
    assert conditions("-cd own -cn alone", *keys) == [("rings", "mine.Strangers", "k=2", 3)]
    assert conditions("-cd own -cn alone.yaml filter=loo w=4", *keys) == [("rings", "loo", "", 4)]


def test_a_config_group_of_the_users_own_is_swept(wla):
    write("own/size/small.yaml", f"{GLOBAL}{{t: 10, w: 2}}")
    write("own/size/large.yaml", f"{GLOBAL}{{t: 50, w: 5}}")
    assert conditions("-cd own -m +size=small,large", "t", "w") == [(10, 2), (50, 5)]
    command = "-cd own -m +size=small,large output=${hydra:runtime.choices.size}"
    assert wla(command).refused("both small and large")


def test_a_file_that_names_another_filter_is_labelled_so_and_hides_no_choice(wla):
    write("own.yaml", "filter: {_target_: mine.Strangers}")
    assert conditions("experiment=own.yaml", "filter") == [("mine.Strangers",)]
    assert wla("experiment=own.yaml filter=double").refused("filter=double would be ignored")
    write("own.yaml", "{filter: loo, predictions: knn}")
    assert conditions("experiment=own.yaml", "filter", "classifier") == [("loo", "knn via 1nn")]


@pytest.mark.parametrize(
    ("path", "text", "command", "words"),
    [
        ("experiment/x", "delta: 0.2", "experiment=x", ["@package _global_"]),
        ("experiment/x", f"{GLOBAL}detla: 0.2", "experiment=x", ["did you mean delta"]),
        (
            "experiment/x",
            f"{GLOBAL}defaults: [override /filter: lo]",
            "experiment=x",
            ["filter/lo"],
        ),
        ("experiment/x", f"{GLOBAL}defaults: 3", "experiment=x", ["defaults", "list"]),
        ("experiment/x", f"{GLOBAL}delta: [", "experiment=x", ["x.yaml", "line 2"]),
        ("experiment/x", f"{GLOBAL}filter: {{k: 2}}", "experiment=x", ["filter=auto", "filter.k"]),
        ("experiment/x", f"{GLOBAL}classifier: {{k: 2}}", "experiment=x", ["1nn", "no options"]),
        ("experiment/x", f"{GLOBAL}sweeps: [experiment=vc]", "experiment=x", ["include"]),
        ("experiment/x", f"{GLOBAL}sweeps: [output=a, output=b]", "experiment=x", ["a and b"]),
        ("experiment/x", f"{GLOBAL}hydra: {{verbose: true}}", "-m experiment=x,vc", ["verbose"]),
        ("experiment/x", f"{GLOBAL}trees: 'no'", "experiment=x", ["trees", "true or false"]),
        ("experiment/vc", f"{GLOBAL}w: 2", "experiment=vc", ["experiment/vc.yaml", "rename"]),
        ("filter/loo", "_target_: mine.Strangers", "filter=loo", ["filter/loo.yaml", "rename"]),
        ("config", "delta: 0.2", "", ["config.yaml", "--config-path"]),
        ("main", "defaults:\n- dataset: ???", "-cn main", ["specify 'dataset'", "rings"]),
        ("main", "defaults: [main, _self_]", "-cn main", ["recursion"]),
        ("dataset/x", "n: 3", "dataset=x", ["dataset", "_target_"]),
        ("dataset/x", "_target_: mine.scaled_knn", "dataset=x", ["(X, y)"]),
        ("dataset/x", "_target_: shapes.rings", "dataset=x", ["dataset=x", "'n'"]),
    ],
)
def test_a_mistake_in_a_file_gets_one_line(wla, path, text, command, words):
    write(f"own/{path}.yaml", text)
    assert wla(f"--config-dir own {command}").refused(*words)
    assert not Path("outputs").exists()


PLAIN = """
import numpy as np

class Majority:
    def get_params(self, deep=True):
        return {}

    def fit(self, X, y):
        self.label = np.bincount(y).argmax()
        return self

    def predict(self, X):
        return np.full(len(X), self.label)
"""


def test_a_classifier_needs_no_base_class(ok):
    write("plain.py", PLAIN)
    ok("classifier=plain.Majority trials=2 output=out")
    assert [row["classifier"] for row in rows("out")] == ["plain.Majority"] * 2
