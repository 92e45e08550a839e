"""A good classifier for someone with no preference."""

import warnings
from math import isqrt, sqrt
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from wla.classifiers.adapted import Boosting

FOLDS = 5
STANDARD_ERRORS = 2
# The remaining folds are skipped if, after this many rows, the rival's lead is outside this range.
ENOUGH_ROWS, UNDECIDED = 1000, (-1, 4)

# The weights of words are small. With the usual penalty, logistic regression would hardly use them,
# and its rival would win some fits and lose others.
SPARSE_C = 10

KERNEL_ROWS = 2000  # The time to fit a kernel machine grows with the square of the rows.
KERNEL_WORK = 5 * 10**7  # The most pairs of rows, times values in a row, in its contest.
BOOSTING_ROWS = 10_000  # The most rows in boosting's contest.
BOOSTING_WIDTH = 500  # The most columns, times trees in a round, that boosting is tried on.
BATCH = 2000  # Rows scored at a time, since a kernel machine scores each pair of classes.


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression, unless a flexible model clearly beats it in cross-validation.

    A stable learner concedes fewer rows, so logistic regression gets the benefit of the doubt. The
    choice is made inside `fit`, from that fit's own rows, and so the bound covers it.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        self.classes_ = np.unique(y)
        # Centring would fill a sparse matrix. Most of its words are in none of a fit's few rows.
        self.scaling_ = None if issparse(X) else _scaling(X)
        self.columns_ = np.union1d(X.indices, [0]) if issparse(X) else None
        # Such as that the classes are many, or that a solver stopped early. The bound covers both.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            scaled = self._scaled(X)
            self.chosen_ = LogisticRegression(C=SPARSE_C if issparse(X) else 1, max_iter=1000)
            if len(self.classes_) == 1:
                self.chosen_ = DummyClassifier()
            elif contest := _contest(scaled, len(self.classes_)):
                rival, size = contest
                rows = _sample(X, size)
                if _beats(rival, self.chosen_, scaled[rows], y[rows]):
                    self.chosen_ = rival
            self.chosen_.fit(scaled, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._ask("predict", X)

    def decision_function(self, X: Any) -> np.ndarray:
        return self._ask("decision_function", X)

    @available_if(lambda self: hasattr(self.chosen_, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._ask("predict_proba", X)

    def _ask(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._scaled(validate_data(self, X, accept_sparse="csr", dtype=float, reset=False))
        batches = gen_batches(X.shape[0], BATCH if isinstance(self.chosen_, SVC) else X.shape[0])
        return np.concatenate([getattr(self.chosen_, method)(X[batch]) for batch in batches])

    def _scaled(self, X: Any) -> Any:
        if self.scaling_ is None:
            return X[:, self.columns_]
        return (X - self.scaling_[0]) / self.scaling_[1]


def _scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's centre and scale. Standardising a 0/1 column would blow up rare categories."""
    measured = ((X != 0) & (X != 1)).any(axis=0) & (np.ptp(X, axis=0) > 0)
    return np.where(measured, X.mean(axis=0), 0), np.where(measured, X.std(axis=0), 1)


def _contest(X: Any, n_classes: int) -> tuple[Any, int] | None:
    """The flexible model that this size affords, if any, and the most rows to try it on."""
    n, columns = X.shape
    if n <= KERNEL_ROWS:
        # The size of a sparse matrix counts only the values that it stores.
        return SVC(C=10), isqrt(KERNEL_WORK * n // max(X.size, 1))
    if columns * (1 if n_classes == 2 else n_classes) > BOOSTING_WIDTH:
        return None
    # The penalty keeps the steps for a rare class from growing without limit.
    boosting = Boosting(
        max_iter=60, learning_rate=0.15, l2_regularization=1, early_stopping=False, random_state=0
    )
    return boosting, BOOSTING_ROWS


def _sample(X: Any, size: int) -> np.ndarray:
    """At most `size` rows, picked by a hash of their values and of which copy of those they are.

    Fits on nearly the same rows then hold nearly the same contest, and so they seldom choose
    differently, which would concede many rows.
    """
    n, rng = X.shape[0], np.random.default_rng(0)
    if n <= size:
        return np.arange(n)
    contents = X @ rng.random(X.shape[1])
    order = contents.argsort(kind="stable")
    copy = np.arange(n) - contents[order].searchsorted(contents[order])
    keys = (2**20 * np.frexp(contents[order])[0] + rng.random(n)[copy]) % 1
    return order[keys.argsort()[:size]]


def _beats(rival: Any, holder: Any, X: Any, y: np.ndarray) -> bool:
    """A sign test on the rows that exactly one of the two gets right."""
    if np.count_nonzero(np.unique(y, return_counts=True)[1] > 1) < 2:
        return False  # Some fold would train on a single class.
    folds = np.argsort(np.argsort(y, kind="stable")) % FOLDS  # Each class is dealt out in turn.
    gains = np.zeros(len(y))
    for fold in np.unique(folds):
        held = folds == fold
        for sign, model in (1, rival), (-1, holder):
            gains[held] += sign * (clone(model).fit(X[~held], y[~held]).predict(X[held]) == y[held])
        lead = gains.sum() / sqrt(np.count_nonzero(gains) or 1)  # In standard errors.
        if np.sum(folds <= fold) >= ENOUGH_ROWS and not UNDECIDED[0] < lead < UNDECIDED[1]:
            break
    return bool(lead > STANDARD_ERRORS)
