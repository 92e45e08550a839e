"""Classes, the predictions that are matched to them, and files without a header."""

import pytest

from tests.tables import book, clean, text
from wla.errors import InputError, option, options_as
from wla.spreadsheet import read_rows

ROWS = clean()


@pytest.fixture
def read(saved):
    """Read a table with these labels, and perhaps a column `model`."""

    def run(labels, model=None, **options):
        rows = [
            [f"{i}.5", y, m] for i, (y, m) in enumerate(zip(labels, model or labels, strict=True))
        ]
        return read_rows(saved([["x", "y", "model"], *rows]), "y", **options)

    return run


@pytest.mark.parametrize("name", ["NA", "?", "null", "NaN"])
def test_a_named_class_is_never_a_gap(name, read):
    labels = [name, "EU", "", name, "N/A"]
    assert read(labels, classes=name).labels.tolist() == [name, "EU", "", name, ""]
    unnamed = read(labels)
    assert unnamed.working.sum() == 4
    assert f"'{name}'" in unnamed.warnings[0] and "may be a class" in unnamed.warnings[0]


@pytest.mark.parametrize("named", ["AA,Aa,aa", ["AA", "aa"]])
def test_named_spellings_stay_apart(named, read):
    labels = ["AA", "Aa", "aa", "", "AA"]
    rows = read(labels, ["aa"] * 5, classes=named, predictions="model")
    assert rows.labels.tolist() == labels
    assert (rows.predictions.tolist(), rows.find_class("Aa", "positive")) == (["aa"], "Aa")


def test_merging_never_leaves_one_class_unasked(read):
    with pytest.raises(InputError, match=r"'AA', 'Aa', 'aa' differ only .* --classes"):
        read(["AA", "Aa", "aa", ""])
    assert read(["Pass", "Pass", "pass", ""], classes="pass").classes == ["pass"]
    assert read(["1", "1.0", ""]).classes == ["1"]


def test_merged_spellings_get_a_warning(read):
    rows = read(["ill", "ILL", "ill", "well", ""])
    assert rows.classes == ["ill", "well"] and "'ILL' as 'ill'" in rows.warnings[0]


def test_a_typed_class_is_matched_or_refused(read):
    rows = read(["TRUE", "FALSE", ""])
    assert {rows.find_class(name, "positive") for name in ("true", True, 1, "1")} == {"TRUE"}
    with pytest.raises(InputError, match="--positive names 'ill', but the classes are 'FALSE'"):
        rows.find_class("ill", "positive")


@pytest.mark.parametrize(
    ("labels", "model", "expected"),
    [
        (["TRUE", "FALSE"], ["1", "0.0"], ["TRUE", "FALSE"]),
        (["0", "1"], ["True", "False"], ["1", "0"]),
        (["1", "2"], ["True", "2"], ["True", "2"]),
        (["elm", "oak"], ["OAK", "ash"], ["oak", "ash"]),
    ],
)
def test_predictions_are_matched_to_classes(labels, model, expected, read):
    rows = read([*labels, "", ""], ["", "", *model], predictions="model")
    assert rows.predictions.tolist() == expected
    assert rows.given_classes == sorted(labels)
    assert rows.classes == sorted({*labels, *expected})


def test_scores_are_no_predictions(read):
    with pytest.raises(InputError, match="'model' looks continuous"):
        read(["0", "1", *[""] * 9], [f"0.{i + 11}" for i in range(11)], predictions="model")


def test_an_audit_needs_every_prediction_and_no_input(saved, read):
    table = [["truth", "model"], ["cat", "Cat"], ["dog", "cat"], ["", "fox"], ["", "dog"]]
    rows = read_rows(saved(table), "truth", audit="model")
    assert rows.audited.tolist() == ["cat", "cat", "fox", "dog"]
    assert (rows.predictions.tolist(), rows.columns) == (["fox", "dog"], [])
    with pytest.raises(InputError, match="row 3: a row has no prediction"):
        read(["a", "b", ""], ["a", "", "b"], audit="model")


def test_an_audit_keeps_rows_without_inputs_and_takes_many_classes(saved):
    table = [["note", "truth", "model"], *([i % 2 * "x", f"c{i}", f"c{i}"] for i in range(150))]
    rows = read_rows(saved(table), 2, audit=3, working=saved([["model"], ["c1"], ["new"]]))
    assert (len(rows.labels), rows.predictions.tolist()) == (152, ["c1", "new"])


@pytest.mark.parametrize("form", [text, lambda rows: book(data=rows)])
def test_without_a_header_columns_go_by_number(form, saved):
    known = [row for row in ROWS[1:] if row[-1]]
    new = [row[:-1] for row in ROWS[1:] if not row[-1]]
    rows = read_rows(saved(form(ROWS[1:])), 5, header=False, ignore="1,4")
    assert rows.labels.tolist() == [row[-1] for row in ROWS[1:]]
    assert (rows.numbers[0], [column.name for column in rows.columns]) == (1, ["2", "3"])
    backwards = [saved(form([row[::-1] for row in part])) for part in (known, new)]
    rows = read_rows(backwards[0], "1", header=False, working=backwards[1])
    assert rows.columns[2].numbers[-4:].tolist() == [float(row[1]) for row in new]


@pytest.mark.parametrize("label", [5, "stays", "leaves", "outcome", None])
@pytest.mark.parametrize("start", [1, 4])  # From row 4, the first label is blank.
def test_a_missing_header_is_named(label, start, saved):
    with pytest.raises(InputError, match=r"header row seems to be missing.*--no-header"):
        read_rows(saved([["x", *row[1:]] for row in ROWS[start:]]), label)


@pytest.mark.parametrize(
    ("names", "label"),
    [("0,1,2", "2"), ("400.5,410.5,kind", "kind"), ("2019,2020,2021", "2021"), ("a,b,kind", 3)],
)
def test_names_may_be_numbers_and_a_label_may_go_by_number(names, label, saved):
    rows = read_rows(saved([names.split(","), *([i / 2, 3, i % 3] for i in range(9))]), label)
    assert rows.labels.tolist() == list("012012012")


def test_messages_name_options_as_their_reader_types_them(saved):
    path = saved([["--label x", "y"], ["1", "a"]])
    for style, named, off in [
        ("flag", "--label", "--no-header"),
        ("argument", "label=", "header=False"),
        ("key", "dataset.label=", "dataset.header=False"),
    ]:
        with options_as(style), pytest.raises(InputError) as caught:
            assert option("header", False) == off
            read_rows(path, "z")
        assert f"({named}); its columns are '--label x'" in str(caught.value)
