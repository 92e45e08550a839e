import errno
import os
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
from numba.core import caching

from wla.jit import kernel

HEAD = "from wla.jit import kernel\n"


def test_editing_a_kernel_in_another_file_is_noticed(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{HEAD}from inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    )
    for value in "1", "22":
        (tmp_path / "inner.py").write_text(f"{HEAD}@kernel\ndef inner():\n    return {value}\n")
        command = [sys.executable, "-c", "from outer import outer; print(outer())"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == value


def test_cached_kernels_load_without_the_compiler_and_others_still_compile(tmp_path):
    (tmp_path / "sums.py").write_text(
        f"{HEAD}import numpy as np\n@kernel\ndef total(x): return (np.ones(3) * x).sum()\n"
    )
    cached = "import sys, sums; print(sums.total(2), 'numba.cpython.heapq' in sys.modules)"
    printed = [
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
        for program in (cached, f"{cached}; print(sums.total(0.5))")
    ]
    assert printed == [["6.0", "True"], ["6.0", "False", "1.5"]]


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    def read_only(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", read_only)
    double = kernel(lambda x: 2 * x)
    assert double(21) == 42
    assert double.stats.cache_path is None


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a kernel afresh, as a new process would. It multiplies by `factor`."""

    def start(factor=2):
        path, source = tmp_path / "times.py", f"{HEAD}@kernel\ndef times(x): return {factor} * x\n"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        spec = spec_from_file_location("times", path)
        monkeypatch.setitem(sys.modules, "times", module := module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.times

    return start


def flip_a_bit_of_code(content):
    place = content.find(b"\x7fELF") + 100
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: bytes(len(b)), flip_a_bit_of_code],
    ids=["empty", "cut short", "zeros", "one bit"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(start, suffix, damage):
    first = start()
    assert first(21) == 42
    [path] = Path(first.stats.cache_path).glob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    damaged, mended = start(), start()
    assert damaged(21) == mended(21) == 42
    assert not damaged.stats.cache_hits
    assert mended.stats.cache_hits


def fill_the_disk(monkeypatch, suffixes):
    replace = os.replace

    def replace_if_room(source, target):
        if str(target).endswith(suffixes):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_if_room)


@pytest.mark.parametrize("suffixes", [("nbi", "nbc"), ("nbc",)], ids=["full", "room for the index"])
def test_a_full_disk_gives_the_answer_of_the_present_source(start, monkeypatch, suffixes):
    assert start(2)(21) == 42
    fill_the_disk(monkeypatch, suffixes)
    assert [start(100)(21), start(100)(21)] == [2100, 2100]
