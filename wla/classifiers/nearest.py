"""The built-in 1-NN as an estimator, for callers who want a fitted model."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin

from wla.transductive.classifier import NearestNeighbour, SparseNeighbour


class NearestNeighbourClassifier(ClassifierMixin, BaseEstimator):
    """By Euclidean distance, with ties going to the earlier training row."""

    def fit(self, X: Any, y: Any) -> "NearestNeighbourClassifier":
        self.rows_ = X
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        return self

    def predict(self, X: Any) -> np.ndarray:
        if sparse.issparse(self.rows_):
            both: NearestNeighbour = SparseNeighbour(sparse.vstack([self.rows_, X], "csr"))
        else:
            both = NearestNeighbour(
                np.vstack([self.rows_, X.toarray() if sparse.issparse(X) else X])
            )
        new = np.arange(both.X.shape[0]) >= len(self.labels_)
        return self.classes_[both.predict(self.labels_, new)]
