"""Refuse a table on which a certificate would be false."""

from wla.certificate.layout import Layout
from wla.certificate.leaks import check_leaks
from wla.certificate.randomness import check_random
from wla.certificate.repeats import check_independent, check_not_copied


def check(layout: Layout) -> None:
    """No test sees everything, so a certificate still states what it assumes."""
    options = layout.options
    # A draw is random by construction, and no column that was fixed before it can know its labels.
    settled = layout.drawn is not None and layout.drawn.table_unchanged
    if not settled and not options.is_audit:
        check_leaks(layout)
    if len(layout.roles.earlier) and not options.is_audit:
        check_not_copied(layout)
    if options.true_error and not options.assume_random:
        check_independent(layout)
    if not settled and not options.assume_random:
        check_random(layout)
