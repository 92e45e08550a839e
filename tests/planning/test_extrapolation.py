from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import betabinom, binom
from sklearn.base import BaseEstimator, ClassifierMixin

import wla
from wla.planning import sizes
from wla.planning.forecast import deal, forecast, forecast_audit
from wla.planning.learning import Ladder, Learning, fit_disagreement, fit_errors
from wla.planning.plan import plan_training
from wla.planning.question import Question, Sample
from wla.planning.rehearsal import rehearse


def overlapping(n, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=n)
    return Sample(rng.normal(size=(n, 2)) + 1.8 * labels[:, None], labels, [0, 1], None)


def flat(error, rows, changes=0.0):
    """A classifier that has nothing left to learn."""
    return Learning(rows, rows, np.array([error]), np.zeros(1), np.zeros(1), changes, 1.0, 0.0)


class Memory(ClassifierMixin, BaseEstimator):
    """Fails if it meets a row twice, or on fewer than `least` rows."""

    def __init__(self, least=0):
        self.least = least

    def fit(self, X, y):
        if len(X) < self.least:
            raise ValueError("too few rows")
        self.seen_, self.classes_ = set(X[:, 0]), np.unique(y)
        assert len(self.seen_) == len(X)
        return self

    def predict(self, X):
        assert self.seen_.isdisjoint(X[:, 0])
        return (X.sum(axis=1) > 1.8).astype(int)


@pytest.mark.parametrize("least", [0, 30])
def test_no_row_both_trains_and_tests_and_low_rungs_may_fail(least):
    sample = overlapping(60)._replace(estimator=Memory(least))
    ladder = Ladder(sample, Question(1000))
    for trial in range(10):
        ladder.climb(trial)
    learning = ladder.learning()
    error = np.mean((sample.X.sum(axis=1) > 1.8) != sample.labels)
    assert learning.tested == 60 and learning.disagreement(100, 200) < 0.005
    assert learning.errors(60).mean() == pytest.approx(error, abs=0.015)


def test_one_working_row_costs_an_estimator_few_fits(monkeypatch):
    fits, fit = [], Memory.fit
    monkeypatch.setattr(Memory, "fit", lambda *given: fits.append(1) or fit(*given))
    plan_training(overlapping(60)._replace(estimator=Memory()), Question(1), [50], trials=1)
    assert 0 < len(fits) <= 8


def test_the_fits_recover_the_laws_that_made_the_data():
    ladder = 0.9 * 0.8 ** np.arange(8)
    floors, excesses, powers = fit_errors(ladder, 0.1 + 0.1 * ladder**-0.7, tested=10**7)
    assert floors + excesses * 10.0**-powers == pytest.approx(0.1 + 0.1 * 10**-0.7, abs=0.005)
    assert np.ptp(fit_errors(ladder, 0.1 + 0.1 * ladder**-0.7, tested=100)[0]) > 0.1

    smaller, larger = np.r_[ladder[1:], ladder[2:]], np.r_[ladder[:-1], ladder[:-2]]
    rates = 0.2 * (1 - smaller / larger) ** 0.5 * smaller**-0.3
    assert fit_disagreement(smaller, larger, rates, rates) == pytest.approx((0.2, 0.5, 0.3))


def test_dealing_is_like_shuffling_the_rows():
    rng, batches, futures = np.random.default_rng(0), np.array([3, 5, 8]), 4000
    dealt = deal(np.tile([[9], [4]], futures), 20, batches, rng)
    places = np.array([rng.permutation(20) for _ in range(futures)])
    batch = np.searchsorted(batches.cumsum(), places, side="right")
    twin = np.array([[(batch[:, :k] == j).sum(axis=1) for j in range(3)] for k in (9, 4)])
    assert dealt.mean(axis=2) == pytest.approx(twin.mean(axis=2), abs=0.08)
    assert np.cov(dealt.reshape(6, -1)) == pytest.approx(np.cov(twin.reshape(6, -1)), abs=0.1)


def test_endless_labels_leave_only_the_luck_of_the_batch():
    outcomes = forecast(flat(0.1, 10**6), Question(50), 10**6)
    assert outcomes.quantile(0.5) == np.median(outcomes.holdout) == binom.ppf(0.9, 50, 0.1)
    assert np.ptp(outcomes.bounds) <= 1


def test_conceded_rows_and_a_looser_filter_raise_the_forecast():
    question = Question(500)
    steady = forecast(flat(0.1, 100), question, 300)
    margin = (steady.bounds - steady.errors).mean()
    assert forecast(flat(0.1, 100, 0.1), question, 300).bounds.mean() > steady.bounds.mean() + 10
    loose = forecast(flat(0.1, 100), question, 300, margin=2)
    assert (loose.bounds - loose.errors).mean() == pytest.approx(2 * margin, rel=0.02)


def test_an_audits_chance_is_that_of_the_real_audit():
    def bound(k):
        return wla.audit([1] * k + [0] * (150 - k), [0] * 150, [0] * 750).errors

    exact = sum(betabinom.pmf(k, 150, 6.5, 94.5) for k in range(30) if bound(k) <= 75)
    assert forecast_audit(6, 100, Question(750), 150).chance(0.1) == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("review", [0, 60])
def test_a_forecast_is_near_what_more_labels_give(review):
    question = Question(200, filter="progressive", review=review)
    plans = [plan_training(overlapping(150, seed), question, [450], 10) for seed in range(8)]
    told = np.mean(
        [[(step := p.steps[0]).bounds, step.errors, step.holdout] for p in plans], (0, 2)
    )
    world = overlapping(5000, 99)
    real = np.mean([rehearse(world, question, 450, trial) for trial in range(30)], axis=0)
    assert told / question.bounded == pytest.approx(real / question.bounded, abs=0.04)


@pytest.mark.parametrize("t", [2, 3, 19, 10**6])
@pytest.mark.parametrize("question", [Question(1), Question(40, review=39, ties="shared")])
def test_extreme_sizes_give_counts(question, t):
    for error in 1e-4, 0.999:
        outcomes = forecast(flat(error, 20, 0.5), replace(question, seed=t), t)
        assert {*outcomes.bounds, *outcomes.holdout} <= {0, 1}


def test_the_search_finds_a_size_that_larger_ones_do_not_match():
    assert sizes.first(range(1, 30), lambda t: 6 <= t <= 12) == 6
    assert sizes.first(range(1, 30), lambda t: False) is None
