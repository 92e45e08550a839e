"""What people pass in gives a true bound or a clear refusal."""

from functools import partial

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    BaggingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from xgboost import XGBClassifier

import wla
from tests.bounds.problems import blobs
from wla.transductive import rows

X, y, X_work, y_work = blobs(40, 12)
SCALE = [1, 0.01]  # So that swapping the columns changes the answer.
bound = partial(wla.worst_likely_bound, rng=0)
LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


class Spy(ClassifierMixin, BaseEstimator):
    """Records the rows that it is given."""

    seen = []  # noqa: RUF012

    def fit(self, X, y):
        self.seen.append(X)
        self.label_ = y[0]
        return self

    def predict(self, X):
        self.seen.append(X)
        return np.full(rows.length(X), self.label_)


def seen_by_a_model(X_train, X_work):
    Spy.seen.clear()
    assert bound(X_train, y, X_work, estimator=Spy()).note.count("skipped") == 0
    return list(Spy.seen)


def same_as_alone(model, X_train, y_train, X_work):
    result = bound(X_train, y_train, X_work, estimator=model)
    assert (
        result.predictions.tolist() == clone(model).fit(X_train, y_train).predict(X_work).tolist()
    )
    assert "skipped" not in result.note
    return result


def named(library, values, names="ab"):
    return library({name: (values * SCALE)[:, "ab".index(name)] for name in names})


@pytest.mark.parametrize("train", LIBRARIES)
@pytest.mark.parametrize("work", LIBRARIES)
def test_columns_are_matched_by_name(train, work):
    result = bound(named(train, X), y, named(work, X_work, "ba"))
    expected = bound(X * SCALE, y, X_work * SCALE)
    assert (result.errors, *result.predictions) == (expected.errors, *expected.predictions)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("ac", "lacks the column 'b'.* has 'c'"),
        ("a", "lacks the column 'b'"),
        ("abc", "column 'c'"),
    ],
)
def test_differing_names_are_refused_by_name(library, names, message):
    with pytest.raises(ValueError, match=message):
        bound(named(library, X), y, library(dict.fromkeys(names, X_work[:, 0])))


def test_repeated_names_serve_only_in_the_same_order():
    train, work = (pd.DataFrame(each[:, [0, 1, 1]], columns=[*"abb"]) for each in (X, X_work))
    assert bound(train, y, work).errors == bound(train.to_numpy(), y, work.to_numpy()).errors
    with pytest.raises(ValueError, match="'b' is repeated"):
        bound(train, y, work.iloc[:, ::-1])


def test_a_lazy_frame_is_refused():
    with pytest.raises(ValueError, match="collect"):
        bound(named(pl.LazyFrame, X), y, named(pl.LazyFrame, X_work))


@pytest.mark.parametrize(
    "kind",
    [
        *(partial(named, library) for library in LIBRARIES[:3]),
        *(sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix),
        lambda values: [f"text {value}" for value in values[:, 0]],
        lambda values: [["text", value] for value in values[:, 0]],
        lambda values: pd.Series(values[:, 0].astype(str)),
        lambda values: pl.Series(values[:, 0].astype(str)),
        lambda values: values.reshape(-1, 2, 1),
    ],
)
def test_an_estimator_gets_the_kind_of_input_that_it_was_given(kind):
    assert set(map(type, seen_by_a_model(kind(X), kind(X_work)))) == {type(kind(X))}


@pytest.mark.parametrize("library", LIBRARIES[:3])
def test_an_array_of_working_rows_takes_the_training_frames_names(library):
    train = named(library, X)
    assert set(map(type, seen_by_a_model(train, X_work))) == {type(train)}


@pytest.mark.parametrize("library", LIBRARIES[:3])
def test_whole_numbers_in_one_frame_may_be_fractions_in_the_other(library):
    whole = X.round().astype(int)
    result = bound(library({"a": whole[:, 0]}), y, library({"a": X_work[:, 0]}))
    assert result.predictions.tolist() == bound(whole[:, :1], y, X_work[:, :1]).predictions.tolist()


def test_categories_that_differ_are_joined_in_an_order_that_hides_the_split():
    train = pd.DataFrame({"site": pd.Categorical(["b", "c"] * 20)})
    work = pd.DataFrame({"site": pd.Categorical(["a", "c"] * 6)})
    _, _, *for_witnesses = seen_by_a_model(train, work)
    assert {tuple(frame["site"].cat.categories) for frame in for_witnesses} == {("a", "b", "c")}


