"""Error bounds for classifiers with few labels."""

from wla import filters
from wla.auditing import audit
from wla.bound import Bound, worst_likely_bound
from wla.check import check_filter
from wla.transductive.counts import FalseAlarms, Missed
from wla.trees import combine_bounds, holdout_bound, tree_bounds
from wla.version import __version__

__all__ = [
    "Bound",
    "FalseAlarms",
    "Missed",
    "__version__",
    "audit",
    "check_filter",
    "combine_bounds",
    "filters",
    "holdout_bound",
    "tree_bounds",
    "worst_likely_bound",
]
