"""A good classifier for someone with no preference."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class AutoClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: Any, y: Any) -> "AutoClassifier":
        self.chosen_ = LogisticRegression(max_iter=1000).fit(X, y)
        self.classes_ = self.chosen_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.chosen_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.chosen_.predict_proba(X)
