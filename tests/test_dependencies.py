"""pyproject.toml declares every package that wla imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported():
    for path in (ROOT / "wla").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [lines for name, lines in project["optional-dependencies"].items() if name != "dev"]
    lines = [line for group in (project["dependencies"], *extras) for line in group]
    declared = {re.match(r"[\w-]+", line)[0].lower() for line in lines}
    providers = packages_distributions()
    outside = set(imported()) - sys.stdlib_module_names - {"wla"}
    assert "numpy" in outside
    assert {
        name
        for name in outside
        if not declared & {p.lower().replace("_", "-") for p in providers[name]}
    } == set()
