"""Error bounds for classifiers with few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wla.version import __version__

if TYPE_CHECKING:
    from wla import filters
    from wla.app.main import run_study
    from wla.auditing import audit
    from wla.bound import Bound, worst_likely_bound
    from wla.certificate.certificate import Certificate, certify
    from wla.check import check_filter
    from wla.drawing.blank import draw
    from wla.planning.plan import plan
    from wla.transductive.counts import FalseAlarms, Missed
    from wla.trees import combine_bounds, holdout_bound, tree_bounds

# Each name is imported on first use, so the command is ready for Ctrl-C before any library loads.
_HOMES = {
    "Bound": "wla.bound",
    "Certificate": "wla.certificate.certificate",
    "FalseAlarms": "wla.transductive.counts",
    "Missed": "wla.transductive.counts",
    "audit": "wla.auditing",
    "certify": "wla.certificate.certificate",
    "check_filter": "wla.check",
    "combine_bounds": "wla.trees",
    "draw": "wla.drawing.blank",
    "holdout_bound": "wla.trees",
    "plan": "wla.planning.plan",
    "run_study": "wla.app.main",
    "tree_bounds": "wla.trees",
    "worst_likely_bound": "wla.bound",
}

__all__ = [
    "Bound",
    "Certificate",
    "FalseAlarms",
    "Missed",
    "__version__",
    "audit",
    "certify",
    "check_filter",
    "combine_bounds",
    "draw",
    "filters",
    "holdout_bound",
    "plan",
    "run_study",
    "tree_bounds",
    "worst_likely_bound",
]


def __getattr__(name: str) -> Any:
    if name == "filters":
        return import_module("wla.filters")
    if name not in _HOMES:
        raise AttributeError(f"module 'wla' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
