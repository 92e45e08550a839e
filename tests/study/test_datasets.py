import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.study.folders import manifest, rows
from wla.data import datasets
from wla.errors import InputError


def spreadsheet(path, count=40, seed=0):
    rng = np.random.default_rng(seed)
    lines = [f"{rng.normal(i % 2):.3f},{'ab'[i % 2]},{rng.normal():.3f}" for i in range(count)]
    Path(path).write_text("\n".join(["dose,kind é,noise", *lines, "0.5,,0.5"]), encoding="utf-8")


def test_iris_is_two_species_unscaled_and_iris3_is_all():
    two, three = datasets.iris(), datasets.iris3()
    assert np.bincount(two.y).tolist() == [50, 50]
    assert np.bincount(three.y).tolist() == [50, 50, 50]
    assert two.X[0].tolist() == [5.1, 3.5, 1.4, 0.2]


def test_pima_is_standardised():
    pima = datasets.pima()
    assert sorted(np.bincount(pima.y)) == [268, 500]
    assert np.allclose(pima.X.mean(axis=0), 0) and np.allclose(pima.X.std(axis=0), 1)


def test_cubes_follow_their_rules():
    linear, xor = datasets.cube_linear(1100, 0), datasets.cube_xor(1100, 0)
    assert linear.X.shape == (1100, 3) and linear.X.min() >= 0 and linear.X.max() < 1
    assert linear.y.tolist() == [x >= 0.5 for x, _, _ in linear.X]
    assert xor.y.tolist() == [(x >= 0.5) ^ (y >= 0.5) ^ (z >= 0.5) for x, y, z in xor.X]
    assert datasets.cube_xor(50, 0).name == "cube_xor(rows=50, seed=0)"


def test_a_file_is_studied_at_sizes_that_fit_it(ok):
    spreadsheet("=my, data.csv")
    err = ok(
        "-m dataset=file 'dataset.path==my, data.csv' 'dataset.label=kind é' "
        "dataset.ignore=[noise] filter=loo trials=3 output=out"
    ).err
    assert {(r["dataset"], r["t"], r["w"]) for r in rows("out")} == {("'=my, data.csv", "32", "8")}
    assert "1 row without a label" in err


def test_the_readers_advice_is_in_terms_of_keys(wla):
    spreadsheet("a.csv")
    ran = wla("dataset=file dataset.path=a.csv dataset.label=kind2")
    assert ran.refused("kind2", "dataset.label=") and "--label" not in ran.err


def test_a_sweep_over_files_needs_distinct_names(ok, wla):
    Path("other").mkdir()
    for seed, name in enumerate(["a.csv", "b.csv", "other/a.csv"]):
        spreadsheet(name, seed=seed)
    command = "-m dataset=file 'dataset.label=kind é' filter=loo trials=1 dataset.path=a.csv,"
    ok(f"{command}b.csv output=out")
    assert list(manifest("out")["checksums"]) == ["a.csv", "b.csv"]
    assert wla(f"{command}other/a.csv").refused("different names")


def test_changed_data_are_refused_and_moved_data_are_not(ok, wla):
    spreadsheet("a.csv")
    command = "dataset=file 'dataset.label=kind é' filter=loo trials=2 output=out dataset.path="
    ok(f"{command}a.csv")
    Path("moved").mkdir()
    shutil.copy("a.csv", "moved")
    ok(f"{command}moved/a.csv")
    spreadsheet("a.csv", seed=1)
    assert wla(f"{command}a.csv").refused("a.csv", "changed")


def test_a_uci_set_goes_through_the_same_reader(ok, monkeypatch):
    spreadsheet("download.csv")
    monkeypatch.setattr("wla.data.uci.fetch", {7: Path("download.csv")}.get)
    ok("dataset=uci dataset.id=7 'dataset.label=kind é' filter=loo trials=1 output=uci")
    ok("dataset=file dataset.path=download.csv 'dataset.label=kind é' trials=1 output=file")
    assert manifest("uci")["checksums"]["uci_7"] == manifest("file")["checksums"]["download.csv"]


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("breast_cancer", (569, 30), 2),
        ("wine", (178, 13), 3),
        ("digits", (1797, 64), 10),
        ("car", (1728, 21), 4),
        ("krkp", (3196, 73), 2),
        ("votes", (435, 48), 2),
    ],
)
def test_the_other_sets_have_their_published_sizes(name, shape, classes):
    data = getattr(datasets, name)()
    assert (data.name, data.X.shape, len(data.classes)) == (name, shape, classes)
    if name in ("breast_cancer", "wine"):
        assert np.allclose(data.X.mean(axis=0), 0) and np.allclose(data.X.std(axis=0), 1)
    else:
        assert (data.X.min(), data.X.max()) == (0, 1)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_users_frames_give_the_same_set_as_arrays(library):
    columns, labels = {"a": [1, 2, 3], "b": [0.5, 0, 1], "c": [True, False, True]}, list("xyx")
    expected = datasets.Dataset.of("own", np.array([*columns.values()]).T, labels)
    for y in (library.Series(labels), library.DataFrame({"y": labels})):
        assert datasets.Dataset.returned("own", (library.DataFrame(columns), y)) == expected


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.eye(2), r"must return \(X, y\)"),
        ((np.empty((2, 0)), [0, 1]), "X of own .* shape"),
        ((np.eye(3), [0, 1]), "each of 3 rows"),
        ((np.eye(3), [0, 1, np.nan]), "missing"),
        ((np.eye(3), ["a", "b", None]), "missing"),
        ((np.eye(3), pd.Series(["a", "b", None], dtype="string")), "missing"),
        ((np.eye(3), [0.1, 0.2, 0.3]), "measurements"),
        ((np.eye(3), [1, 1, 1]), "one class"),
    ],
)
def test_what_is_no_data_set_is_refused(value, words):
    with pytest.raises(InputError, match=words):
        datasets.Dataset.returned("own", value)


OTHER_INPUTS = """
import numpy as np, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

y = np.arange(60) % 2

def texts(good="good"): return [f"a {good if label else 'poor'} film" for label in y], y
def series(good="good"): return pd.Series(texts(good)[0]), y
def sparse(good="good"): return CountVectorizer().fit_transform(texts(good)[0]), y
def frame(good="good"): return pd.DataFrame({"word": pd.Categorical(texts(good)[0]), "n": 1}), y
def counts(good="good"): return pd.DataFrame({"word": y * len(good), "n": 1}), y

def reader(): return make_pipeline(CountVectorizer(), MultinomialNB())
def bayes(): return MultinomialNB()
def by_name():
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["word"])), MultinomialNB())
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "classifier"),
    [
        *(("texts", "reader"), ("series", "reader"), ("sparse", "bayes")),
        *(("frame", "by_name"), ("counts", "by_name")),
    ],
)
def test_a_data_set_returns_what_its_classifier_takes(ok, wla, dataset, classifier):
    Path("films.py").write_text(OTHER_INPUTS)
    command = f"dataset=films.{dataset} classifier=films.{classifier} filter=holdout output=out"
    ok(f"{command} trials=1")
    ok(f"{command} trials=2")
    assert [row["errors"] for row in rows("out")] == ["0", "0"]
    Path("films.py").write_text(OTHER_INPUTS.replace('good="good"', 'good="terrific"'))
    assert wla(f"{command} trials=2").refused("data of films", "changed")


def test_texts_without_a_classifier_for_them_get_one_line(wla):
    Path("films.py").write_text(OTHER_INPUTS)
    assert wla("dataset=films.texts trials=1").refused("numbers")
