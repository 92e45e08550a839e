import itertools

import openpyxl
import pytest

from tests.spreadsheet import tables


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
