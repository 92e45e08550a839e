"""Data sets from the UCI repository, downloaded once and cached whole or not at all."""

import io
import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from wla.errors import InputError, check_count
from wla.files import write_text

TIMEOUT = 60.0


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wla"


def fetch(id: int, *, timeout: float = TIMEOUT) -> Path:
    """A CSV file of the set's features, then its first target. Identifiers are left out."""
    id = check_count("a UCI id", id)
    path = cache_folder() / f"uci-{id}.csv"
    if path.is_file():
        return path
    try:
        text = _within(timeout, id)
    except Exception as error:  # ucimlrepo lets network, JSON, pandas and key errors escape.
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"could not download UCI data set {id}: {reason}") from error
    try:
        write_text(path, text)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror}; set XDG_CACHE_HOME to a writable folder"
        ) from error
    return path


def _within(timeout: float, id: int) -> str:
    """ucimlrepo has no timeout, so the download runs in a thread that can be abandoned."""
    outcome: Future[str] = Future()

    def work() -> None:
        try:
            outcome.set_result(_download(id))
        except Exception as error:
            outcome.set_exception(error)

    # An executor's threads are joined at exit, where a stalled one would hang the program.
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(timeout)
    if not outcome.done():
        raise TimeoutError(f"no complete answer within {timeout:g} seconds")
    return outcome.result()


def _download(id: int) -> str:
    from ucimlrepo import fetch_ucirepo

    dataset = fetch_ucirepo(id=id)
    features, targets = dataset.data.features, dataset.data.targets
    if features is None or targets is None:
        raise ValueError("it does not name both its features and a target")
    # A gap has made pandas read whole numbers as floats: write 3 again, not 3.0.
    table = _whole_table(dataset)[[*features.columns, targets.columns[0]]].convert_dtypes()
    return table.to_csv(index=False, lineterminator="\n")


def _whole_table(dataset: Any) -> Any:
    """The file once more, since only its response shows whether all of it came.

    The announced number of rows cannot: Parkinsons announces 197 and has 195, and Wine Quality
    announces 4,898 and has 6,497.
    """
    import pandas as pd

    with urlopen(dataset.metadata.data_url) as response:
        marks_its_end = response.chunked or response.length is not None
        content = response.read()  # Raises if that end does not come.
    table = pd.read_csv(io.BytesIO(content))
    if not marks_its_end:  # A cut then looks like the end, so every other sign must agree.
        announced = dataset.metadata.num_instances
        same = table.equals(dataset.data.original)
        if not (same and content.endswith(b"\n") and len(table) == announced):
            raise ValueError(
                "the server gave no length, and the rows that came may not be all; "
                "save the file yourself and use dataset=file"
            )
    return table
