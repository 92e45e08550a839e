import numpy as np


def ring(rows):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return X, np.hypot(*X.T) > 1
