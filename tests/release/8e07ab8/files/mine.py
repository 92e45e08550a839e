from dataclasses import dataclass

from wla.filters import RowScore


@dataclass(frozen=True)
class Strangers(RowScore):
    """A row scores the number of its k nearest rows that have another label."""

    k: int = 3

    def scores(self, problem, labels):
        return (labels[problem.nearest(self.k)] != labels[:, None]).sum(axis=1)
