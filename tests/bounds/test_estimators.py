import logging
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import wla
from tests.bounds.problems import blobs
from wla.filters import Centred, Holdout, Sampled, Svm
from wla.transductive.problem import pose


class Nearest(ClassifierMixin, BaseEstimator):
    """A quick 1-NN that records its fits."""

    fitted = []  # noqa: RUF012

    def fit(self, X, y):
        self.X_, self.y_ = X, y
        self.fitted.append((X.tobytes(), y.tobytes()))
        return self

    def predict(self, X):
        return self.y_[((X[:, None] - self.X_) ** 2).sum(axis=2).argmin(axis=1)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "filter",
    ["complete", Sampled(12), "blocks", "pairs", "loo", Centred(12), Holdout(0.5)],
    ids=str,
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_1nn_estimator_matches_the_kernels_and_no_fit_repeats(filter, n_classes):
    filter = wla.bound.as_filter(filter)
    for seed in range(3):
        data = blobs(3 if filter.name == "pairs" else 8, 3, seed, n_classes)[:3]
        posed = partial(pose, *data, classes=range(n_classes))
        plain = posed(rng=np.random.default_rng(seed))
        problem = posed(estimator=Nearest(), rng=np.random.default_rng(seed))
        Nearest.fitted.clear()
        errors = [
            [found.errors for *_, found in wla.bound.searched(p, filter, [0.2, 0.5], "shared", rng)]
            for p, rng in [(plain, np.random.default_rng(1)), (problem, np.random.default_rng(1))]
        ]
        assert errors[0] == errors[1]
        assert len(set(Nearest.fitted)) == len(Nearest.fitted) <= filter.fits(problem)


def test_a_pipeline_gets_its_frame_and_labels_and_is_left_unchanged():
    X = pd.DataFrame(
        {"site": list("ab") * 12, "dose": np.arange(24) % 5}, index=np.arange(24)[::-1]
    )
    y = X["site"].map({"a": "yes", "b": "no"})
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["site"])),
        LogisticRegression(class_weight={"yes": 1, "no": 1}),
    )
    before = repr(model.get_params())
    bound = wla.worst_likely_bound(X[:20], y[:20], X[20:], estimator=model, rng=0)
    assert bound.predictions.tolist() == ["yes", "no", "yes", "no"]
    assert (bound.filter, bound.errors < 4) == ("progressive", True)
    assert repr(model.get_params()) == before
    assert not hasattr(model[-1], "coef_")


def test_auto_bounds_the_estimator_trained_on_all_rows():
    X_train, y_train, X_work, _ = blobs(60, 40, gap=1)
    model = KNeighborsClassifier(3)
    bound = wla.worst_likely_bound(X_train, y_train, X_work, estimator=model, rng=0)
    assert (bound.predictions == model.fit(X_train, y_train).predict(X_work)).all()


@pytest.mark.parametrize(
    ("max_fits", "name"), [(784, "centred"), (5, "progressive"), (4, "holdout")]
)
def test_auto_is_the_tightest_filter_that_the_fits_allow(max_fits, name):
    data = blobs(6, 2)[:3]
    assert wla.worst_likely_bound(*data, estimator=Nearest(), max_fits=max_fits).filter == name


def test_a_random_estimator_follows_the_seed():
    bound = partial(wla.worst_likely_bound, *blobs(30, 20)[:3], rng=5)
    a, b = (bound(estimator=DummyClassifier(strategy="uniform")) for _ in range(2))
    assert (a.predictions == b.predictions).all()


def test_the_number_of_fits_is_announced_and_limited(caplog):
    bound = partial(
        wla.worst_likely_bound, *blobs(20, 2)[:3], estimator=Nearest(), filter=Sampled(9)
    )
    with pytest.raises(ValueError, match=r"up to 40 fits, more than max_fits=39; .*predictions="):
        bound(max_fits=39)
    with caplog.at_level(logging.INFO, "wla"):
        bound(max_fits=40)
    assert "needs up to 40 fits" in caplog.text


def test_a_failing_estimator_never_becomes_a_bound():
    class Broken(Nearest):
        def fit(self, X, y):
            if len(self.fitted) > 3:
                raise ZeroDivisionError("the estimator's own")
            return super().fit(X, y)

    Nearest.fitted.clear()
    with pytest.raises(ZeroDivisionError, match="own"):
        wla.worst_likely_bound(*blobs(12, 2)[:3], estimator=Broken(), filter="complete", rng=0)


@pytest.mark.parametrize("estimator", [LinearRegression(), SVC, "svc"])
def test_only_classifiers_are_estimators(estimator):
    with pytest.raises(ValueError, match="estimator must be"):
        wla.worst_likely_bound(*blobs(12, 2)[:3], estimator=estimator)


def test_a_precomputed_kernel_is_refused():
    X, y, X_work, _ = blobs(12, 2)
    with pytest.raises(ValueError, match="precomputed"):
        wla.worst_likely_bound(X @ X.T, y, X_work @ X.T, estimator=SVC(kernel="precomputed"))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm_scores_cover_the_leave_one_out_errors(kernel):
    X, y, X_work, y_work = blobs(38, 2, gap=2.5)
    machine = SVC(kernel=kernel, gamma=0.5)
    problem = pose(X, y, X_work, estimator=machine, rng=np.random.default_rng(0))
    labels = problem.completed(y_work)
    missed, scores = wla.filters.Loo().scores(problem, labels), Svm().scores(problem, labels)
    assert 0 < missed.sum() <= scores.sum() < 40
    assert scores[missed].all()
    assert (Svm(steps=4).scores(problem, labels) // 4 == scores).all()


def test_svm_bounds_an_svc_with_any_number_of_classes():
    X_train, y_train, X_work, _ = blobs(30, 2, n_classes=3)
    bound = partial(wla.worst_likely_bound, X_train, y_train, X_work, filter="svm", rng=0)
    assert (bound().predictions == SVC().fit(X_train, y_train).predict(X_work)).all()
    with pytest.raises(ValueError, match="svm needs estimator=SVC"):
        bound(estimator=LogisticRegression())
