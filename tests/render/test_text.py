import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wla.files import atomic, write_text
from wla.render.frames import as_csv
from wla.text import for_csv, for_latex, for_markdown, from_csv


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t1", "\r1"])
def test_formulas_are_disarmed(text):
    assert for_csv(text) == "'" + text


@pytest.mark.parametrize("text", ["-1", "+1", "-1.5e3", "-0,5", "+", "-", "a=b", "50%_a", "'x", ""])
def test_numbers_and_plain_text_are_left_alone(text):
    assert for_csv(text) == from_csv(text) == text


@given(st.text("=+-@ \t1a.").filter(bool))
def test_csv_escapes_can_be_undone(text):
    assert from_csv(for_csv(text)) == text


@pytest.mark.parametrize(
    ("text", "markdown", "latex"),
    [
        ("50%_a", r"50%\_a", r"50\%\_a"),
        ("$x$", r"\$x\$", r"\$x\$"),
        ("cube_xor", "cube_xor", r"cube\_xor"),
        ("a|b\nc", r"a\|b c", r"a\textbar{}b c"),
        (r"\input{x}", r"\\input{x}", r"\textbackslash{}input\{x\}"),
        ("[*a*](b)", r"\[\*a\*\](b)", "{[}{*}a{*}{]}(b)"),
        ("<i>", r"\<i\>", r"\textless{}i\textgreater{}"),
    ],
)
def test_markup_is_escaped(text, markdown, latex):
    assert (for_markdown(text), for_latex(text)) == (markdown, latex)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "a.csv"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("ne")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("text", ["a\r=1+1", "a\r\nb", 'a,"b"\n'])
def test_no_cell_breaks_a_row_of_csv(text):
    written = as_csv(pd.DataFrame({"note": [text], "n": [2]}))
    assert list(csv.reader(io.StringIO(written, newline=""))) == [["note", "n"], [text, "2"]]
