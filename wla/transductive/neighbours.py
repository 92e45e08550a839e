"""Nearest neighbours, with distance ties going to the earlier row.

Every distance that decides anything is summed column by column, so it is exactly symmetric. With
the tie rule, that leaves no cycle of nearest neighbours longer than two. A k-d tree and matrix
products round in their own ways, so they only rule out rows that are clearly too far.
"""

import numpy as np

from wla.jit import kernel, lowest_bit
from wla.progress import shown

SCAN_WORK = 4 * 10**6  # Pairs of rows times columns, up to which nothing beats a plain scan.
# A k-d tree needs this many pairs to repay its import, and this many rows in each orthant.
TREE_PAIRS, TREE_ROWS = 10**7, 256
# Rows are compared with the others a slab at a time, to stay in the cache. Early slabs are short,
# because they set the distances that later ones must beat.
FIRST_SLAB, SLAB = 256, 1024
LANES = 16
NO_FLOORS = np.empty((0, 0), np.float32)


def nearest_rows(X: np.ndarray, k: int) -> np.ndarray:
    """For each row, its k nearest other rows, nearest first."""
    rows = np.arange(len(X))
    return nearest_among(X, rows, rows, k)


def nearest_among(X: np.ndarray, rows: np.ndarray, among: np.ndarray, k: int) -> np.ndarray:
    """For each of `rows`, the k nearest of the ascending rows `among`, other than itself."""
    if k == 0:  # The kernels read the last place of each list, and do not check that it exists.
        return np.empty((len(rows), 0), np.int64)
    X, rows = np.ascontiguousarray(X, np.float64), np.ascontiguousarray(rows, np.int64)
    among, pairs = np.ascontiguousarray(among, np.int64), len(rows) * len(among)
    if pairs * X.shape[1] <= SCAN_WORK or len(rows) <= LANES:
        finder = _Scan(X, among, k)
    else:
        crowded = pairs > TREE_PAIRS and len(among) >> X.shape[1] >= TREE_ROWS
        finder = (_Tree if crowded else _Products)(X, _first_copies(X, among, k + 1), k)
    if len(rows) <= finder.block:
        return finder.nearest(rows)
    blocks = [rows[start : start + finder.block] for start in range(0, len(rows), finder.block)]
    return np.concatenate([*map(finder.nearest, shown(blocks, "Finding neighbours", len(blocks)))])


def _first_copies(X: np.ndarray, among: np.ndarray, copies: int) -> np.ndarray:
    """`among` with only the first few `copies` of each row, since later ones lose every tie."""
    contents = X[among].view(f"V{X.shape[1] * X.itemsize}").ravel()
    order = np.argsort(contents, kind="stable")
    contents = contents[order]
    return np.delete(among, order[copies:][contents[copies:] == contents[:-copies]])


class _Scan:
    """Measures every distance."""

    block = 256  # Rows that ask at a time.
    scale = 1.0

    def __init__(self, X: np.ndarray, among: np.ndarray, k: int) -> None:
        self.X, self.among, self.k = X, among, k

    def nearest(self, rows: np.ndarray) -> np.ndarray:
        best = np.empty((len(rows), self.k))
        best.fill(np.inf)
        nearest, slab = np.zeros(best.shape, np.int64), slice(0, FIRST_SLAB)
        while slab.start < len(self.among):
            floors = self.floors(rows, slab)
            _scan(self.X, rows, self.among[slab], floors, self.scale**2, best, nearest)
            slab = slice(slab.stop, slab.stop + min(slab.stop, SLAB))
        return nearest

    def floors(self, rows: np.ndarray, slab: slice) -> np.ndarray:
        """Lower bounds on the squared distances times `scale` squared, if there are any."""
        return NO_FLOORS


