from enum import Enum
from functools import partial

import numpy as np
import pandas as pd
import pytest

import wla
from tests.bounds.problems import blobs
from wla.bound import searched
from wla.filters import BY_NAME, Centred, Holdout, RowScore, Sampled, SplitStatistic
from wla.stats.rank import TIES
from wla.transductive.problem import pose

X, y, X_work, y_work = blobs(30, 5)
bound = partial(wla.worst_likely_bound, X_train=X, y_train=y, X_work=X_work, rng=0)
Colour = Enum("Colour", {"RED": "red", "TAN": "tan"}, type=str)


def test_the_result_carries_its_evidence():
    result = bound()
    assert (result.assignment != result.predictions).sum() == result.errors == 5 * result.rate
    assert (result.filter, result.delta, result.exact) == ("centred", 0.1, True)
    assert str(result).startswith(f"With 90% confidence, at most {result.errors} of these 5 ")
    assert str(bound(delta=0.025)).startswith("With 97.5% confidence")
    assert str(bound(delta=1 - 0.9)) == str(result)


@pytest.mark.parametrize(
    "names",
    [
        ("no", "yes"),
        (False, True),
        (0.5, 1.5),
        (1, "1"),
        ((0, 1), (1, 0)),
        tuple(Colour),
        (-7, 2**70),
    ],
    ids=repr,
)
def test_labels_of_any_type_come_back_as_they_were(names):
    result = bound(y_train=[names[label] for label in y], ties="none")
    expected = [names[label] for label in bound().predictions]
    assert result.predictions.tolist() == expected
    assert list(map(type, result.predictions.tolist())) == list(map(type, expected))
    assert result.errors == bound(ties="none").errors


def test_frames_are_read_by_position():
    result = bound(
        X_train=pd.DataFrame(X, index=np.arange(30)[::-1]),
        y_train=pd.Series(y, index=np.arange(30) + 7, dtype="category"),
        X_work=pd.DataFrame(X_work, index=[3] * 5),
    )
    assert (result.errors, list(result.assignment)) == (bound().errors, list(bound().assignment))


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_the_scale_of_the_inputs_does_not_matter(scale):
    assert (bound(X_train=X * scale, X_work=X_work * scale).assignment == bound().assignment).all()


def test_a_lone_class_is_joined_by_another():
    result = bound(y_train=["ok"] * 30, ties="none")
    assert result.errors >= 1
    assert set(result.assignment) == {"ok", None}


def test_more_classes_never_tighten_a_bound():
    assert bound(classes=[0, 1, 2], filter="loo").errors >= bound(filter="loo").errors


def test_other_predictions_cost_at_most_their_disagreements():
    other = bound().predictions.copy()
    other[0] = 1 - other[0]
    result = bound(predictions=other)
    assert (result.predictions == other).all()
    assert abs(result.errors - bound().errors) <= 1


def test_when_nothing_can_be_rejected_the_result_says_why():
    result = bound(X_train=X[:5], y_train=y[:5], X_work=X_work[:3], delta=0.01)
    assert result.errors == 3
    assert "only 56 splits" in str(result)


def test_an_empty_likely_set_gives_zero():
    class Suspicious(RowScore):
        def scores(self, problem, labels):
            return problem.X[:, 0] > 50

    result = bound(X_work=X_work + 100, filter=Suspicious())
    assert (result.errors, result.assignment, result.empty) == (0, None, True)
    assert "No guess" in result.note


@pytest.mark.parametrize(
    ("t", "w", "delta", "name"),
    [
        (1, 1, 0.1, "centred"),
        (300, 8, 0.0005, "centred"),
        (300, 8, 1e-9, "progressive"),
        (12, 31, 0.1, "progressive"),
        (120, 60, 0.1, "cells"),
        (120, 120, 0.1, "progressive"),
        (40, 2000, 0.1, "progressive"),
        (5000, 8, 0.1, "progressive"),
    ],
)
def test_auto_answers_at_every_size(t, w, delta, name):
    result = wla.worst_likely_bound(*blobs(t, w, gap=6)[:3], delta=delta, rng=0)
    assert result.filter == name
    assert t == 1 or "No guess can be rejected" not in result.note


