"""The reference files beside the checkout, if they are there."""

import numpy as np
import pytest

from wla.errors import InputError
from wla.spreadsheet import coordinates, read_rows


@pytest.fixture
def read(shared):
    return lambda name, label, **options: read_rows(shared / "inputs" / name, label, **options)


@pytest.mark.parametrize(
    ("name", "label", "options", "rows", "working", "classes"),
    [
        ("study.csv", "outcome", {}, 60, 8, 2),
        ("study_spreadsheet.csv", "outcome", {}, 60, 8, 2),
        ("study_gaps.csv", "outcome", {}, 60, 8, 2),
        ("titles.csv", "liked", {}, 32, 3, 2),
        ("average_category.csv", "kind", {}, 40, 6, 2),
        ("na_class.csv", "region", {"classes": "NA"}, 40, 5, 3),
        ("genotype.csv", "genotype", {"classes": "AA,Aa,aa"}, 40, 5, 3),
        ("no_header.csv", 3, {"header": False}, 40, 5, 2),
        ("bool_predictions.csv", "sick", {"predictions": "model"}, 40, 5, 2),
        ("tiny.arff", "kind", {}, 40, 5, 2),
    ],
)
def test_rows_and_classes(name, label, options, rows, working, classes, read):
    found = read(name, label, **options)
    assert (len(found.labels), found.working.sum(), len(found.classes)) == (rows, working, classes)


@pytest.mark.parametrize(
    ("name", "label", "column", "treatment"),
    [
        ("study.csv", "outcome", "sample_id", "identifier"),
        ("study_gaps.csv", "outcome", "dose", "numbers"),
        ("genotype_input.csv", "colour", "genotype", "3 categories"),
        ("dash_numbers.csv", "kind", "b", "numbers, standardised; 24 missing"),
        ("sample_code.csv", "kind", "Sample code number", "identifier"),
    ],
)
def test_columns(name, label, column, treatment, read):
    assert treatment in {each.name: each.treatment for each in read(name, label).inputs()}[column]


@pytest.mark.parametrize(
    ("name", "label", "message"),
    [
        ("genotype.csv", "genotype", "'AA', 'Aa', 'aa'"),
        ("no_header.csv", "3", "header row seems to be missing"),
        ("no_header.csv", "elm", "header row seems to be missing"),
    ],
)
def test_refusals(name, label, message, read):
    with pytest.raises(InputError, match=message):
        read(name, label)


def test_na_beside_blanks_gets_a_warning(read):
    assert "may be a class" in read("na_class.csv", "region").warnings[0]


def test_readings_below_a_limit_draw_no_neighbour_to_the_median(read):
    rows = read("below_limit.csv", "water")
    X = coordinates(rows.inputs())
    distances = np.linalg.norm(X[~rows.working] - X[rows.numbers == 19], axis=1)
    assert rows.labels[~rows.working][distances.argmin()] == "unsafe"
