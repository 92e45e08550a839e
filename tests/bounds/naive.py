"""Slow, obvious twins of the kernels. Nothing here comes from the package."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import ceil, comb


def by_distance(X, row, among):
    def distance(other):
        return sum((a - b) * (a - b) for a, b in zip(X[row], X[other], strict=True))

    return sorted((other for other in among if other != row), key=lambda o: (distance(o), o))


def nearest(X, k):
    return [by_distance(X, row, range(len(X)))[:k] for row in range(len(X))]


def misses(X, y, rows, train):
    return sum(y[row] != y[other] for row in rows for other in by_distance(X, row, train)[:1])


def rest(X, held):
    return [row for row in range(len(X)) if row not in held]


def errors(X, y, held):
    return misses(X, y, held, rest(X, held))


def centred(X, y, held):
    train = rest(X, held)
    return len(train) * errors(X, y, held) - 2 * len(held) * misses(X, y, train, train)


def outvoted(judges):
    def scores(X, y):
        return [all(y[o] != y[row] for o in near) for row, near in enumerate(nearest(X, judges))]

    return scores


def caused(X, y):
    judge = [near[0] for near in nearest(X, 1)]
    rows = range(len(X))
    return [sum(judge[other] == row and y[other] != y[row] for other in rows) for row in rows]


SCORES = {"loo": outvoted(1), "double": outvoted(2), "caused": caused}


def is_likely(above, tied, total, delta, u=1):
    return above + ceil(Fraction(u) * tied) > Fraction(str(delta)) * total


def rank_counts(values, actual):
    return sum(v > actual for v in values), sum(v == actual for v in values), len(values)


def counts_on_splits(statistic, X, y, splits):
    values = [statistic(X, y, held) for held in splits]
    return rank_counts(values, values[0])


def counts_of_scores(scores, work):
    sums = [sum(subset) for subset in combinations(scores, len(work))]
    return rank_counts(sums, sum(scores[row] for row in work))


def guesses(labels, work, n_classes):
    """Each guess, with the labels of all rows under it."""
    for guess in product(range(n_classes), repeat=len(work)):
        filled = dict(zip(work, guess, strict=True))
        yield guess, [filled.get(row, label) for row, label in enumerate(labels)]


def disagreements(guess, predictions):
    return sum(a != b for a, b in zip(guess, predictions, strict=True))


def hypergeometric(n, w, marked, j):
    """The splits with more than j marked rows held out, and with exactly j."""
    ways = [comb(marked, k) * comb(n - marked, w - k) for k in range(j, w + 1)]
    return sum(ways[1:]), ways[0]


def subset_sums(scores, w):
    return Counter(sum(subset) for subset in combinations(scores, w))


def adversary(cells, u, lead):
    """The best chance of a positive lead, where each guess in a cell lists its steps."""
    if not cells:
        return (lead > 0) + u * (lead == 0)
    return max(
        sum(
            copies * adversary(cells[1:], u, lead + step) for step, copies in Counter(steps).items()
        )
        / len(steps)
        for steps in cells[0]
    )


def clusters(X, share, largest, followers):
    """The rows of each cluster, oldest first, once no linked pair can merge."""
    links, led, latest = Counter(), Counter(), {}
    for row, others in enumerate(nearest(X, min(5, len(X) - 1))):
        for rank, near in enumerate(others):
            links[frozenset([row, near if led[near] < followers else latest[near]])] += share**rank
            led[near], latest[near] = led[near] + 1, row
    members = {row: [row] for row in range(len(X))}
    while options := [
        (-weight / (len(members[a]) * len(members[b])), a, b)
        for (a, b), weight in zip(map(sorted, links), links.values(), strict=True)
        if len(members[a]) + len(members[b]) <= largest
    ]:
        _, a, b = min(options)
        merged, before, links = max(members) + 1, links, Counter()
        members[merged] = sorted(members.pop(a) + members.pop(b))
        for pair, weight in before.items():
            if pair != {a, b}:
                links[frozenset(merged if end in (a, b) else end for end in pair)] += weight
    return list(members.values())


def splitmix64(state, index):
    bits = (state + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31
