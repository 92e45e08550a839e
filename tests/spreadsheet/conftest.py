import pytest

from wla.errors import options_as


@pytest.fixture(autouse=True)
def flags():
    with options_as("flag"):
        yield
