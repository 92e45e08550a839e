"""Hydra's flags and settings do what its documentation says."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import hydra
import pytest
import yaml

from tests.cli.commands import conditions, study_of, write
from tests.study.folders import rows, trials
from wla import __version__

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
QUICK = "filter=loo trials=2"


@pytest.fixture
def shown(ok):
    return lambda command: yaml.safe_load(ok(command).out)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("--config-dir nowhere", ["--config-dir", "nowhere"]),
        ("--config-path mine.py", ["--config-path", "folder"]),
        ("--config-path pkg://absent", ["absent"]),
        ("--config-name absent", ["primary config", "absent"]),
        ("--resolve", ["--resolve", "--cfg"]),
        ("--cfg job detla=0.2", ["did you mean delta"]),
        ("--cfg job --resolve w=${nothing}", ["nothing"]),
        ("--run -m", ["Only one of --run"]),
        ("-sc install=tcsh", ["tcsh", "bash"]),
        ("-sc", ["install"]),
        ("~detla", ["detla"]),
        ("~delta=0.5", ["delta", "0.5"]),
        ("~filter=loo", ["filter=loo"]),
        ("hydra.run.folder=x", ["hydra.run.folder"]),
        ("hydra.run.dir=${nothing}", ["nothing"]),
        ("hydra.run.dir=a output=b", ["output=", "hydra.run.dir=", "not both"]),
        ("-m w=3,4 output=out/${w}", ["output", "out/3", "out/4"]),
        ("-m w=3,4 hydra.sweep.dir=out/${w}", ["output folder", "out/3", "out/4"]),
        ("-m hydra.job.name=a,b", ["hydra.job.name", "not supported"]),
        ("hydra.searchpath=[nowhere]", ["nowhere", "not available"]),
        ("hydra.searchpath=3", ["hydra.searchpath", "list"]),
        ("hydra.job.env_copy=[WLA_NOT_SET]", ["WLA_NOT_SET"]),
        ("+hydra.callbacks.x._target_=mine.Absent", ["mine.Absent"]),
        ("hydra/launcher=rq", ["hydra/launcher/rq", "joblib"]),
        ("hydra/sweeper=optuna", ["hydra/sweeper/optuna"]),
        ("w=${t} t=${w}", ["Recursive"]),
        ("w=???", ["w", "Missing"]),
        ("-m delta=interval(0.1,0.3)", ["INTERVAL"]),
        ("-m seed=range(0,1000) t=range(1,1000)", ["at most 100,000"]),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(wla, command, words):
    assert wla(command).refused(*words)
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def test_version_and_both_helps(ok):
    assert ok("--version").out == f"wla {__version__} (Hydra {hydra.__version__})\n"
    out = ok("--hydra-help").out
    assert all(word in out for word in ("--config-dir", "--version", "install=bash", "submitit"))
    write("own/dataset/theirs.yaml", "_target_: mine.rings")
    out = ok("--help --config-dir own").out
    assert all(word in out for word in ("certify", "scheduler=", "cube_xor", "table11", "theirs"))


def test_cfg_shows_the_job_hydra_or_both_and_runs_nothing(shown):
    job = shown("filter=sampled filter.partitions=7 w=${dataset.t} --cfg=job")
    assert job["filter"]["partitions"] == 7 and job["w"] == "${dataset.t}" and "hydra" not in job
    assert shown("w=${dataset.t} -c job --resolve")["w"] == 40
    assert shown("filter=loo --cfg job --package filter")["_target_"] == "wla.filters.Loo"
    both = shown("w=3 hydra.run.dir=out/${w} --cfg all")
    assert both["w"] == 3 and both["hydra"]["overrides"]["task"] == ["w=3"]
    own = shown("hydra.run.dir=out/3 --cfg hydra --resolve")
    assert list(own) == ["hydra"] and own["hydra"]["sweep"]["dir"] == "out/3"
    assert shown("hydra/launcher=submitit_slurm --cfg hydra -p hydra.launcher")["timeout_min"] == 60
    assert shown("-m w=3,4 --cfg job")["sweeps"] == [{"w": 3}, {"w": 4}]
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        ("", ["JoblibLauncher", "filter/loo", "delta: 0.3"]),
        ("searchpath", ["pkg://hydra.conf"]),
        ("defaults-tree", ["filter: loo"]),
    ],
)
def test_info(ok, topic, words):
    out = ok(f"filter=loo delta=0.3 --info {topic}").out
    assert all(word in out for word in words)


@pytest.mark.parametrize("resolve", ["", "--resolve"])
@pytest.mark.parametrize(
    "command",
    [
        "dataset=cube_xor dataset.rows=300 filter=mine.Strangers filter.k=2 w=${dataset.w} t=30",
        "-m filter=loo,sampled filter.partitions=9,20 w=2,3 t=${w} predictions=knn predictions.p=1",
        "-m experiment=table2,table5 trials=7 seed=3",
    ],
)
def test_a_printed_configuration_is_the_same_study(ok, command, resolve):
    write("kept/saved.yaml", ok(f"{command} --cfg job {resolve}").out)
    first, again = study_of(command), study_of("--config-dir kept --config-name saved")
    assert [(c.key, n) for c, n in again.conditions.items()] == [
        (c.key, n) for c, n in first.conditions.items()
    ]
    assert again.experiments == first.experiments


def test_a_printed_tree_experiment_runs_again(ok):
    write("saved.yaml", ok("experiment=trees splits=3 delta=0.2 data_dir=. --cfg job").out)
    again = study_of("-cd . -cn saved")
    assert (again.trees.splits, again.trees.delta, again.conditions) == (3, 0.2, {})


def test_a_run_keeps_its_configuration_and_repeats_from_it(ok):
    ok("-m filter=loo,double trials=3 output=first")
    ok("--config-path first/.hydra hydra.run.dir=second")
    assert trials("second") == trials("first")
    assert yaml.safe_load(Path("first/.hydra/overrides.yaml").read_text())[1] == "trials=3"
    assert conditions("-cp first/.hydra trials=5 w=2", "trials", "w") == [(5, 2), (5, 2)]
    ok(f"{QUICK} output=bare hydra.output_subdir=null")
    assert not Path("bare/.hydra").exists()


def test_a_deleted_key_takes_its_default():
    write("own.yaml", "{delta: 0.3, defaults: [override /filter: loo]}")
    keys = ("delta", "filter")
    assert conditions("experiment=own.yaml", *keys) == [(0.3, "loo")]
    assert conditions("experiment=own.yaml ~delta ~filter", *keys) == [(0.1, "auto")]
    assert conditions("~dataset.t ~dataset.w", "t", "w") == [(90, 10)]
    (condition,) = study_of("classifier=knn ~classifier.n_neighbors").conditions
    assert condition.setting.classifier.value.n_neighbors == 5
    assert condition.columns["classifier"] == "knn(n_neighbors=default)"


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        ("'hydra.run.dir=a=b, [é]/${w}' w=3", "a=b, [é]/3"),
        ("-m w=3,4 hydra.sweep.dir=swept hydra.run.dir=single", "swept"),
        ("w=3 hydra.sweep.dir=swept hydra.run.dir=single", "single"),
        ("hydra.mode=MULTIRUN w=3,4 hydra.run.dir=named", "named"),
        (
            "+tag=x hydra.run.dir=${tag}/${hydra.job.override_dirname}",
            "x/+tag=x,filter=loo,trials=2",
        ),
        ("output=${filter.name}_${hydra:runtime.choices.dataset}", "loo_iris"),
        ("output=moved hydra.job.chdir=true", "moved"),
    ],
)
def test_the_folder_is_where_hydra_would_put_it(ok, settings, folder):
    here = Path.cwd()
    assert ok(f"{QUICK} {settings}").out.endswith(f"are in {folder}\n")
    assert rows(folder) and len(list(Path().iterdir())) == 2 and Path.cwd() == here


def test_a_sweep_reads_the_clock_once(ok):
    ok(f"-m {QUICK} w=2,3 output=output/${{now:%f}}")
    assert [len(rows(folder)) for folder in Path("output").iterdir()] == [4]


def test_a_folder_can_be_named_after_its_experiment(ok):
    ok("experiment=table5 trials=1 output=${hydra:runtime.choices.experiment}")
    assert len(rows("table5")) == 1


def test_verbose_shows_a_modules_log(ok):
    write(
        "noisy.py", "import logging\nfrom mine import Strangers\nlog = logging.getLogger('noisy')"
    )
    with Path("noisy.py").open("a") as file:
        file.write("\nclass Noisy(Strangers):\n def scores(s, p, y): log.debug('hi'); return y")
    assert "[noisy][DEBUG] - hi" in ok("filter=noisy.Noisy trials=1 w=1 hydra.verbose=noisy").out


def test_interpolations_follow_each_condition(monkeypatch):
    monkeypatch.setenv("WLA_SEED", "7")
    command = "-m +size=5,6 w=${size} t=${w} filter=sampled filter.partitions=${t}"
    command += """ "seed='${oc.decode:${oc.env:WLA_SEED}}'" """
    assert conditions(command, "t", "w", "partitions", "seed") == [(5, 5, 5, 7), (6, 6, 6, 7)]


@pytest.mark.parametrize(
    ("values", "deltas"),
    [
        ("range(0.1,0.35,0.1)", [0.1, 0.2, 0.3]),
        ("range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        ("sort(range(0.1,0.4,0.1),reverse=true)", [0.3, 0.2, 0.1]),
    ],
)
def test_a_range_steps_in_decimals(ok, values, deltas):
    sweeps = yaml.safe_load(ok(f"-m delta={values} --cfg job").out)["sweeps"]
    assert [sweep["delta"] for sweep in sweeps] == deltas


CALLBACKS = """
import os
from hydra.experimental.callback import Callback

