"""Neighbourhoods: groups of nearby rows that each hold only a few working rows.

The only thing learnt about the split is how many working rows each part holds, and only parts
are divided further. So every split with the same count in each neighbourhood has the same
neighbourhoods.
"""

import heapq
from collections import defaultdict

import numpy as np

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
    clusters = _merge(_links(X, share), largest)
    # Rows whose neighbours are all in a full cluster get stranded. They meet again in one part.
    parts = [cluster for cluster in clusters if 4 * len(cluster) > largest]
    stranded = [row for cluster in clusters if 4 * len(cluster) <= largest for row in cluster]
    return [np.sort(part) for part in ([*parts, stranded] if parts else clusters) if part]


def _links(X: np.ndarray, share: float) -> list[dict[int, float]]:
    """The neighbour graph, weighted by the chance that all nearer rows are working rows."""
    links: list[dict[int, float]] = [defaultdict(float) for _ in X]
    followers: list[list[int]] = [[] for _ in X]
    for row, others in enumerate(nearest_rows(X, min(NEIGHBOURS, len(X) - 1)).tolist()):
        for rank, near in enumerate(others):
            other = near if len(followers[near]) < FOLLOWERS else followers[near][-1]
            followers[near].append(row)
            links[row][other] += share**rank
            links[other][row] += share**rank
    return links


def _merge(links: list[dict[int, float]], largest: int) -> list[list[int]]:
    """Merge the most densely linked clusters for as long as they stay within `largest` rows."""
    members = [[row] for row in range(len(links))]  # A merged cluster is left empty.
    queue = [(-weight, a, b) for a, near in enumerate(links) for b, weight in near.items() if a < b]
    heapq.heapify(queue)
    while queue:
        _, a, b = heapq.heappop(queue)
        if not members[a] or not members[b] or len(members[a]) + len(members[b]) > largest:
            continue
        merged, rows = len(members), members[a] + members[b]
        members[a], members[b] = [], []
        near: dict[int, float] = defaultdict(float)
        for other, weight in (*links[a].items(), *links[b].items()):
            if members[other]:
                near[other] += weight
        links[a], links[b] = {}, {}
        members.append(rows)
        links.append(near)
        for other, weight in near.items():
            links[other][merged] = weight
            if len(rows) + len(members[other]) <= largest:
                heapq.heappush(queue, (-weight / (len(rows) * len(members[other])), other, merged))
    return [cluster for cluster in members if cluster]
