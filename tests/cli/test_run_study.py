import logging
import os
import sys
import warnings
from pathlib import Path

import hydra
import pandas as pd
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.singleton import Singleton
from omegaconf.basecontainer import BaseContainer

import wla
from tests.cli.commands import write
from wla import reports
from wla.study import results, store


@pytest.fixture
def undrawn(monkeypatch):
    def summarise(folder):
        manifest = store.read_manifest(folder)
        results.read_results(folder, manifest).write_summary(folder, manifest)

    monkeypatch.setattr(reports, "build", summarise)


def process():
    root = logging.getLogger()
    return (
        *(dict(Singleton._instances), dict(BaseContainer._resolvers), repr(ConfigStore().repo)),
        *(dict(os.environ), Path.cwd(), sys.path.copy(), "mine" in sys.modules),
        *(root.level, root.handlers.copy(), warnings.filters.copy()),
    )


def test_it_returns_the_summary_and_prints_nothing(capsys):
    summary = wla.run_study("dataset=iris", "filter=double", "trials=20")
    pd.testing.assert_frame_equal(summary, pd.read_csv(summary.attrs["folder"] / "summary.csv"))
    assert summary[["filter", "trials"]].to_numpy().tolist() == [["double", 20]]
    assert (summary.attrs["folder"] / "report.html").exists() and not capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments", [["detla=0.2"], ["--cfg", "job"], ["-x"], [["w=2"]], ["t=97"]]
)
def test_bad_input_is_a_value_error(arguments):
    with pytest.raises(ValueError, match=r"^[^\n]+$"):
        wla.run_study(*arguments)


def test_it_leaves_the_process_and_the_callers_hydra_as_they_were(undrawn):
    write("theirs/app.yaml", "answer: 42")
    settings = ["hydra/job_logging=stdout", "hydra.job.chdir=true", "+hydra.job.env_set.WLA=1"]
    with hydra.initialize_config_dir(str(Path("theirs").resolve()), version_base="1.2"):
        before = process()
        summary = wla.run_study("-m", "filter=mine.Strangers", "w=2,3", "trials=2", *settings)
        with pytest.raises(ValueError, match="must be"):
            wla.run_study("filter=mine.Strangers", "delta=2")
        assert process() == before
        assert hydra.compose("app").answer == 42
    assert summary["w"].tolist() == [2, 3]


def test_a_second_call_sees_an_edited_module(undrawn):
    code = "import numpy as np\ndef load(): return np.arange({0})[:, None], np.arange({0}) % 2"
    for rows in (20, 30):
        write("edited.py", code.format(rows))
        summary = wla.run_study("dataset=edited.load", "filter=loo", "w=2", "trials=1")
        assert summary["t"].tolist() == [rows - 2]


def test_a_failed_condition_is_a_warning(undrawn):
    Path("broken").touch()
    with pytest.warns(UserWarning, match="1 of 2 conditions failed"):
        summary = wla.run_study("-m", "filter=mine.Watched,loo", "trials=2")
    assert summary["filter"].tolist() == ["loo"]
