"""The quick reading of a column's numbers, against the slow one, cell by cell."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wla.spreadsheet.content import content_of
from wla.spreadsheet.numbers import quantity, read_numbers

CELLS = st.one_of(
    st.sampled_from(["", "NA", "nan", "inf", "1_0", "1.234", "-12.500", "0.125", "5.", ".5", "+7"]),
    st.sampled_from(["1.234e3", "1e999", "1234.567", "007", "1e3", "-123.456", "1,5", "1,234.5"]),
    st.sampled_from(["3 kg", "(5 m2)", "<= $4", "5-", "1'234", "\N{MINUS SIGN}2", "0x10", "no"]),
    st.integers(-2000, 2000).map(str),
    st.floats(allow_nan=False).map(repr),
)


@given(st.lists(CELLS, max_size=6), st.sampled_from(".,"))
def test_the_quick_reading_is_the_slow_one(cells, mark):
    cells = ["1", *(cell.replace(".", mark) for cell in cells)]
    slow = [(quantity(cell) or (np.nan, np.nan))[:2] for cell in cells]
    np.testing.assert_array_equal(read_numbers(content_of(cells))[0].T, slow)


def test_which_columns_are_plain():
    assert read_numbers(content_of(["1.5", "", "NA", "-2e3"]))[1]
    assert read_numbers(content_of(["1,5", "2"]))[1]
    for odd in "1_0", "inf", "3 kg", "1,234.5":
        assert not read_numbers(content_of(["1.5", odd]))[1]
