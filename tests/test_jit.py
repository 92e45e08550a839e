import os
import subprocess
import sys
import threading

import pytest

from wla import jit

HEAD = "from wla.jit import kernel\n"


@pytest.mark.slow
def test_editing_a_kernel_in_another_file_is_noticed(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{HEAD}from inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    )
    for value in "1", "22":
        (tmp_path / "inner.py").write_text(f"{HEAD}@kernel\ndef inner():\n    return {value}\n")
        command = [sys.executable, "-c", "from outer import outer; print(outer())"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == value


def uncacheable():
    """Numba finds no folder for a function that has no file, as in a read-only installation."""
    return jit.kernel(eval("lambda x: 2 * x"))


def test_kernels_run_where_no_cache_can_be_written():
    assert uncacheable()(21) == 42


def test_compiling_is_announced(monkeypatch):
    monkeypatch.setattr(jit, "POLL", 0.01)
    announced = threading.Event()
    with jit.on_first_compile(announced.set):
        assert not announced.wait(0.05)
        uncacheable()(1)
        assert announced.wait(60)


SMALL_PROBLEMS = """
import numpy as np, wla
from wla.transductive.neighbours import nearest_rows
rng = np.random.default_rng(0)
X, y = rng.normal(size=(150, 3)), rng.integers(2, size=150)
X[:, 0] += 4 * y
print(nearest_rows(X, 2).tolist())
for name in sorted(wla.filters.BY_NAME):
    t = 3 if name == "pairs" else 12
    for ties in "shared", "independent":
        print(wla.worst_likely_bound(X[:t], y[:t], X[-3:], filter=name, ties=ties, rng=1))
print(wla.audit(y[:40], y[:40], y[40:], rng=0))
for rows in 30, 150:
    bounds = wla.tree_bounds(X[:rows] > 1, y[:rows], rng=0)
    print([f"{bound:.6f}" for bound in bounds.values()])
"""


@pytest.mark.slow
def test_plain_python_gives_the_same_bounds():
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", SMALL_PROBLEMS]
    compiled, plain = (
        subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": off}, text=True)
        for off in "01"
    )
    assert plain == compiled
