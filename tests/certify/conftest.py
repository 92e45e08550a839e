import json

import pytest

from wla.cli import main


@pytest.fixture
def wla(capsys):
    """Run the command: its status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def answer(wla):
    def run(path, *flags, label="outcome"):
        status, out, err = wla("certify", path, "--label", label, "--json", *flags)
        assert status == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def words(wla):
    """What certify prints, on one line."""

    def run(path, *flags, label="outcome"):
        status, out, err = wla("certify", path, "--label", label, *flags)
        assert status == 0, err
        return " ".join(out.split())

    return run
