"""The docs' examples print what the docs say, the notebooks run, and links lead somewhere."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
BREAK = "<next example>"
# `console` blocks set things up or take long, and .ci/run has those.
LANGUAGES = {
    "python": ([sys.executable, "-c"], f"print({BREAK!r})"),
    "sh": (["bash", "-exc"], f"echo {BREAK!r}"),
}


def examples():
    """Each page's blocks in one language, each with the `text` block that follows it, if any."""
    for page in PAGES:
        for language in LANGUAGES:
            pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
            if blocks := re.findall(pattern, page.read_text("utf-8"), re.M | re.S):
                yield pytest.param(language, blocks, id=f"{page.name}-{language}")


def shows(shown, printed):
    """White space does not count, and a line of three dots stands for any lines."""
    pieces = [" ".join(piece.split()) for piece in re.split(r"(?m)^\s*\.\.\.\s*$", shown)]
    return re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(printed.split())) is not None


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    shutil.copy(ROOT / "run.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def test_the_comparison_of_output():
    assert shows("a  b\n...\nd\n", "a b\nc\nd")
    assert not shows("a b\n", "a b\nc")
    assert not shows("a 1\n...\n", "a 2\nc")


@pytest.mark.slow
@pytest.mark.parametrize(("language", "blocks"), list(examples()))
def test_examples(language, blocks, scratch):
    command, separator = LANGUAGES[language]
    script = f"{separator}\n".join(code for code, _ in blocks)
    with socket.create_server(("127.0.0.1", 0)) as free:  # Dask's usual port may be in use.
        script = script.replace("8786", str(free.getsockname()[1]))
    out, log = scratch / "example.out", scratch / "example.log"
    with out.open("w") as stdout, log.open("w") as stderr:
        ran = subprocess.Popen(
            [*command, script], stdout=stdout, stderr=stderr, start_new_session=True
        )
    try:
        assert ran.wait(timeout=600) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(ran.pid, signal.SIGKILL)
    for (code, shown), printed in zip(blocks, out.read_text("utf-8").split(BREAK), strict=True):
        assert not shown or shows(shown, printed), f"{code}\nprints\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks(path, scratch):
    client = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": path.parent}})
    assert any(cell.get("outputs") for cell in client.execute().cells)
