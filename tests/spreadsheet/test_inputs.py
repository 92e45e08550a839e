"""Preparing a column is symmetric in the rows and blind to labels, and says what it did."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables import clean, with_column
from wla.spreadsheet.columns import read_columns
from wla.spreadsheet.inputs import coordinates, prepare
from wla.spreadsheet.rows import read_rows


def prepared(cells, name="x", basis=None, decimal=None, **options):
    [column] = read_columns([(name, cells)], str, decimal=decimal, separator=",")
    return prepare(column, np.ones(len(cells), bool) if basis is None else basis, **options)


CELLS = st.one_of(
    st.sampled_from(
        ["", "NA", "a", "A", "b", "1,234", "1,5", "3 kg", "4 g", "2024-01-02", "<3", "-"]
    ),
    st.integers(0, 12).map(str),
    st.floats(allow_nan=False).map(repr),
)


@given(st.lists(CELLS, min_size=1, max_size=25), st.randoms())
def test_moving_rows_only_moves_their_coordinates(cells, random):
    order = random.sample(range(len(cells)), len(cells))
    first, second = prepared(cells), prepared([cells[i] for i in order])
    assert first.treatment == second.treatment
    assert np.isfinite(first.coordinates).all()
    np.testing.assert_array_equal(first.coordinates[order], second.coordinates)


def test_labels_and_the_choice_of_working_rows_change_nothing(saved):
    rows = clean()
    rows[5][1] = rows[9][3] = ""
    other = [rows[0], *([*row[:-1], ("", "p", "q")[i % 3]] for i, row in enumerate(rows[1:]))]
    first, second = (coordinates(read_rows(saved(r), "outcome").inputs()) for r in (rows, other))
    np.testing.assert_array_equal(first, second)


def test_rows_outside_the_basis_have_no_say():
    basis = np.arange(6) < 4
    first = prepared(["1.5", "2.5", "", "9", "3", "4"], basis=basis)
    second = prepared(["1.5", "2.5", "", "9", "500", "word"], basis=basis)
    np.testing.assert_array_equal(first.coordinates[:4], second.coordinates[:4])


def test_gaps_and_stray_words_are_filled_with_the_median_and_named():
    result = prepared(["1.5", "2.5", "9", "n/a", "about 4", "4.5", "3"])
    assert result.coordinates[3] == result.coordinates[4] == result.coordinates[6]
    assert "2 missing cells filled with the median, 3" in result.treatment
    assert "'about 4'" in result.treatment


@pytest.mark.parametrize(
    ("cells", "treatment"),
    [
        (["2", "4", "more"] * 9, "3 categories"),
        (["1", "2a", "2b", "3"] * 9, "4 categories"),
        (["1", ""] * 9, "2 categories"),
        (["Red", " red", "BLUE"] * 9, "2 categories"),
        (["1", "1.0", "1e0"], "constant"),
        (["", "NA"], "empty"),
        ([f"note {i}" for i in range(20)], "identifier"),
        ([str(i * i) for i in range(20)], "numbers"),
        ([str(i % 7) for i in range(20)], "numbers"),
        ([f"town {i % 80}" for i in range(400)], "commonest 50"),
    ],
)
def test_what_a_column_is_taken_for(cells, treatment):
    assert treatment in prepared(cells).treatment


def test_keep_overrules_the_test_for_identifiers_but_not_for_an_index():
    cells = [str(i) for i in range(20)]
    assert not prepared(cells).used
    assert prepared(cells, keep=True).used
    assert not prepared(cells, name="", keep=True).used


@pytest.mark.parametrize("start", [1, 37])
def test_row_numbers_in_two_files_are_left_out(start, saved):
    rows = clean(working=range(36, 40))
    known = with_column(rows[:37], "fish", range(1, 37))
    new = with_column([rows[0], *rows[37:]], "fish", range(start, start + 4))
    inputs = read_rows(saved(known), "outcome", working=saved(new)).inputs()
    assert [each.name for each in inputs if each.used] == ["length", "mass", "river"]


def test_spellings_are_merged_with_a_warning_but_never_into_a_constant(saved):
    for cells in ["AA", "Aa", "aa"], ["AA", "Aa", "aa", ""]:
        assert prepared(cells * 5).coordinates.shape[1] == len(cells)
    rows = clean()
    rows[1][3], rows[2][1] = "TAY", "n/a"
    assert read_rows(saved(rows), "outcome").warnings == [
        "Filled in missing cells: 'length' (1, written 'n/a').",
        "Merged spellings of one category: 'river' ('TAY', 'Tay').",
    ]


def test_dashes_are_gaps_among_numbers_however_many():
    result = prepared(["1.5", "2.5", "9", "4"] + ["-", "--", "\N{EM DASH}"] * 4)
    assert "12 missing cells filled with the median, 3.25" in result.treatment


@pytest.mark.parametrize("mark", ".,")
def test_readings_beyond_a_limit_are_numbers(mark):
    exact = [f"{i}{mark}5" for i in range(1, 13)]
    result = prepared([f"<0{mark}5"] * 20 + ["> 20", *exact])
    np.testing.assert_array_equal(
        result.coordinates, prepared([f"0{mark}25"] * 20 + ["20", *exact]).coordinates
    )
    assert not result.gaps.any() and result.changes


@pytest.mark.parametrize("name", ["Sample code number", "order number", "Barcode", "ID number"])
def test_names_of_identifiers(name):
    cells = [str(1000 + i**4) for i in range(20)]
    assert prepared(cells, name).identifier and prepared(cells, "Reynolds number").used


@pytest.mark.parametrize("huge", [["1e300"], ["-1.7e308", "1.7e308"], ["99999999"] * 3])
def test_a_huge_value_leaves_the_other_distances_and_is_named(huge):
    cells = [f"{i}.5" for i in range(20)]
    result = prepared(cells + huge)
    ordinary, far = np.split(result.coordinates[:, 0], [20])
    assert np.ptp(ordinary) > 2 and np.abs(far).min() > np.abs(ordinary).max()
    assert f"{float(huge[0]):g}" in result.treatment and result.changes


def test_a_long_tail_is_left_alone():
    assert prepared([f"{3.5**i:.1f}" for i in range(30)]).treatment == "numbers, standardised"


@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), min_size=1, max_size=25))
def test_no_treatment_depends_on_rows_outside_the_basis(rows):
    basis = np.array([inside for *_, inside in rows])
    first = prepared([cell for cell, *_ in rows], basis=basis, decimal="point")
    changed = [cell if inside else other for cell, other, inside in rows]
    second = prepared(changed, basis=basis, decimal="point")
    assert first.identifier == second.identifier and np.isfinite(second.coordinates).all()
    np.testing.assert_array_equal(first.coordinates[basis], second.coordinates[basis])