@pytest.mark.parametrize("name", sorted(BY_NAME.keys() - {"pairs", "complete", "svm"}))
@pytest.mark.parametrize("ties", TIES)
def test_several_deltas_give_what_each_gives_alone(name, ties):
    problem, deltas = pose(X, y, X_work, rng=np.random.default_rng(0)), [0.3, 0.01, 0.1]

    def errors(deltas):
        rng = np.random.default_rng(1)
        return [found.errors for *_, found in searched(problem, BY_NAME[name](), deltas, ties, rng)]

    assert errors(deltas) == [errors([delta])[0] for delta in deltas]


class Fractional(RowScore):
    def scores(self, problem, labels):
        return problem.X[:, 0]


class Undefined(SplitStatistic):
    def statistic(self, problem, labels, held):
        return float("nan")


def spoiled(rows, value):
    rows = rows.copy()
    rows[2, 1] = value
    return rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X_train": spoiled(X, np.nan)}, "X_train has a NaN .* row 2, column 1"),
        ({"X_work": spoiled(X_work, np.inf)}, "X_work has a NaN or infinite .* row 2"),
        ({"X_work": np.ma.masked_greater(X_work, 0)}, "X_work has masked"),
        ({"X_work": X_work[:, :1]}, "X_train has 2 columns but X_work has 1"),
        ({"X_work": X_work[:0]}, "X_work must be a table"),
        ({"X_train": X[:, 0]}, "X_train must be a table"),
        ({"X_work": [[1, 2], [3]]}, "rows of X_work"),
        ({"X_work": [["a", "b"]]}, "real numbers"),
        ({"X_work": X_work * 1j}, "real numbers"),
        ({"X_work": spoiled(X_work, 1e300)}, r"X_work .* 1e\+300 at row 2, column 1.* vanish"),
        ({"y_train": y[1:]}, "y_train has 29 labels for 30 rows"),
        ({"y_train": [None, *y[1:]]}, "y_train has a missing label at position 0"),
        ({"y_train": pd.array([*y[1:], None], "Int64")}, "missing label at position 29"),
        ({"y_train": np.eye(30)}, "one column"),
        ({"predictions": [0, 1]}, "predictions has 2 labels for 5 rows"),
        ({"predictions": ["0"] * 5}, "predictions has the label '0'"),
        ({"predictions": [2] * 5}, "predictions has the label 2, which is not among"),
        ({"classes": [0, 2]}, "y_train has the label 1"),
        *(({"delta": delta}, "delta must be") for delta in (0, 1, float("nan"), "0.1", None)),
        ({"filter": "best"}, "filter must be one of complete"),
        ({"filter": Sampled}, "filter must be"),
        ({"ties": "random"}, "ties must be one of none"),
        ({"rng": -1}, "rng must be"),
        ({"budget": 0}, "budget must be"),
        ({"filter": "pairs"}, "pairs needs t = w"),
        ({"filter": "blocks", "X_work": np.vstack([X, X])}, "blocks needs t >= w"),
        ({"filter": "complete", "X_work": X}, "too large to finish.*use filter=sampled"),
        ({"filter": Fractional()}, "whole number for each row"),
        ({"filter": Undefined()}, "NaN"),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    with pytest.raises(ValueError, match=message) as error:
        bound(**arguments)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("make", [partial(Sampled, 0), partial(Centred, 2.5), partial(Holdout, 1)])
def test_bad_options_are_refused(make):
    with pytest.raises(ValueError, match="must be"):
        make()


def test_many_separate_classes_cost_nothing():
    labels = np.random.default_rng(0).permutation(1950) % 60
    result = wla.worst_likely_bound(labels[:1800, None], labels[:1800], labels[1800:, None], rng=0)
    assert result.errors <= 4
