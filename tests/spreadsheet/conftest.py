import itertools

import openpyxl
import pytest

from tests.spreadsheet import tables
from wla.errors import options_as


@pytest.fixture(autouse=True)
def flags():
    with options_as("flag"):
        yield


@pytest.fixture
def saved(tmp_path):
    """Save rows, text, bytes or a workbook to a new file."""
    numbers = itertools.count()

    def save(content):
        path = tmp_path / f"table{next(numbers)}.csv"
        if isinstance(content, openpyxl.Workbook):
            content.save(path := path.with_suffix(".xlsx"))
            return path
        content = tables.text(content) if isinstance(content, list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
