"""The quick reading of a column of bare numbers, against the slow one, cell by cell."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wla.spreadsheet.numbers import choose, plain_readings, readings

CELLS = st.one_of(
    st.sampled_from(["", "NA", "nan", "inf", "1_0", "1.234", "-12.500", "0.125", "5.", ".5", "+7"]),
    st.sampled_from(["1.234e3", "1e999", "1234.567", "007", "1e3"]),
    st.integers(-2000, 2000).map(str),
    st.floats(allow_nan=False).map(repr),
)


@given(st.lists(CELLS, min_size=1, max_size=6), st.sampled_from(".,"))
def test_the_quick_reading_is_the_slow_one(cells, mark):
    cells = [cell.replace(".", mark) for cell in cells]
    for decimal in "point", "comma":
        if (quick := plain_readings(cells, decimal)) is not None:
            np.testing.assert_array_equal(choose(quick, decimal), choose(readings(cells), decimal))


def test_which_columns_are_read_quickly():
    assert plain_readings(["1.5", "", "NA", "-2e3"], None) is not None
    assert plain_readings(["1,5", "2"], None) is not None
    for odd in "1_0", "inf", "3 kg", "1,234.5":
        assert plain_readings(["1.5", odd], None) is None
