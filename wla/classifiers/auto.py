"""A good classifier for someone with no preference."""

from math import sqrt
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

FOLDS = 5
STANDARD_ERRORS = 2
KERNEL_ROWS = 2000  # The time to fit a kernel machine grows with the square of the rows.


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression, unless a flexible model clearly beats it in cross-validation.

    A stable learner concedes fewer rows, so logistic regression gets the benefit of the doubt. The
    choice is made inside `fit`, from that fit's own rows, and so the bound covers it.
    """

    def fit(self, X: Any, y: Any) -> "AutoClassifier":
        X, y = validate_data(self, X, y, dtype=float)
        # Standardising a 0/1 column would blow up its rare categories.
        measured = ~np.isin(X, (0, 1)).all(axis=0) & (np.ptp(X, axis=0) > 0)
        self.centre_ = np.where(measured, X.mean(axis=0), 0)
        self.scale_ = np.where(measured, X.std(axis=0), 1)
        X = (X - self.centre_) / self.scale_

        linear = LogisticRegression(max_iter=1000)
        flexible = SVC(C=10) if len(y) <= KERNEL_ROWS else _boosting()
        self.chosen_ = (flexible if _beats(flexible, linear, X, y) else linear).fit(X, y)
        self.classes_ = self.chosen_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.chosen_.predict(self._scaled(X))

    def decision_function(self, X: Any) -> np.ndarray:
        return self.chosen_.decision_function(self._scaled(X))

    @available_if(lambda self: hasattr(self.chosen_, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.chosen_.predict_proba(self._scaled(X))

    def _scaled(self, X: Any) -> np.ndarray:
        return (validate_data(self, X, dtype=float, reset=False) - self.centre_) / self.scale_


def _boosting() -> Any:
    return HistGradientBoostingClassifier(early_stopping=False, random_state=0)


def _beats(rival: Any, holder: Any, X: np.ndarray, y: np.ndarray) -> bool:
    """A sign test on the rows that exactly one of the two gets right."""
    if np.count_nonzero(np.unique(y, return_counts=True)[1] > 1) < 2:
        return False  # Some fold would train on a single class.
    folds = np.argsort(np.argsort(y, kind="stable")) % FOLDS  # Each class is dealt out in turn.
    gains = np.zeros(len(y))
    for held in (folds == fold for fold in np.unique(folds)):
        for sign, model in (1, rival), (-1, holder):
            gains[held] += sign * (clone(model).fit(X[~held], y[~held]).predict(X[held]) == y[held])
    return bool(gains.sum() > STANDARD_ERRORS * sqrt(np.count_nonzero(gains)))
