"""A bound that fails more often than delta is the worst bug."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

import wla
from tests.bounds.problems import blobs
from wla.filters import BY_NAME, Holdout, Loo, RowScore, Sampled, SplitStatistic
from wla.transductive.problem import UNKNOWN, Problem

pytestmark = pytest.mark.slow

VARIANTS = [Sampled(19), Sampled(19, replace=True), wla.filters.Centred(19), Holdout(0.5, True)]


@pytest.mark.parametrize("filter", [*BY_NAME, *VARIANTS], ids=str)
def test_built_in_filters_keep_the_contract(filter):
    assert wla.check_filter(filter) is None


def sharp_rate(filter, t, w, ties, delta, repeats):
    """How often the truth is rejected: it is the only guess that makes all predictions wrong."""
    X, y, _, _ = blobs(t + w, 0, gap=1)
    rng, rejected = np.random.default_rng(0), []
    for work in list(map(list, combinations(range(t + w), w))) * repeats:
        train = np.setdiff1d(np.arange(t + w), work)
        bound = wla.worst_likely_bound(
            X[train], y[train], X[work], predictions=1 - y[work], classes=[0, 1],
            filter=filter, ties=ties, delta=delta, rng=rng,
        )  # fmt: skip
        rejected.append(bound.errors < w)
    return np.mean(rejected), len(rejected)


@pytest.mark.parametrize("name", ["complete", "centred", "loo", "double", "caused", "svm"])
@pytest.mark.parametrize("delta", [0.1, 0.3])
def test_without_coin_tosses_the_rate_never_exceeds_delta(name, delta):
    assert sharp_rate(name, 7, 3, "none", delta, 1)[0] <= delta


@pytest.mark.parametrize("filter", [*sorted(BY_NAME.keys() - {"cells"}), *VARIANTS], ids=str)
@pytest.mark.parametrize("ties", ["shared", "independent"])
def test_with_random_ties_the_rate_is_close_to_delta(filter, ties):
    # Sizes at which each filter's number of splits is a multiple of four, or large.
    t, w = {"pairs": (3, 3), "blocks": (6, 2)}.get(filter, (14, 2))
    filter = Holdout(0.5) if filter == "holdout" else filter
    rate, runs = sharp_rate(filter, t, w, ties, 0.25, repeats=720 // comb(t + w, w))
    if (filter, ties) == ("progressive", "independent"):  # It tosses no coin then.
        assert 0 < rate <= 0.25
    else:
        assert rate == pytest.approx(0.25, abs=4 * np.sqrt(0.25 * 0.75 / runs))


@pytest.mark.parametrize("name", ["complete", "centred", "loo", "double", "caused"])
def test_duplicate_rows_sorted_by_label_stay_valid(name):
    y, rng, failures = np.repeat([0, 1], 6), np.random.default_rng(0), []
    for work in map(list, combinations(range(12), 3)):
        train = np.setdiff1d(np.arange(12), work)
        bound = wla.worst_likely_bound(
            np.zeros((9, 1)), y[train], np.zeros((3, 1)), filter=name, delta=0.2, rng=rng
        )
        failures.append((bound.predictions != y[work]).sum() > bound.errors)
    assert np.mean(failures) <= 0.2 + 4 * np.sqrt(0.2 * 0.8 / len(failures))


class FarFromItsClass(RowScore):
    def scores(self, problem, labels):
        means = np.array([problem.X[labels == label].mean(axis=0) for label in labels])
        return np.linalg.norm(problem.X - means, axis=1) > 1


class HeldOutSpread(SplitStatistic):
    partitions = 19

    def statistic(self, problem, labels, held):
        return float(np.var(labels[held]) + problem.X[held].sum())


class ReadsRowOrder(RowScore):
    def scores(self, problem, labels):
        return labels != np.roll(labels, 1)


class KnowsTheWorkingRows(RowScore):
    def scores(self, problem, labels):
        return Loo().scores(problem, labels) & (problem.labels == UNKNOWN)


class FavoursTheActualSplit(SplitStatistic):
    def statistic(self, problem, labels, held):
        return np.isin(held, problem.work).sum()


class PicksItsSisters(Sampled):
    def list_splits(self, problem: Problem, rng):
        sisters = super().list_splits(problem, rng)
        return np.concatenate([sisters[:1], *[sisters[1:2]] * 20])


@pytest.mark.parametrize("filter", [FarFromItsClass(), HeldOutSpread()])
def test_a_users_filter_passes(filter):
    assert wla.check_filter(filter) is None


@pytest.mark.parametrize(
    ("filter", "condition"),
    [
        (ReadsRowOrder(), "row order"),
        (KnowsTheWorkingRows(), "working rows"),
        (FavoursTheActualSplit(), "working rows"),
        (PicksItsSisters(), "rejection rate"),
    ],
)
def test_a_broken_filter_fails_by_name(filter, condition):
    with pytest.raises(ValueError, match=f"fails the condition '{condition}'"):
        wla.check_filter(filter)