def test_xgboost_takes_categories_that_differ():
    train = pd.DataFrame({"site": pd.Categorical(np.array([*"abcd"])[2 * y + (X[:, 0] > 1)])})
    work = pd.DataFrame({"site": pd.Categorical(["d", "a"] * 6)})
    same_as_alone(XGBClassifier(n_estimators=3, enable_categorical=True), train, y, work)


def test_xgboost_takes_a_split_that_lacks_a_class_and_keeps_its_own_seed():
    rare = np.where(np.arange(40) == 7, 1, 2 * y)
    model = XGBClassifier(n_estimators=3, subsample=0.5)
    for seed in range(4):
        result = bound(X, rare, X_work, estimator=model, rng=seed)
        assert "skipped" not in result.note
        assert (result.model.predict_proba(X) == clone(model).fit(X, rare).predict_proba(X)).all()


def test_texts_and_dictionaries():
    texts = [f"{'good' if label else 'bad'} film {i}" for i, label in enumerate([*y, *y_work])]
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    assert same_as_alone(model, texts[:40], y, texts[40:]).errors <= 3
    records = [dict.fromkeys(text.split(), 1) for text in texts]
    same_as_alone(make_pipeline(DictVectorizer(), MultinomialNB()), records[:40], y, records[40:])


@pytest.mark.parametrize("estimator", [MultinomialNB(), None])
def test_a_wide_sparse_matrix_is_never_made_dense(estimator, monkeypatch):
    labels = np.arange(200) % 2
    wide = sparse.csr_array((np.ones(200), (np.arange(200), labels * 9999)), shape=(200, 2**18))
    monkeypatch.setattr(rows, "dense", None)
    result = bound(wide[:180], labels[:180], wide[180:], estimator=estimator, review=2)
    assert result.predictions.tolist() == labels[180:].tolist()
    assert result.errors <= 2


def test_a_model_that_needs_dense_rows_still_gets_them():
    result = bound(sparse.csr_array(X), y, sparse.csr_array(X_work), estimator=GaussianNB())
    assert result.errors == bound(X, y, X_work, estimator=GaussianNB()).errors


def test_float_labels_weigh_the_class_that_is_named():
    model = LogisticRegression(class_weight={1.0: 50, 2.0: 1})
    assert (same_as_alone(model, X, y + 1.0, X_work).predictions == 1).mean() > 0.5
    same_as_alone(model, X, [(1, 2.0)[label] for label in y], X_work)


@pytest.mark.parametrize("names", [(0.5, 1.5), ((0, 1), (1, 0)), (1, "1")], ids=repr)
def test_labels_that_scikit_learn_refuses_come_back_as_they_were(names):
    result = bound(X, [names[label] for label in y], X_work, estimator=GaussianNB())
    assert result.predictions.tolist() == [names[k] for k in GaussianNB().fit(X, y).predict(X_work)]
    assert result.model.predict(X_work).tolist() == result.predictions.tolist()
    with pytest.raises(ValueError, match="class_weight needs"):
        bound(X, [names[k] for k in y], X_work, estimator=LogisticRegression(class_weight={1: 9}))


def test_the_model_is_the_callers_own_fit():
    model = RandomForestClassifier(5, random_state=3)
    own = clone(model).fit(X, y)
    for filter in "auto", "double", wla.filters.Holdout(retrain=True):
        result = bound(X, y, X_work, estimator=model, filter=filter)
        assert (result.model.predict_proba(X_work) == own.predict_proba(X_work)).all()
    assert not hasattr(model, "classes_")


def test_the_model_is_the_one_behind_the_predictions():
    result = bound(X, y, X_work, estimator=GaussianNB(), filter="holdout")
    assert result.model.class_count_.sum() == 32
    assert (result.model.predict(X_work) == result.predictions).all()
    assert bound(X, y, X_work).model is None
    assert bound(X, y, X_work, estimator=GaussianNB(), predictions=y_work).model is None


FITTED = LogisticRegression().fit(X, y)
FROZEN = FrozenEstimator(FITTED)
PIPELINE = Pipeline([("model", GaussianNB())])


