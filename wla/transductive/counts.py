"""What a bound counts: all errors, or those of one kind for one class."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wla.errors import InputError
from wla.transductive.labels import UNKNOWN


@dataclass(frozen=True)
class Loss:
    """A row is a loss if its prediction is wrong, and of the kind counted. Classes are numbers."""

    missed: int | None = None  # Only rows of this class count.
    alarm: int | None = None  # Only rows predicted to be of this class count.

    def incurred(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """A row that nobody labelled is a loss if some label would make it one."""
        wrong = predictions != labels
        if self.alarm is not None:
            return wrong & (predictions == self.alarm)
        if self.missed is not None:
            return (predictions != self.missed) & ((labels == self.missed) | (labels == UNKNOWN))
        return wrong

    def possible(self, predictions: np.ndarray) -> np.ndarray:
        """The rows that are a loss under some label."""
        if self.alarm is not None:
            return predictions == self.alarm
        if self.missed is not None:
            return predictions != self.missed
        return np.ones_like(predictions, bool)

    def conceded(self, predictions: np.ndarray, witness: np.ndarray) -> np.ndarray:
        """The rows that some label makes a loss for `predictions` and not for `witness`.

        If any label does that, then the one that the witness predicts does.
        """
        return self.incurred(predictions, witness)


ALL_ERRORS = Loss()


@dataclass(frozen=True)
class OfOneClass(ABC):
    label: Hashable

    @abstractmethod
    def _loss(self, number: int) -> Loss: ...

    @abstractmethod
    def _claim(self, singular: bool) -> str:
        """What is said of the predictions that are counted."""


class Missed(OfOneClass):
    """Count the rows of class `label` that are predicted to be something else."""

    def _loss(self, number: int) -> Loss:
        return Loss(missed=number)

    def _claim(self, singular: bool) -> str:
        return f"{'misses' if singular else 'miss'} a row of class {_spelled(self.label)}"


class FalseAlarms(OfOneClass):
    """Count the rows that are predicted to be of class `label` and are not."""

    def _loss(self, number: int) -> Loss:
        return Loss(alarm=number)

    def _claim(self, singular: bool) -> str:
        alarms = "is a false alarm" if singular else "are false alarms"
        return f"{alarms} of class {_spelled(self.label)}"


Count = Missed | FalseAlarms | None  # None counts all errors.


def loss_of(count: Any, classes: Sequence[Hashable]) -> Loss:
    if count is None:
        return ALL_ERRORS
    if not isinstance(count, OfOneClass):
        raise InputError(
            f"count must be wla.Missed(CLASS), wla.FalseAlarms(CLASS) or None, not {count!r}"
        )
    known = [label for label in classes if label is not None]
    if not isinstance(count.label, Hashable) or count.label not in known:
        raise InputError(
            f"count names the class {_spelled(count.label)}, which is not among "
            f"{', '.join(map(_spelled, known))}"
        )
    return count._loss(classes.index(count.label))


def _spelled(label: Any) -> str:
    return repr(label.item() if isinstance(label, np.generic) else label)
