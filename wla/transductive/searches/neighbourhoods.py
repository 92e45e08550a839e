"""Neighbourhoods: groups of nearby rows that each hold only a few working rows.

The only thing learnt about the split is how many working rows each part holds, and only parts
are divided further. So every split with the same count in each neighbourhood has the same
neighbourhoods.
"""

import heapq

import numpy as np

from wla.jit import kernel
from wla.transductive.neighbours import nearest_rows

NEIGHBOURS = 5  # Farther ones seldom decide a prediction.
# Links into one row. Further ones form a chain, or ties would make merging quadratic.
FOLLOWERS = 32


def neighbourhoods_of(X: np.ndarray, working: np.ndarray, most: int) -> list[np.ndarray]:
    """Ascending row numbers of each neighbourhood with from one to `most` `working` rows."""
    neighbourhoods, waiting = [], [np.arange(len(X))]
    while waiting:
        rows = waiting.pop()
        count = int(working[rows].sum())
        if count > most:
            parts = _divide(X[rows], count / len(rows), largest=len(rows) * most // count)
            waiting += [rows[part] for part in parts]
        elif count:
            neighbourhoods.append(rows)
    return neighbourhoods


def _divide(X: np.ndarray, share: float, largest: int) -> list[np.ndarray]:
    cluster = _merge(len(X), *_links(X, share), largest)
    # Rows whose neighbours are all in a full cluster get stranded. They meet again in one part.
    stranded = 4 * np.bincount(cluster)[cluster] <= largest
    if not stranded.all():
        cluster[stranded] = cluster.max() + 1
    rows = cluster.argsort(kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(cluster[rows])) + 1)


def _links(X: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The neighbour graph, weighted by the chance that all nearer rows are working rows.

    Link i joins the rows ends[2i] and ends[2i + 1].
    """
    n, k = len(X), min(NEIGHBOURS, len(X) - 1)
    rows, others = np.arange(n).repeat(k), nearest_rows(X, k).ravel()
    order = others.argsort(kind="stable")
    late = FOLLOWERS + np.flatnonzero(others[order[FOLLOWERS:]] == others[order[:-FOLLOWERS]])
    others[order[late]] = rows[order[late - 1]]
    names = np.minimum(rows, others) * n + np.maximum(rows, others)
    names, link = np.unique(names, return_inverse=True)
    weights = np.bincount(link, np.tile([share**rank for rank in range(k)], n))
    return np.column_stack(np.divmod(names, n)).ravel(), weights


@kernel
def _merge(n: int, ends: np.ndarray, weights: np.ndarray, largest: int) -> np.ndarray:
    """Merge the most densely linked clusters for as long as they stay within `largest` rows.

    Each merger makes a new cluster, numbered from n. The result is each row's last cluster.
    """
    # Each cluster has a list of the ends at which its links arrive. The near end of e is e ^ 1.
    first, following = np.full(2 * n, -1), np.full(len(ends), -1)
    size, cluster, end_at = np.full(2 * n, 1), np.full(2 * n, -1), np.full(2 * n, -1)
    queue = [(0.0, 0, 0)]  # It tells Numba the type.
    heapq.heappop(queue)
    for end in range(len(ends)):
        following[end], first[ends[end ^ 1]] = first[ends[end ^ 1]], end
        if end % 2:
            heapq.heappush(queue, (-weights[end // 2], ends[end - 1], ends[end]))
    for number in range(2 * n):
        cluster[number] = number
    merged = n
    while queue:
        _, a, b = heapq.heappop(queue)
        if cluster[a] != a or cluster[b] != b or size[a] + size[b] > largest:
            continue
        size[merged], cluster[a], cluster[b] = size[a] + size[b], merged, merged
        for end in first[a], first[b]:
            while end >= 0:
                other, after = ends[end], following[end]
                if cluster[other] == other and end_at[other] >= 0:
                    weights[end_at[other] // 2] += weights[end // 2]  # Two links become one.
                elif cluster[other] == other:
                    following[end], first[merged] = first[merged], end
                    end_at[other], ends[end ^ 1] = end, merged
                end = after
        end = first[merged]
        while end >= 0:
            other = ends[end]
            density = weights[end // 2] / (size[merged] * size[other])
            heapq.heappush(queue, (-density, other, merged))
            end_at[other], end = -1, following[end]
        merged += 1
    for earlier in range(merged - 1, -1, -1):
        cluster[earlier] = cluster[cluster[earlier]]
    return cluster[:n]