@pytest.mark.parametrize(
    "estimator",
    [
        FROZEN,
        CalibratedClassifierCV(FROZEN),
        make_pipeline(StandardScaler(), FROZEN),
        make_pipeline(FrozenEstimator(StandardScaler().fit(X)), GaussianNB()),
        VotingClassifier([("a", GaussianNB()), ("b", BaggingClassifier(FROZEN))]),
        GridSearchCV(PIPELINE, {"model": [GaussianNB(), FROZEN]}),
        GridSearchCV(PIPELINE, [{"model": (make_pipeline(FROZEN),)}]),
        make_pipeline(SelectFromModel(FITTED, prefit=True), GaussianNB()),
        *(
            make_pipeline(FunctionTransformer(function), GaussianNB())
            for function in [
                FITTED.predict_proba,
                make_pipeline(FunctionTransformer(), FITTED).predict_proba,
                lambda X: FITTED.predict_proba(X),
                partial(lambda X, model: model.predict_proba(X), model=FROZEN),
            ]
        ),
    ],
    ids=range(12),
)
def test_a_frozen_step_is_refused_at_any_depth(estimator):
    with pytest.raises(ValueError, match=r"frozen \w+, .* unfitted .*predictions="):
        bound(X, y, X_work, estimator=estimator)


def test_a_fitted_estimator_is_refitted():
    assert bound(X, 1 - y, X_work, estimator=FITTED).model.coef_[0, 0] < 0 < FITTED.coef_[0, 0]


@pytest.mark.parametrize(
    "estimator",
    [
        GridSearchCV(PIPELINE, {"model": [ExtraTreeClassifier()]}, cv=2),
        CalibratedClassifierCV(DecisionTreeClassifier(), cv=ShuffleSplit(1, test_size=0.5)),
    ],
    ids=["grid", "splitter"],
)
def test_the_seed_reaches_randomness_in_a_grid_or_a_splitter(estimator):
    before, probe = repr(estimator), blobs(200, 0, seed=1)[0]
    a, b, c = (bound(X, y, X_work, estimator=estimator, rng=seed) for seed in (1, 1, 2))
    assert a.errors == b.errors
    assert (a.model.predict_proba(probe) == b.model.predict_proba(probe)).all()
    assert (a.model.predict_proba(probe) != c.model.predict_proba(probe)).any()
    assert repr(estimator) == before


def test_a_step_that_was_fitted_without_labels_may_be_called():
    scale = FunctionTransformer(StandardScaler().fit(np.vstack([X, X_work])).transform)
    same_as_alone(make_pipeline(scale, GaussianNB()), X, y, X_work)


def test_a_stack_of_models_is_a_classifier_with_confidence():
    stack = StackingClassifier([("a", GaussianNB())], cv=2)
    assert bound(X, y, X_work, estimator=stack, review=3).note == ""


def test_folds_that_serve_one_fit_are_refused():
    with pytest.raises(ValueError, match="give a splitter"):
        bound(X, y, X_work, estimator=GridSearchCV(GaussianNB(), {}, cv=ShuffleSplit().split(X)))


def test_a_frame_without_names_is_read_by_position():
    result = bound(named(pd.DataFrame, X), y, pd.DataFrame(X_work * SCALE))
    assert result.predictions.tolist() == bound(X * SCALE, y, X_work * SCALE).predictions.tolist()


@pytest.mark.parametrize(
    ("frame", "codes"),
    [
        (
            lambda names: pl.DataFrame({"name": names}, {"name": pl.Categorical}),
            lambda frame: frame["name"].to_physical().to_list(),
        ),
        (
            lambda names: pa.table({"name": pa.array(names).dictionary_encode()}),
            lambda frame: frame["name"].combine_chunks().indices.to_pylist(),
        ),
    ],
    ids=["polars", "arrow"],
)
def test_codes_of_categories_do_not_follow_the_callers_order(frame, codes):
    numbers = np.random.default_rng(0).permutation(52).tolist()
    names = [f"{number:02}" for number in numbers]
    assert codes(rows.stack(*rows.matched(frame(names[:40]), frame(names[40:])))) == numbers


@pytest.mark.parametrize("train", LIBRARIES[:3])
@pytest.mark.parametrize("work", LIBRARIES[:3])
def test_columns_of_different_types_are_joined(train, work):
    first = train({"text": ["a", "b"], "flag": [True, False], "dose": [0.5, 1.5]})
    second = work({"text": ["c"], "flag": [0.5], "dose": [None]})
    stacked = nw.from_native(rows.stack(*rows.matched(first, second)))
    assert stacked.schema.dtypes() == [nw.String, nw.Float64, nw.Float64]
    assert stacked["flag"].to_list() == [1, 0, 0.5]
