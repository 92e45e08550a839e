"""Classifiers by name, and the one for someone with no preference."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

import wla
from tests.bounds.problems import blobs
from wla.classifiers import NAMED, NAMES, auto, by_name
from wla.data.synthetic import xor_cube


def test_studies_use_the_same_names():
    files = {p.stem: p for p in (Path(__file__).parents[2] / "conf/classifier").glob("*.yaml")}
    assert set(files) == set(NAMES)
    for name, (path, options) in NAMED.items():
        assert yaml.safe_load(files[name].read_text()) == {"_target_": path, **options}


def test_names_and_import_paths():
    assert by_name("1nn") is None
    assert by_name("knn").n_neighbors == 3
    assert isinstance(by_name("sklearn.svm.LinearSVC"), LinearSVC)


@pytest.mark.parametrize(
    ("name", "message"),
    [("best", "choose from 1nn, auto"), ("no.such", "cannot build"), ("time.time", "must give")],
)
def test_a_bad_name_gets_one_line(name, message):
    with pytest.raises(ValueError, match=message):
        by_name(name)


def test_auto_stays_linear_unless_that_clearly_loses():
    assert isinstance(by_name("auto").fit(*blobs(100, 0)[:2]).chosen_, LogisticRegression)
    X, y = xor_cube(600, 0)
    model = by_name("auto").fit(1000 * X[:100], y[:100])
    assert isinstance(model.chosen_, SVC)
    assert model.score(1000 * X[100:], y[100:]) > 0.7


def test_auto_turns_to_boosting_on_many_rows(monkeypatch):
    monkeypatch.setattr(auto, "KERNEL_ROWS", 100)
    X = np.random.default_rng(0).normal(size=(200, 1))
    model = by_name("auto").fit(X, np.abs(X[:, 0]) > 0.7)
    assert model.predict_proba([[-2], [0], [2]]).argmax(axis=1).tolist() == [1, 0, 1]


@pytest.mark.parametrize("t", [2, 3, 5, 9])
def test_auto_serves_a_review_on_very_few_rows(t):
    result = wla.worst_likely_bound(
        *blobs(t, 4, n_classes=3)[:3], estimator=by_name("auto"), review=2
    )
    assert "failed" not in result.note
