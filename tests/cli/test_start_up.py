import subprocess
import sys

import pytest

import wla

INTERRUPT_AT_NUMPY = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
from wla.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize("command", ["certify", "trials=1"])
def test_ctrl_c_while_libraries_load_gives_one_line(command, tmp_path):
    program = [sys.executable, "-c", INTERRUPT_AT_NUMPY, command]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "wla: interrupted\n")


def test_every_public_name_is_there():
    assert [name for name in dir(wla) if not hasattr(wla, name)] == []
    assert not hasattr(wla, "nonsense")
