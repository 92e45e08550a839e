"""The bound for a model that never saw the labels that check it."""

from typing import Any

import numpy as np

from wla.bound import Bound, bound_of, rule_of
from wla.errors import InputError, Seed, check_rng
from wla.jit import plain_interrupts
from wla.stats.hashing import draw_key
from wla.stats.progressive import Stage
from wla.transductive.counts import Count, loss_of
from wla.transductive.labels import check_alike, label_array, list_classes, read_labels
from wla.transductive.searches.staged import StagedSearch


@plain_interrupts()
def audit(
    y_checked: Any,
    predicted_checked: Any,
    predicted_rest: Any,
    *,
    delta: float = 0.1,
    ties: str = "none",
    count: Count = None,
    rng: Seed = None,
) -> Bound:
    """Bound a fixed model's errors on the rest of its predictions, after some were checked.

    This is the exact hypergeometric bound. It holds if the checked rows were picked at random, and
    the model was not trained, tuned or selected on their labels.

    Args:
        y_checked: The true labels of the checked rows.
        predicted_checked: The model's predictions for those rows.
        predicted_rest: Its predictions for the rows that nobody checked.
        delta: The chance of failure that is allowed.
        ties: "none", or "shared" to toss a coin for a tighter bound.
        count: `wla.Missed(c)` or `wla.FalseAlarms(c)`, in place of all errors.
        rng: A seed or a NumPy generator, for that coin.

    Example:
        >>> print(audit([0] * 94 + [1] * 6, [0] * 100, [0] * 900))
        With 90% confidence, at most 94 of these 900 predictions are wrong.
    """
    rule = rule_of(delta, ties, draw_key(check_rng(rng)))
    truth = read_labels("y_checked", y_checked)
    checked = read_labels("predicted_checked", predicted_checked, len(truth))
    rest = read_labels("predicted_rest", predicted_rest)
    if not truth or not rest:
        raise InputError("an audit needs at least one checked row and one that is not checked")
    check_alike("y_checked", truth, "predicted_checked", checked)
    check_alike("predicted_checked", [*checked, *truth], "predicted_rest", rest)
    classes = list_classes([*truth, *checked, *rest], None, None)
    number = {label: index for index, label in enumerate(classes)}
    y, tested, predictions = (np.array([*map(number.get, each)]) for each in (truth, checked, rest))

    loss, t = loss_of(count, classes), len(truth)
    lost = int(loss.incurred(tested, y).sum())
    # The model is its own witness from the first row, so there is one stage and nothing to concede.
    stage = Stage(labelled=t, batch=t, batch_losses=lost, losses=lost, conceded=0)
    search = StagedSearch(predictions, [stage], len(rest), int(loss.possible(predictions).sum()))
    found = search.run(rule, None, False)
    return bound_of(found, search, label_array(rest), rule.delta, filter="audit", count=count)