class Diary(Callback):
    def __init__(self, fail=False):
        self.fail = fail

    def __getattribute__(self, name):
        def note(**given):
            if self.fail:
                raise RuntimeError("no ink")
            print(name, os.environ.get("WLA_MARK"), file=open("diary", "a"), flush=True)

        return note if name.startswith("on_") else super().__getattribute__(name)
"""


@pytest.mark.parametrize(("flag", "mode"), [("", "run"), ("-m", "multirun")])
def test_callbacks_are_called_and_their_errors_count(ok, wla, flag, mode):
    write("watch.py", CALLBACKS)
    command = f"{flag} {QUICK} +hydra.callbacks.diary._target_=watch.Diary"
    ok(f"{command} +hydra.job.env_set.WLA_MARK=set")
    assert Path("diary").read_text().splitlines() == [
        *(f"on_{mode}_start None", "on_job_start set", "on_job_end None", f"on_{mode}_end None")
    ]
    assert wla(f"{command} +hydra.callbacks.diary.fail=true").refused("no ink")


@pytest.mark.parametrize(
    ("line", "suggested"),
    [
        ("wla filter=s", "filter=sampled filter=svm"),
        ("wla experiment=tr", "experiment=trees"),
        ("wla filter=sampled filter.p", "filter.partitions="),
        ("wla experiment=table1 tria", "trials="),
        ("wla hydra/launcher=j", "hydra/launcher=joblib"),
        ("wla certify study.csv --la", ""),
    ],
)
def test_completion_suggests(wla, monkeypatch, line, suggested):
    monkeypatch.setenv("COMP_LINE", line)
    assert tuple(text.strip() for text in wla("-sc query=bash")[1:]) == (suggested, "")


def test_completion_works_in_bash(ok, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["wla"])
    write("bin/wla", f'#!/bin/sh\nexec {shlex.join([sys.executable, str(ROOT / "run.py")])} "$@"')
    Path("bin/wla").chmod(0o755)
    script = ok("-sc install=bash").out
    script += "COMP_LINE='wla dataset=pi' COMP_CWORD=1 hydra_bash_completion; echo $COMPREPLY"
    path = f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert (ran.stdout, ran.stderr) == (b"dataset=pima\n", b"")


def test_null_is_a_choice_of_second_classifier_and_of_experiment():
    assert conditions("predictions=null experiment=null", "classifier") == [("1nn",)]
    assert conditions("-m predictions=null,knn predictions.p=1", "classifier") == [
        ("1nn",),
        ("knn(p=1) via 1nn",),
    ]


def test_a_choice_replaces_the_one_in_a_saved_configuration(ok):
    write("kept/config.yaml", ok("filter=sampled classifier=knn --cfg job").out)
    keys = ("filter", "partitions", "classifier")
    assert conditions("-cp kept filter=loo classifier.p=1", *keys) == [("loo", None, "knn(p=1)")]
