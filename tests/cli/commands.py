"""What a command would run, without running it."""

import shlex
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import pytest

from wla.app.main import run


class Assembled(BaseException):
    pass


def study_of(command):
    def stop(study, *arguments, **options):
        raise Assembled(study)

    with patch("wla.study.runner.run", stop), pytest.raises(Assembled) as stopped:
        run(shlex.split(command), print)
    return stopped.value.args[0]


def conditions(command, *keys):
    """Each condition's labels and trials, or a tuple of those under `keys`."""
    found = [c.columns | {"trials": n} for c, n in study_of(command).conditions.items()]
    return [tuple(condition[key] for key in keys) for condition in found] if keys else found


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
