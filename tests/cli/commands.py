"""What a command would run, without running it."""

import shlex
from pathlib import Path
from textwrap import dedent

from wla.app import flags
from wla.app.run import Request
from wla.app.session import session


def study_of(command):
    with session():
        return Request(flags.read(shlex.split(command))).study


def conditions(command, *keys):
    """Each condition's labels and trials, or a tuple of those under `keys`."""
    found = [c.columns | {"trials": n} for c, n in study_of(command).conditions.items()]
    return [tuple(condition[key] for key in keys) for condition in found] if keys else found


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
