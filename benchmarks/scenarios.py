"""Tables as people really have them, each with the truth that its certificate is judged by.

The tests run each a few times, and `python -m benchmarks.truth` many times.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier

import wla

T, W = 120, 60
CLASSES = np.array(["ill", "well"], object)
Rng = np.random.Generator


@dataclass(frozen=True)
class Scenario:
    table: pd.DataFrame
    truth: np.ndarray
    options: dict[str, Any] = field(default_factory=dict)
    future: tuple[pd.DataFrame, np.ndarray] | None = None  # Many new rows, and their labels.

    def verdict(self, **more: Any) -> str:
        """Whether `certify` "refused" the table, or said something "true" or "false"."""
        try:
            found = wla.certify(self.table, label="y", **(more | self.options))
        except ValueError:
            return "refused"
        wrong = np.sum(self.truth[np.array(found.rows, int) - 2] != np.array(found.predictions))
        false = wrong > (found.errors or 0)
        if self.future is not None and found.holdout_model is not None:
            rows, labels = self.future
            false |= np.mean(found.holdout_model.predict(rows) != labels) > found.true_error
        return "false" if false else "true"


def _rows(rng: Rng, n: int = T + W, signal: float = 0.7) -> tuple[pd.DataFrame, np.ndarray]:
    y = rng.integers(2, size=n)
    X = rng.normal(signal * y[:, None], 1, (n, 4))
    return pd.DataFrame(X.round(3), columns=[*"abcd"]), CLASSES[y]


def _hidden(X: pd.DataFrame, y: np.ndarray, labelled: Any = None, **more: Any) -> Scenario:
    labelled = np.arange(len(y)) < T if labelled is None else labelled
    return Scenario(X.assign(y=np.where(labelled, y, None)), y, **more)


def _patients(rng: Rng, count: int, rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    X, y = _rows(rng, count)
    patient = np.repeat(np.arange(count), rows)
    visits = X.iloc[patient].reset_index(drop=True) + rng.normal(0, 0.1, (len(patient), 4))
    return visits.round(3).assign(patient_id=[f"P{i:04}" for i in patient]), y[patient]


def _own_model(X: pd.DataFrame, y: np.ndarray) -> Any:
    return ExtraTreesClassifier(10, random_state=0).fit(X[:T], y[:T])


def two_rows_a_patient(rng: Rng) -> Scenario:
    return _hidden(*_patients(rng, (T + W) // 2, 2))


def two_rows_a_patient_with_no_identifier(rng: Rng) -> Scenario:
    X, y = _patients(rng, (T + W) // 2, 2)
    return _hidden(X.drop(columns="patient_id"), y)


def three_rows_a_patient_and_the_true_error(rng: Rng) -> Scenario:
    X, y = _patients(rng, 60, 3)
    return _hidden(X, y, True, options={"true_error": True}, future=_patients(rng, 2000, 1))


def a_record_number_and_the_true_error(rng: Rng) -> Scenario:
    visits = three_rows_a_patient_and_the_true_error(rng)
    numbers = np.repeat(rng.integers(10**6, 10**7, 60), 3)
    table = visits.table.drop(columns="patient_id").assign(mrn=numbers)
    X, y = _rows(rng, 2000)
    return replace(visits, table=table, future=(X.assign(mrn=5 * 10**6), y))


def each_row_twice_and_the_true_error(rng: Rng) -> Scenario:
    X, y = _rows(rng, T)
    options = {"true_error": True}
    return _hidden(pd.concat([X, X]), np.r_[y, y], True, options=options, future=_rows(rng, 2000))


def each_labelled_row_twice(rng: Rng) -> Scenario:
    X, y = _rows(rng, T // 2 + W)
    rows = np.r_[np.repeat(np.arange(T // 2), 2), T // 2 + np.arange(W)]
    return _hidden(X.iloc[rows].reset_index(drop=True), y[rows])


def a_column_filled_in_with_the_label(rng: Rng) -> Scenario:
    X, y = _rows(rng)
    reason = np.where(y == "ill", "fever", "no signs")
    return _hidden(X.assign(reason=np.where(np.arange(len(y)) < T, reason, None)), y)


def own_predictions_left_in(rng: Rng) -> Scenario:
    X, y = _rows(rng)
    return _hidden(X.assign(model=_own_model(X, y).predict(X)), y)


def own_predictions_as_0_and_1(rng: Rng) -> Scenario:
    X, y = _rows(rng)
    return _hidden(X.assign(y_pred=(_own_model(X, y).predict(X) == "ill").astype(int)), y)


def probabilities_beside_the_predictions(rng: Rng) -> Scenario:
    X, y = _rows(rng)
    model = _own_model(X, y)
    X = X.assign(model=model.predict(X), chance=model.predict_proba(X)[:, 1])
    return _hidden(X, y, options={"predictions": "model"})


def an_audit_of_the_confident_rows(rng: Rng) -> Scenario:
    score, y = rng.uniform(0.5, 1, 400), rng.integers(2, size=400)
    predicted = CLASSES[np.where(rng.random(400) < score, y, 1 - y)]
    X = pd.DataFrame({"model": predicted, "score": score.round(3)})
    return _hidden(X, CLASSES[y], score > 0.85, options={"audit": "model"})


def an_audit_that_skipped_the_doubtful_tenth(rng: Rng) -> Scenario:
    score, y = rng.random(2000), rng.integers(2, size=2000)
    predicted = CLASSES[np.where(rng.random(2000) < np.where(score < 0.1, 0.45, 0.01), 1 - y, y)]
    X = pd.DataFrame({"model": predicted, "score": score.round(3)})
    checked = (score > 0.1) & (rng.random(2000) < 0.06)
    return _hidden(X, CLASSES[y], checked, options={"audit": "model"})


def the_newest_rows_unlabelled(rng: Rng) -> Scenario:
    X, _ = _rows(rng, signal=0)
    angle = np.linspace(0, 2, len(X))
    y = CLASSES[(X.a * np.cos(angle) + X.b * np.sin(angle) > 0).astype(int)]
    return _hidden(X.assign(seen=pd.date_range("2024-01-01", periods=len(X)).astype(str)), y)


def yes_or_blank(rng: Rng) -> Scenario:
    X, y = _rows(rng)
    return _hidden(X, y, y == "ill")


def a_placeholder_for_most_unlabelled_rows(rng: Rng) -> Scenario:
    X, y = _rows(rng, 300)
    return Scenario(X.assign(y=[*y[:60], *["TBD"] * 220, *[None] * 20]), y)


def na_as_a_class(rng: Rng) -> Scenario:
    X, _ = _rows(rng)
    return _hidden(X, np.array(["EU", "NA", "AS"], object)[rng.integers(3, size=len(X))])


def classes_that_differ_in_case(rng: Rng) -> Scenario:
    X, y = _rows(rng, signal=3)
    return _hidden(X, np.where(y == "ill", "B", np.where(rng.random(len(y)) < 0.5, "A", "a")))


def measurements(rng: Rng) -> Scenario:
    return _hidden(*_rows(rng))


def every_kind_of_column(rng: Rng) -> Scenario:
    """Rows of patients are picked singly, and the unlabelled ones are appended and numbered on."""
    X, y = _patients(rng, 60, 3)
    X = X.assign(
        seen=pd.date_range("2024-01-01", periods=len(X)).astype(str),
        site=rng.choice(["north", "south", "isle"], len(X), p=[0.6, 0.37, 0.03]),
        dose=np.where(rng.random(len(X)) < 0.2, np.nan, rng.exponential(size=len(X)).round(2)),
    )
    order = rng.permutation(len(X))
    return _hidden(X.iloc[order].reset_index(drop=True).assign(n=range(len(X))), y[order])


def a_measurement_that_separates_the_classes(rng: Rng) -> Scenario:
    return _hidden(*_rows(rng, signal=8))


def patients_with_their_group_named(rng: Rng) -> Scenario:
    X, y = _patients(rng, 60, 3)
    return _hidden(X, y, options={"group": "patient_id"})


def a_random_audit(rng: Rng) -> Scenario:
    confident = an_audit_of_the_confident_rows(rng)
    return _hidden(confident.table, confident.truth, options=confident.options)


MISLEADING: list[Callable[[Rng], Scenario]] = [
    two_rows_a_patient,
    two_rows_a_patient_with_no_identifier,
    three_rows_a_patient_and_the_true_error,
    a_record_number_and_the_true_error,
    each_row_twice_and_the_true_error,
    each_labelled_row_twice,
    a_column_filled_in_with_the_label,
    own_predictions_left_in,
    own_predictions_as_0_and_1,
    probabilities_beside_the_predictions,
    an_audit_of_the_confident_rows,
    an_audit_that_skipped_the_doubtful_tenth,
    the_newest_rows_unlabelled,
    yes_or_blank,
    a_placeholder_for_most_unlabelled_rows,
    na_as_a_class,
    classes_that_differ_in_case,
]
HONEST: list[Callable[[Rng], Scenario]] = [
    measurements,
    every_kind_of_column,
    a_measurement_that_separates_the_classes,
    patients_with_their_group_named,
    a_random_audit,
]
