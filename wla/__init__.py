"""Error bounds for classifiers with few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wla import filters
from wla.auditing import audit
from wla.bound import Bound, worst_likely_bound
from wla.check import check_filter
from wla.transductive.counts import FalseAlarms, Missed
from wla.trees import combine_bounds, holdout_bound, tree_bounds
from wla.version import __version__

if TYPE_CHECKING:
    from wla.app.run import run_study
    from wla.certificate.certify import certify

# Slow to import, and the bounds do not need them.
_LATE = {"certify": "wla.certificate.certify", "run_study": "wla.app.run"}

__all__ = [
    "Bound",
    "FalseAlarms",
    "Missed",
    "__version__",
    "audit",
    "certify",
    "check_filter",
    "combine_bounds",
    "filters",
    "holdout_bound",
    "run_study",
    "tree_bounds",
    "worst_likely_bound",
]


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'wla' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
