"""Which software computes a row."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from wla.version import __version__

PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "hydra-core")

Versions = dict[str, str]


@cache
def installed() -> Versions:
    versions = {"python": platform.python_version(), "wla": __version__}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


@cache
def identity() -> str:
    """Our version and a checksum of our code, since two checkouts can share a version."""
    sources = sorted(path.read_bytes() for path in Path(__file__).parents[1].rglob("[!.]*.py"))
    checksum = hashlib.sha256(b"".join(sources).replace(b"\r\n", b"\n"))
    return f"wla {__version__} (code {checksum.hexdigest()[:8]})"
