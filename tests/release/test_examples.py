"""The programs and commands that each release documented still run.

Under a release's commit, `programs/` holds the Python of its pages and notebooks, `commands.toml`
its commands, and `files/` what they read. They are cut short to run quickly, and otherwise frozen.
"""

import json
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from tests.release.folders import RELEASES
from wla.cli import main

JSON_FIELDS = {
    *("errors", "rate", "delta", "filter", "exact", "seed", "ties", "predictions", "rows"),
    *("labelled", "classes", "warnings"),
}

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("drawn")]


def commands(kind):
    for path in sorted(RELEASES.glob("*/commands.toml")):
        for command, expected in tomllib.loads(path.read_text(encoding="utf-8"))[kind].items():
            yield path.parent.name, command, expected


@pytest.fixture(autouse=True)
def files(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASES / release / "files", tmp_path / "user"))
    monkeypatch.setattr("wla.papers.langford.experiment.DATASETS", ("yellow", "car", "shuttle"))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for module in ("mine", "shapes"):
        sys.modules.pop(module, None)


@pytest.fixture
def shell(capsys):
    """Runs the arguments of `wla` between semicolons, and returns what the last run printed."""

    def run(line):
        for command in line.split("; "):
            arguments, _, target = command.partition(" > ")
            status, (out, err) = main(shlex.split(arguments)), capsys.readouterr()
            assert status == 0, err
            if target:
                Path(target).write_text(out, encoding="utf-8")
        return out

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "name"),
    [(path.parts[-3], path.name) for path in sorted(RELEASES.glob("*/programs/*.txt"))],
)
def test_programs(release, name, capsys):
    source = (RELEASES / release / "programs" / name).read_text(encoding="utf-8")
    exec(compile(source, name, "exec"), {"__name__": "example"})
    out, err = capsys.readouterr()
    assert "wla:" not in err
    assert bool(out) == ("print(" in source or "main(" in source)


@pytest.mark.slow
@pytest.mark.parametrize(("release", "command", "conditions"), list(commands("studies")))
def test_studies(shell, command, conditions):
    shell(f"{command} trials=2")
    (summary,) = Path().rglob("summary.csv")
    assert list(pd.read_csv(summary).trials) == [2] * conditions


@pytest.mark.slow
@pytest.mark.parametrize(("release", "command", "words"), list(commands("printing")))
def test_other_commands(shell, command, words):
    assert words in " ".join(shell(command).split())
    if "--out " in command:
        assert Path(command.split()[-1]).exists()


@pytest.mark.parametrize("release", ["8e07ab8"])
def test_certify_as_json(shell):
    printed = shell("certify docs/examples/study.csv --label outcome --ties shared --json")
    assert json.loads(printed).keys() >= JSON_FIELDS
