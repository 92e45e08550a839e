"""No data row is lost as a title, unit or total, and a row that might be either is asked about."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.spreadsheet.reading import warnings
from tests.tables import HEADER, book, clean, text
from wla.errors import InputError
from wla.spreadsheet import read_rows

ROWS = clean()
LENGTH, MASS = (np.array([row[j] for row in ROWS[1:]], float) for j in (1, 2))
SUMS = [f"{LENGTH.sum():.1f}", f"{MASS.sum():.0f}"]
MEANS = [f"{LENGTH.mean():.2f}", f"{MASS.mean():.1f}"]
FILMS = [
    ["title", "minutes", "score", "liked"],
    *([f"Film {i}", 80 + 7 * i % 50, f"{5 + i % 7 / 2}", ("yes", "no")[i % 2]] for i in range(20)),
]


@pytest.mark.parametrize("label", ["", "yes"])
@pytest.mark.parametrize(
    "title", ["Total Eclipse", "Mean Streak", "Count Zero", "Sum of Us", "Average", "Max", "Total"]
)
def test_a_name_that_starts_like_a_summary_is_data(title, label, saved):
    rows = read_rows(saved([*FILMS, [title, 97, 5.1, label]]), "liked")
    assert (rows.numbers[-1], rows.labels[-1]) == (22, label)
    assert any("Kept as data" in each for each in warnings(rows)) == (
        " " not in title and not label
    )


@pytest.mark.parametrize(
    "foot",
    [
        [["Total", *SUMS, "", ""]],
        [["", *SUMS, "", ""]],
        [["合计", *SUMS, "", ""]],
        [["Total of all fish", SUMS[0], MEANS[1], "-", ""]],
        [["Mean", *MEANS, "", ""]],
        [["Total", *SUMS, "", ""], ["Max", LENGTH.max(), MASS.max(), "", ""]],
        [["Source: the river trust"]],
        [[], ["Measured at the weir"], ["and checked by hand"]],
    ],
)
@pytest.mark.parametrize("form", [text, lambda rows: book(data=rows)])
def test_what_shows_itself_to_be_no_data_is_skipped_with_a_warning(foot, form, saved):
    rows = read_rows(saved(form([*ROWS, *foot])), "outcome")
    assert rows.numbers.tolist() == list(range(2, 42))
    assert f"row {41 + len(foot)}." in warnings(rows)[0]


@pytest.mark.parametrize(
    "foot",
    [
        [["Total", "9", "90000", "", ""]],  # The sums are out of date.
        [["Total fish", "9", "90000", "", ""]],
        [["Mean:", "5.5", "1400", "", ""]],
        [["Max", LENGTH.max(), MASS.max(), "", ""]],
        [[], ["T999", "", "", "", ""]],
        [["Seen by the bailiff", "", "", "", ""]],
    ],
)
def test_a_row_that_may_be_either_is_asked_about(foot, saved):
    path = saved([*ROWS, *foot])
    with pytest.raises(InputError, match=rf"row {41 + len(foot)} .* --footer 0.* --footer 1$"):
        read_rows(path, "outcome")
    assert read_rows(path, "outcome", footer=0).working.sum() == 5
    assert read_rows(path, "outcome", footer=1).working.sum() == 4


def test_a_row_added_below_the_total_is_kept(saved):
    rows = read_rows(saved([*ROWS, ["Total", *SUMS, "", ""], ["T9", 3, 900, "Tay", ""]]), "outcome")
    assert rows.numbers[-2:].tolist() == [41, 43]


def test_a_text_alone_may_be_a_working_row(saved):
    texts = [["message", "kind"], *([f"call {i}", "ab"[i % 2]] for i in range(9))]
    assert read_rows(saved([*texts, ["a far longer one than the rest", ""]]), "kind").working[-1]
    with pytest.raises(InputError, match="may be data"):
        read_rows(saved([*texts, ["Note: call me", ""]]), "kind")


@pytest.mark.parametrize("column", [[1, -1, 1, 1, -1, 1, -1, 1], [1, 1, 1, 0, 0, 0, 0, 3]])
def test_a_number_that_happens_to_be_the_sum_is_data(column, saved):
    rows = [["x", "y"], *([x, "ab"[i % 2]] for i, x in enumerate(column[:-1])), [column[-1], ""]]
    assert read_rows(saved(rows), "y").working[-1]


NAMES = st.sampled_from(["Total", "Mean", "Average", "Count", "Total Recall", "Max", "Ann", ""])
COUNTS = st.sampled_from(["0", "1", "2", "3", "-1", ""])


@given(st.lists(st.tuples(NAMES, COUNTS, COUNTS, st.sampled_from(["0", "1", ""])), max_size=12))
def test_whatever_the_order_and_the_labels_a_row_of_data_is_kept_or_asked_about(saved, cells):
    data = [("Bob", "1", "2", "0"), *(row for row in cells if any(row[:3]))]
    try:
        rows = read_rows(saved([["name", "a", "b", "y"], *data]), "y", classes="0,1")
    except InputError as error:
        assert "may be data" in str(error)
    else:
        assert len(rows.labels) == len(data)


@pytest.mark.parametrize("label", ["", "stays"])
@pytest.mark.parametrize("cells", [["-", "-"], ["<0.5", "?"]])
def test_a_first_row_without_plain_numbers_is_no_row_of_units(cells, label, saved):
    rows = read_rows(saved([HEADER, ["T999", *cells, "Nile", label], *ROWS[1:]]), "outcome")
    assert rows.numbers[0] == 2


@pytest.mark.parametrize(
    "row",
    [
        *(["T999", word, word, "", ""] for word in ("pending", "(missing)", "n/d")),
        *(["T999", value, "", "", ""] for value in ("120/80", "~5%", "us$5")),
        ["", "-", "", "", ""],
    ],
)
def test_other_words_in_place_of_the_first_numbers_are_asked_about(row, saved):
    with pytest.raises(InputError, match=re.escape(f"row 2 has words such as '{row[1]}'")):
        read_rows(saved([HEADER, row, *ROWS[1:]]), "outcome")


def test_data_sorted_above_the_header_is_no_title(saved):
    with pytest.raises(InputError, match=r"row 1 looks like data, but is above the header \(row 5"):
        read_rows(saved(sorted(ROWS, key=lambda row: row[-1].replace("outcome", "a"))), "outcome")


def test_a_count_of_footer_rows_is_about_the_first_table(saved):
    known = saved([*(row for row in ROWS if row[-1]), ["Checked"]])
    new = [HEADER, *(row for row in ROWS if not row[-1])]
    assert read_rows(known, "outcome", working=saved(new), footer=1).working.sum() == 4
    with pytest.raises(InputError, match=r"otherwise delete it$"):
        read_rows(known, "outcome", working=saved([*new, ["Mean:", 4, 9, "", ""]]), footer=1)


def test_the_footer_leaves_some_rows(saved):
    with pytest.raises(InputError, match="--footer 40 leaves none"):
        read_rows(saved(ROWS), "outcome", footer=40)


FIRST_SUMS = [f"{LENGTH[:8].sum():.1f}", f"{MASS[:8].sum():.0f}"]


@pytest.mark.parametrize(
    "row",
    [
        ["Subtotal", *FIRST_SUMS, "", ""],
        ["", *FIRST_SUMS, "Tay Total", ""],
        ["Total", *FIRST_SUMS, "all", ""],
        ["", *FIRST_SUMS, "", "stays Total"],
    ],
)
@pytest.mark.parametrize("ignore", [[], ["tag_id", "river"]])
def test_a_subtotal_far_from_the_foot_is_asked_about(row, ignore, saved):
    path = saved([*ROWS[:9], row, *ROWS[9:]])
    with pytest.raises(InputError, match=r"row 10 .* sums of the rows above .* --footer 0"):
        read_rows(path, "outcome", ignore=ignore)
    rows = read_rows(path, "outcome", ignore=ignore, footer=0)
    assert len(rows.labels) == 41 and "Kept as data: row 10." in warnings(rows)[0]


@pytest.mark.parametrize(
    "row", [["", *FIRST_SUMS], ["小计", *FIRST_SUMS], ["Subtotal", 9, 99], ["Mean:", 5, 1400]]
)
def test_a_row_with_one_sign_of_a_subtotal_is_kept_with_a_warning(row, saved):
    rows = read_rows(saved([*ROWS[:9], [*row, "", ""], *ROWS[9:]]), "outcome")
    assert len(rows.labels) == 41 and "Kept as data: row 10." in warnings(rows)[0]


def test_a_heading_that_labelled_rows_share_is_a_value(saved):
    rows = [[*row[:3], "Average" if row[3] == "Tay" else "Good", row[4]] for row in ROWS[1:]]
    assert warnings(read_rows(saved([HEADER, *rows]), "outcome")) == []


@pytest.mark.parametrize(("name", "ignore"), [("", []), ("note", ["note"])])
def test_rows_without_inputs_leave_both_of_two_tables(name, ignore, saved):
    known = [[name, "x", "z", "y"], *([i, i % 4 or "", i % 4 or "", "ab"[i % 2]] for i in range(8))]
    new = [["x", "z"], [1, 2], ["", ""], [2, 1]]
    rows = read_rows(saved(known), "y", working=saved(new), ignore=ignore)
    assert (len(rows.labels), rows.working.sum()) == (8, 2)


def test_a_column_that_came_with_the_labels_keeps_no_row_without_inputs(saved):
    table = [
        ["note", "x", "y"],
        ["seen", 1.5, "a"],
        ["seen", 2, "b"],
        ["seen", "", "a"],
        ["", 4, ""],
    ]
    assert read_rows(saved(table), "y", ignore="note").numbers.tolist() == [2, 3, 5]
    table[-1][0] = "new"
    assert read_rows(saved(table), "y", ignore="note").numbers.tolist() == [2, 3, 4, 5]


def test_a_row_of_data_may_equal_a_header_of_numbers(saved):
    data = [[i % 2, i % 3, i % 4] for i in range(12)]
    assert [0, 1, 2] in data
    assert len(read_rows(saved([[0, 1, 2], *data]), "2").labels) == 12


def test_a_workbooks_row_of_spaces_is_no_working_row(saved):
    table = [["y", "model"], ["a", "a"], ["\xa0", "\xa0"], ["b", "a"], ["", "b"]]
    assert read_rows(saved(book(data=table)), "y", audit="model").numbers.tolist() == [2, 4, 5]


def test_a_blank_row_of_a_frame_is_not_lost_in_silence():
    frame = pd.DataFrame({"x": [1.5, 2, None, 4], "y": ["a", "b", None, None]})
    assert warnings(read_rows(frame, "y")) == [
        "Left out of the data frame, as wholly blank: row 4."
    ]


def test_a_subtotal_of_the_second_table_is_found(saved):
    new = [row[:4] for row in [*ROWS[:9], ["Subtotal", *FIRST_SUMS, ""], *ROWS[9:]]]
    with pytest.raises(InputError, match=r"table1.csv, row 10 .* sums of the rows above"):
        read_rows(saved(ROWS), "outcome", working=saved(new))


def test_an_audit_loses_no_blank_row_in_silence(saved):
    lines = ["model,y", "a,a", "b,b", "a,", ",", "b,", ","]
    (warning,) = warnings(read_rows(saved("\n".join(lines)), "y", audit="model"))
    assert "a row with no prediction: row 5, row 7." in warning
    named = [f"r{i},{line}" for i, line in enumerate(lines)]
    assert read_rows(saved("\n".join(named)), "y", audit="model").working.sum() == 4
