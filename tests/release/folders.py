"""The output folders that releases wrote, under `COMMIT/folders/`. Never regenerate one.

`paper` is `experiment=paper` with a few trials and splits. Its files are gzipped one by one.
"""

import gzip
import shutil
from pathlib import Path

RELEASES = Path(__file__).parent


def unpacked(name, target):
    """A copy of a folder such as "8e07ab8/folders/paper", as the release left it."""
    shutil.copytree(RELEASES / name, target)
    for path in Path(target).glob("*.gz"):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    return Path(target)
