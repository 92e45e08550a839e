"""Awkward classifiers to certify."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Blunt(ClassifierMixin, BaseEstimator):
    """A classifier that cannot say how sure it is."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[[0] * len(X)]


class Fickle(Blunt):
    """A classifier with randomness that no parameter reaches."""

    rng = np.random.default_rng(0)

    def predict_proba(self, X):
        return self.rng.dirichlet(np.ones(len(self.classes_)), len(X))
