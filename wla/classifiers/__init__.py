"""Classifiers by the names that commands and studies use. conf/classifier/ has the same."""

from importlib import import_module
from typing import Any

from wla.errors import InputError, option
from wla.transductive.template import is_classifier

NEAREST = "1nn"
NAMED: dict[str, tuple[str, dict[str, Any]]] = {
    "auto": ("wla.classifiers.auto.AutoClassifier", {}),
    "boosting": ("sklearn.ensemble.HistGradientBoostingClassifier", {"max_iter": 30}),
    "forest": ("sklearn.ensemble.RandomForestClassifier", {}),
    "knn": ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 3}),
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 1000}),
    "naive_bayes": ("sklearn.naive_bayes.GaussianNB", {}),
    "svc": ("sklearn.svm.SVC", {}),
    "tree": ("sklearn.tree.DecisionTreeClassifier", {}),
}
NAMES = (NEAREST, *NAMED)


def by_name(name: str) -> Any:
    """An unfitted estimator, or None for 1-NN.

    A name with a dot is the import path of a class, of a function without arguments that returns
    an estimator, or of an estimator.
    """
    if name == NEAREST:
        return None
    path, options = NAMED.get(name, (name, {}))
    module, _, attribute = path.rpartition(".")
    if not module:
        raise InputError(
            f"{option('classifier', name)} is unknown; choose from {', '.join(NAMES)}, or give an "
            "import path such as sklearn.svm.LinearSVC"
        )
    try:
        found = getattr(import_module(module), attribute)
        estimator = found(**options) if callable(found) else found
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"cannot build {option('classifier', name)}: {cause}") from None
    if not is_classifier(estimator):
        raise InputError(f"{option('classifier', name)} must give a scikit-learn classifier")
    return estimator
