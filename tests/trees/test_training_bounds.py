import math
from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.trees import naive
from tests.trees.examples import WORKED, as_rows, nested, samples
from wla.trees import combine_bounds, holdout_bound, shapes, shell
from wla.trees.bounds import Learned
from wla.trees.id3 import LEAF, grow
from wla.trees.occam import binomial_bound, hoeffding_bound, simple_length
from wla.trees.pruning import prune
from wla.trees.sample import Sample

HISTOGRAM = {
    1: 1, 9: 1, 10: 5, 11: 1, 12: 1, 18: 1, 19: 5, 20: 2, 21: 5, 22: 1, 28: 1, 29: 1, 30: 5, 31: 1,
    39: 1,
}  # fmt: skip


@pytest.fixture(scope="module")
def learned():
    return Learned.on(WORKED, 0.1, np.random.default_rng(0))


@pytest.fixture(scope="module")
def bound_at(learned):
    simple, micro = simple_length(WORKED), learned.tree.length
    return {
        "simple": partial(binomial_bound, 40, 1, simple),
        "simple_hoeffding": partial(hoeffding_bound, 40, 1, simple),
        "micro": partial(binomial_bound, 40, 1, micro),
        "micro_hoeffding": partial(hoeffding_bound, 40, 1, micro),
        "shell": learned.shell.bound,
        "sampled": replace(learned.shell, draws=1024).bound,
        "holdout": lambda delta: holdout_bound(1, 10, delta=delta),
    }


@pytest.mark.parametrize(
    ("name", "value", "level_that_rejects_two_fifths"),
    [
        ("simple", 0.285611, 0.000151484),
        ("simple_hoeffding", 0.389355, 0.0532779),
        ("micro", 0.278715, 0.000106512),
        ("micro_hoeffding", 0.383262, 0.0374610),
        ("shell", 0.341554, 0.00394660),
        ("sampled", 0.342485, 0.00401569),
        ("holdout", 0.336848, 0.0463574),
    ],
)
def test_the_worked_bounds(learned, bound_at, name, value, level_that_rejects_two_fifths):
    assert bound_at[name](0.1) == pytest.approx(value, abs=1e-6)
    assert learned.training_bounds(0.1).get(name, value) == pytest.approx(value, abs=1e-6)
    level = naive.least(lambda delta: bound_at[name](delta) <= 0.4)
    assert level == pytest.approx(level_that_rejects_two_fifths, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "region", "value"),
    [
        ("micro", "product", 0.277095),
        ("shell", "product", 0.329545),
        ("sampled", "product", 0.330312),
        ("micro", "both", 0.255599),
        ("micro", "either", 0.291709),
    ],
)
def test_the_worked_combinations(bound_at, name, region, value):
    combined = combine_bounds(bound_at["holdout"], bound_at[name], region=region)
    assert combined == pytest.approx(value, abs=1e-6)


def test_the_worked_shape(learned):
    ways = shapes.options(learned.tree, WORKED)
    assert simple_length(WORKED) == pytest.approx(8.317766, abs=1e-6)
    assert (ways.prod(), shapes.work(learned.tree, ways), learned.shell.draws) == (32, 8, 0)
    assert {j: 32 * q for j, q in enumerate(learned.shell.histogram) if q} == HISTOGRAM


def test_the_worked_terms_of_the_shell_test(learned):
    u = 1 / (2 * sum(1 / i for i in range(1, 42)))
    budget = math.log(4 / (0.09 * 32 / 2880 * u)) / 40
    z = sum(
        trees / 32 * math.exp(naive.log_cdf(40, 1, max(0.4, naive.kl_limit(j / 40, budget, 0))))
        for j, trees in HISTOGRAM.items()
    ) / math.exp(naive.log_cdf(40, 1, 0.4))
    assert (u, z) == pytest.approx((0.116200, 0.946010), abs=1e-6)


@pytest.mark.slow
def test_all_trees_of_the_worked_schema_share_out_delta(learned):
    @lru_cache(10_000)
    def shape(tree):
        return () if naive.is_leaf(tree) else tuple(map(shape, tree[1]))

    trees, rows = list(naive.all_trees(WORKED.arity, 2)), as_rows(WORKED)
    assert len(trees) == 607474
    assert math.fsum(math.exp(-naive.length(tree, 5)) for tree in trees) == pytest.approx(1)
    wanted = shape(nested(learned.tree, WORKED))
    assert Counter(naive.errors(t, rows) for t in trees if shape(t) == wanted) == HISTOGRAM


@settings(max_examples=40)
@given(samples())
def test_histograms_match_a_list_of_the_shape(sample):
    tree = grow(sample.take(np.arange(min(6, len(sample)))))
    ways = shapes.options(tree, sample)
    assume(np.log(ways).sum() < math.log(3000))
    rows = as_rows(sample)
    trees = list(naive.same_shape(nested(tree, sample), sample.arity, sample.classes))
    listed = np.bincount([naive.errors(t, rows) for t in trees], minlength=len(rows) + 1)
    listed = listed / len(trees)
    assert ways.prod() == len(trees)
    assert shapes.exact_histogram(tree, sample) == pytest.approx(listed, abs=1e-12)
    drawn = shapes.sampled_histogram(tree, sample, 20_000, np.random.default_rng(0))
    # By the inequality of Dvoretzky, Kiefer and Wolfowitz, this fails with chance below 1e-6.
    assert np.abs(np.cumsum(drawn - listed)).max() < 0.02
    assert not drawn[listed == 0].any()


@pytest.mark.parametrize("rows", [1, 63, 64, 65, 4096, 4200])
def test_trees_that_are_tried_as_bits_make_the_errors_of_a_walk(rows):
    rng = np.random.default_rng(rows)
    X, y = rng.integers(3, size=(4200, 4), dtype=np.int32), rng.integers(3, size=4200)
    whole = Sample(X, y, np.full(4, 3), 3)
    tree, sample = grow(whole.take(np.arange(30))), whole.take(np.arange(rows))
    leaves = tree.attribute == LEAF
    fillings = rng.integers(np.where(leaves, 3, 4), size=(5, len(tree)))
    filled = [replace(tree, attribute=np.where(leaves, LEAF, f), label=f) for f in fillings]
    expected = [other.errors(sample) for other in filled]
    assert shapes.errors_of_fillings(fillings, tree, sample).tolist() == expected


@settings(max_examples=40)
@given(samples(), st.sampled_from([1e-6, 0.1, 0.9]), st.sampled_from([0, 1024]))
def test_shell_is_the_least_rate_that_its_twin_rejects(sample, delta, draws):
    tree = prune(grow(sample), len(sample), delta)
    ours = replace(shell.Shell.of(tree, sample, np.random.default_rng(0)), draws=draws)
    rejects = partial(
        naive.shell_rejects,
        delta=delta,
        K=tree.training_errors,
        L=tree.length,
        trees=math.exp(ours.log_trees),
        histogram=ours.histogram,
        draws=draws,
    )
    bound = ours.bound(delta)
    assert rejects(min(1, bound + 1e-7))
    assert not rejects(bound - 1e-7)
    assert ours.bound(delta / 2) >= bound


def test_too_much_work_switches_to_sampling(learned, monkeypatch):
    monkeypatch.setattr(shell, "MOST_WORK", 7)
    sampled = shell.Shell.of(learned.tree, WORKED, np.random.default_rng(0))
    assert sampled.draws == 1024
    assert sampled.bound(0.1) == pytest.approx(0.342485, abs=0.002)