class _Products(_Scan):
    """Skips the distances whose floor, from a product of 32-bit matrices, is already too high.

    With d columns, |a|^2 + |b|^2 - 2ab and the distance that `_scan` sums differ by less than
    (2d + 8) eps (|a|^2 + |b|^2), in whatever order the product adds. The floor takes off twice as
    much, and a little for underflow. Centring keeps that margin small far from the origin.
    """

    block = 64

    def __init__(self, X: np.ndarray, among: np.ndarray, k: int) -> None:
        super().__init__(X, among, k)
        d, single = X.shape[1], np.finfo(np.float32)
        centred = X - np.median(X[among[:: len(among) // 64 + 1]], axis=0)
        # As large as is safe from overflow, so that little underflows.
        self.scale = 2.0**48 / max(centred.max(), -centred.min(), 1e-100)
        centred *= self.scale
        kept = 1 - (4 * d + 16) * float(single.eps)
        norms = kept * np.einsum("ij,ij->i", centred, centred) - (4 * d + 16) * float(single.tiny)
        norms, ones = norms[:, None], np.ones((len(X), 1))
        self._offered = np.hstack([centred, norms, ones], dtype=np.float32)[among]
        self._asking = np.hstack([centred, ones, norms], dtype=np.float32)
        self._asking[:, :d] *= -2

    def floors(self, rows: np.ndarray, slab: slice) -> np.ndarray:
        return self._offered[slab] @ self._asking[rows].T


class _Tree(_Scan):
    """Measures the distances to the rows that a k-d tree puts nearest."""

    block = 4096

    def __init__(self, X: np.ndarray, among: np.ndarray, k: int) -> None:
        from scipy.spatial import KDTree

        super().__init__(X, among, k)
        self._tree = KDTree(X[among], balanced_tree=False)

    def nearest(self, rows: np.ndarray, spare: int = 2) -> np.ndarray:
        count = self.k + spare
        if 16 * count > len(self.among) or spare > 512:
            return super().nearest(rows)
        reach, places = self._tree.query(self.X[rows], count)
        found = self.among[places]
        distances = np.where(found == rows[:, None], np.inf, 0.0)
        for column in self.X.T:
            distances += (column[found] - column[rows, None]) ** 2
        order = np.lexsort((found, distances))[:, : self.k]
        nearest = np.take_along_axis(found, order, 1)
        # Where the last neighbour is about as far as the tree looked, rows beyond may tie with it.
        last = np.take_along_axis(distances, order, 1)[:, -1]
        unsure = last + 1e-300 >= (1 - 1e-9) * reach[:, -1] ** 2
        if unsure.any():
            nearest[unsure] = self.nearest(rows[unsure], 4 * spare)
        return nearest


@kernel
def _scan(
    X: np.ndarray,
    rows: np.ndarray,
    among: np.ndarray,
    floors: np.ndarray,
    scale: float,
    best: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Offer `among` to the lists nearest[i], whose squared distances are best[i].

    If given, floors[j, i] is at most `scale` times the squared distance from among[j] to rows[i].
    The inner loops run across the rows that ask and have no branch, so they become vector code.
    """
    (m, k), d = best.shape, X.shape[1]
    columns, reach = np.zeros((d + -d % 4, m + -m % LANES)), np.zeros(m + -m % LANES)
    for i in range(m):
        reach[i] = best[i, k - 1]
        for c in range(d):
            columns[c, i] = X[rows[i], c]
    others, count = np.full(len(among), 0), 0
    for j in range(len(among)):
        wanted = len(floors) == 0
        for i in range(floors.shape[1]):
            wanted |= floors[j, i] < scale * reach[i]
        if wanted:
            others[count], count = among[j], count + 1
    distances = _distances(X, others[:count], columns)
    if k < LANES <= count:
        _shorten(reach, distances, k + 1)  # One of them may be the row itself.
    # Sorting mispredicts branches, so first mark the rows within reach, 64 to a word.
    for first in range(0, count, 64):
        within = np.full(len(reach), 0)
        for bit in range(min(64, count - first)):
            for i in range(len(reach)):
                within[i] |= np.int64(1) << bit if distances[first + bit, i] <= reach[i] else 0
        for i in range(m):
            bits = within[i]
            while bits:
                j = first + lowest_bit(bits)
                bits &= bits - 1
                distance, rank = distances[j, i], k - 1
                if distance < best[i, rank] and others[j] != rows[i]:
                    while rank > 0 and distance < best[i, rank - 1]:
                        best[i, rank], nearest[i, rank] = best[i, rank - 1], nearest[i, rank - 1]
                        rank -= 1
                    best[i, rank], nearest[i, rank] = distance, others[j]


@kernel
def _distances(X: np.ndarray, others: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Adds four columns in one pass. The zeros that fill up the last four add nothing."""
    distances, point = np.empty((len(others), columns.shape[1])), np.zeros(len(columns))
    for j in range(len(others)):
        for c in range(X.shape[1]):
            point[c] = X[others[j], c]
        for c in range(0, len(point), 4):
            p, q, r, s = point[c], point[c + 1], point[c + 2], point[c + 3]
            for i in range(columns.shape[1]):
                total = distances[j, i] if c else 0.0
                total = total + (columns[c, i] - p) ** 2 + (columns[c + 1, i] - q) ** 2
                distances[j, i] = (
                    total + (columns[c + 2, i] - r) ** 2 + (columns[c + 3, i] - s) ** 2
                )
    return distances


@kernel
def _shorten(reach: np.ndarray, distances: np.ndarray, k: int) -> None:
    """Lower each reach to a distance with k rows within it: the k-th least of the lanes' least."""
    least = np.empty((LANES, len(reach)))
    for j in range(len(distances)):
        for i in range(len(reach)):
            x, y = distances[j, i], least[j % LANES, i]
            least[j % LANES, i] = x if (x < y) | (j < LANES) else y
    for rank in range(k):
        for lane in range(rank + 1, LANES):
            for i in range(len(reach)):
                x, y = least[rank, i], least[lane, i]
                least[rank, i], least[lane, i] = x if x < y else y, y if x < y else x
    for i in range(len(reach)):
        reach[i] = min(reach[i], least[k - 1, i])
