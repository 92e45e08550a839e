"""Classifiers by name. The files in conf/classifier/ are the list, for commands and for studies."""

from pkgutil import resolve_name
from typing import Any

from hydra.utils import instantiate
from omegaconf import OmegaConf

from wla.classifiers.nearest import NearestNeighbourClassifier
from wla.errors import InputError, option
from wla.files import bundled
from wla.phrases import described
from wla.transductive.template import is_classifier

__all__ = ["NAMES", "NEAREST", "NearestNeighbourClassifier", "by_name"]

NEAREST = "1nn"
_FILES = {path.stem: path for path in (bundled("conf") / "classifier").glob("*.yaml")}
NAMES = tuple(sorted(_FILES))


def by_name(name: str) -> Any:
    """An unfitted estimator, or None for the built-in 1-NN.

    A name with a dot is the import path of a class, of a function without arguments that returns
    an estimator, or of an estimator.
    """
    if name == NEAREST:
        return None
    if name not in NAMES and "." not in name:
        raise InputError(
            f"{option('classifier', name)} is unknown; choose from {', '.join(NAMES)}, or give an "
            "import path such as sklearn.svm.LinearSVC"
        )
    try:
        if name in NAMES:
            estimator = instantiate(OmegaConf.load(_FILES[name]), _convert_="all")
        else:
            found = resolve_name(name)
            estimator = found() if callable(found) else found
    except Exception as error:
        cause = described(error)
        raise InputError(f"cannot build {option('classifier', name)}: {cause}") from None
    if not is_classifier(estimator):
        raise InputError(f"{option('classifier', name)} must give a scikit-learn classifier")
    return estimator
