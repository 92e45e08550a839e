"""A small clean table, and the ways to save it."""

import csv
import io

import numpy as np
import openpyxl

HEADER = ["tag_id", "length", "mass", "river", "outcome"]


def clean(n=40, working=(3, 11, 22, 30), seed=1):
    """Rows of text, header first. Length tells the classes apart."""
    rng = np.random.default_rng(seed)
    rows = [list(HEADER)]
    for i in range(n):
        stays = rng.random() < 0.5
        length, mass = rng.normal(3 if stays else 7, 1), rng.integers(700, 2400)
        label = "" if i in working else "stays" if stays else "leaves"
        rows.append([f"T{i:03}", f"{length:.1f}", str(mass), rng.choice(["Rhône", "Tay"]), label])
    return [[str(cell) for cell in row] for row in rows]


def changed(rows, column, change):
    """`rows` with `change` applied to every data cell of one column."""
    j = rows[0].index(column)
    return [rows[0], *([*row[:j], change(row[j]), *row[j + 1 :]] for row in rows[1:])]


def with_column(rows, name, cells):
    return [[str(cell), *row] for cell, row in zip([name, *cells], rows, strict=True)]


def text(rows, separator=",", end="\n", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return stream.getvalue()


def book(**sheets):
    """A workbook whose numbers are stored as numbers."""

    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append([value(cell) for cell in row])
    return workbook
