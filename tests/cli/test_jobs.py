"""Jobs, callbacks and other sweepers behave as in any Hydra application."""

import json
import pickle
from pathlib import Path
from statistics import mean

import pytest
import yaml

from tests.cli.commands import write
from tests.study.folders import rows

pytestmark = pytest.mark.slow

QUICK = "filter=loo trials=5"
LOGGER = """
import json
from hydra.experimental.callback import Callback

class Logger(Callback):
    def on_job_start(self, config, **kwargs):
        self.began = [config.filter.name, config.w]

    def on_job_end(self, config, job_return, **kwargs):
        failed = job_return.status.name == "FAILED"
        seen = [*self.began, job_return.cfg.w, None if failed else job_return.return_value]
        print(json.dumps(seen), file=open("seen", "a"), flush=True)
"""
NOSY = """
import logging, os
import numpy as np
from hydra.utils import get_original_cwd

def load():
    logging.getLogger(__name__).info(f"{os.environ['WLA_MARK']} {get_original_cwd()} {os.getcwd()}")
    return np.arange(30)[:, None], np.arange(30) % 2
"""
# It launches its jobs one at a time, as an optimiser would.
SWEEPER = """
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper

class Climber(Sweeper):
    def setup(self, *, hydra_context, task_function, config):
        plugins = Plugins.instance()
        self.launcher = plugins.instantiate_launcher(hydra_context, task_function, config)

    def sweep(self, arguments):
        jobs = [self.launcher.launch([[*arguments, f"w={w}"]], w)[0] for w in (2, 3)]
        print([job.return_value for job in jobs], file=open("returned", "w"), flush=True)
"""


def mean_bound(folder, **where):
    return pytest.approx(mean(int(r["bound"]) / int(r["w"]) for r in rows(folder, **where)))


def seen():
    return [json.loads(line) for line in Path("seen").read_text().splitlines()]


@pytest.mark.parametrize("launcher", ["", "hydra/launcher=joblib hydra.launcher.n_jobs=1"])
def test_callbacks_see_each_conditions_config_and_result(ok, launcher):
    write("watch.py", LOGGER)
    sweep = f"-m filter=loo,double w=2,3 trials=5 output=out {launcher}"
    ok(f"{sweep} +hydra.callbacks.log._target_=watch.Logger")
    assert seen() == [
        [filter, w, w, mean_bound("out", filter=filter, w=str(w))]
        for filter in ("loo", "double")
        for w in (2, 3)
    ]


def test_a_failed_condition_is_a_failed_job(wla):
    write("watch.py", LOGGER)
    ran = wla("-m filter=pairs,loo w=2 trials=5 +hydra.callbacks.log._target_=watch.Logger")
    assert ran.refused("1 of 2", status=1)
    assert [result is None for *_, result in seen()] == [True, False]


def test_each_condition_gets_its_subdir_and_hydras_pickles(ok):
    callback = "+hydra.callbacks.p._target_=hydra.experimental.callbacks.PickleJobInfoCallback"
    ok(f"-m {QUICK} w=2,3 output=out hydra.sweep.subdir=w${{w}} {callback}")
    for w in (2, 3):
        kept = Path(f"out/w{w}/.hydra")
        assert yaml.safe_load((kept / "config.yaml").read_text())["w"] == w
        assert f"w={w}" in yaml.safe_load((kept / "overrides.yaml").read_text())
        returned = pickle.loads((kept / "job_return.pickle").read_bytes())
        assert returned.return_value == mean_bound("out", w=str(w))
    ok("--experimental-rerun out/w3/.hydra/config.pickle")
    assert rows("out/w3") == rows("out", w="3")


def test_a_single_job_is_named_after_its_filter_and_returns_its_mean_bound(ok):
    callback = "+hydra.callbacks.p._target_=hydra.experimental.callbacks.PickleJobInfoCallback"
    ok(f"{QUICK} hydra.run.dir=o/${{filter.name}} {callback}")
    returned = pickle.loads(Path("o/loo/.hydra/job_return.pickle").read_bytes())
    assert returned.return_value == mean_bound("o/loo")


@pytest.mark.parametrize("sizes", ["w=2", "-m w=2,3"])
def test_a_data_sets_function_runs_inside_the_job(ok, sizes):
    write("nosy.py", NOSY)
    settings = "+hydra.job.env_set.WLA_MARK=set hydra.job.chdir=true"
    ran = ok(f"dataset=nosy.load {QUICK} {sizes} output=out {settings}")
    line = f"[nosy][INFO] - set {Path.cwd()} {Path.cwd() / 'out'}"
    assert line in ran.out and line in Path("out/wla.log").read_text()


def test_conditions_that_want_different_environments_are_refused(wla):
    assert wla("-m w=2,3 +hydra.job.env_set.SIZE=${w}").refused("env_set", "one value")


def test_hydras_basic_sweeper_makes_each_condition_a_study(ok):
    ok(f"-m {QUICK} w=2,3 output=ours")
    subdir = "hydra.sweep.subdir=${filter.name}${w}"
    ok(f"-m {QUICK} w=2,3 output=theirs hydra/sweeper=basic {subdir}")
    assert [*rows("theirs/loo2"), *rows("theirs/loo3")] == rows("ours")


def test_another_sweeper_plugin_gets_each_jobs_mean_bound(start):
    write("plugins/hydra_plugins/climber.py", SWEEPER)
    write("own/hydra/sweeper/climber.yaml", "_target_: hydra_plugins.climber.Climber")
    root = Path(__file__).parents[2]
    command = f"-m -cd own hydra/sweeper=climber {QUICK} output=out"
    process = start(root / "run.py", *command.split(), PYTHONPATH=str(Path("plugins").resolve()))
    assert process.wait(timeout=300) == 0, process.stderr.read()
    assert json.loads(Path("returned").read_text()) == [mean_bound(f"out/jobs/{w}") for w in (2, 3)]


@pytest.mark.parametrize("filters", ["filter=mine.Watched", "-m filter=mine.Watched,loo"])
def test_hydra_full_error_shows_the_traceback_from_a_users_filter(wla, monkeypatch, filters):
    Path("broken").touch()
    assert wla(f"{filters} trials=1").refused("out of order", status=1)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    ran = wla(f"{filters} trials=1")
    assert ran.status == 1 and 'mine.py", line' in ran.err and "raise RuntimeError" in ran.err
