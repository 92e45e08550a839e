"""Blocks: consecutive trials of one setting, the unit that is computed and stored."""

import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from wla.errors import InputError
from wla.study.design import Condition, Method, Setting, Study
from wla.study.trial import Outcome, Trial

# A slow block comes back unfinished after this long, so that its progress is stored and shown.
SLICE_SECONDS = 2

# A block's outcomes in the order of its trials, by the key of their condition.
Outcomes = dict[str, list[Outcome]]


@dataclass(frozen=True)
class Failure:
    """Why a condition stopped, as text: not every exception survives a trip from a worker."""

    message: str
    bad_input: bool

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        message = " ".join(str(error).split())
        if isinstance(error, InputError):
            return cls(message, bad_input=True)
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        return cls(f"{type(error).__name__}: {message} ({where})", bad_input=False)


@dataclass(frozen=True)
class Block:
    name: str
    setting: Setting
    trials: dict[Condition, range]

    def numbers(self) -> range:
        spans = self.trials.values()
        return range(min(span.start for span in spans), max(span.stop for span in spans))

    def without(self, done: Outcomes) -> "Block":
        """What is left of this block to compute."""
        left = {
            condition: span[len(done.get(condition.key, ())) :]
            for condition, span in self.trials.items()
        }
        return replace(self, trials={condition: span for condition, span in left.items() if span})


class Computed(NamedTuple):
    """Outcomes that follow those stored under `name`, and the conditions that failed."""

    name: str
    outcomes: Outcomes
    failures: dict[str, Failure]

    def rest_of(self, block: Block) -> Block:
        going = {c: span for c, span in block.trials.items() if c.key not in self.failures}
        return replace(block, trials=going).without(self.outcomes)


def blocks(study: Study, skip: dict[str, Failure]) -> Iterator[Block]:
    """The study's blocks, less the conditions whose keys are in `skip` as each is reached."""
    settings: dict[Setting, dict[Condition, int]] = defaultdict(dict)
    for condition, trials in study.conditions.items():
        settings[condition.setting][condition] = trials
    for setting, conditions in settings.items():
        # Large enough that storing costs little, small enough that many workers can share the work.
        quick = setting.w <= 20 and setting.classifier.value is None and not setting.predictions
        size = 100 if quick else 10
        for start in range(0, max(conditions.values()), size):
            spans = {
                condition: range(start, min(start + size, trials))
                for condition, trials in conditions.items()
                if trials > start and condition.key not in skip
            }
            if spans:
                name = f"{setting.key}-{start:07d}-{start + size - 1:07d}"
                yield Block(name, setting, spans)


def compute(block: Block) -> Computed:
    """Run a block, or its start. A condition that fails is dropped, and the others go on."""
    outcomes: Outcomes = {condition.key: [] for condition in block.trials}
    failures: dict[str, Failure] = {}
    methods: dict[Method, list[tuple[Condition, range]]] = defaultdict(list)
    for condition, span in block.trials.items():
        methods[condition.method].append((condition, span))

    def run(trial: Trial, conditions: list[Condition]) -> None:
        try:
            found = trial.run(conditions[0].method, [condition.delta for condition in conditions])
        except SystemError:  # Numba's form of Ctrl-C, and never the condition's fault.
            raise
        except Exception as error:
            if len(conditions) == 1:
                failures[conditions[0].key] = Failure.of(error)
            else:  # One delta may be to blame.
                for condition in conditions:
                    run(trial, [condition])
        else:
            for condition, outcome in zip(conditions, found, strict=True):
                outcomes[condition.key].append(outcome)

    deadline = time.monotonic() + SLICE_SECONDS
    for number in block.numbers():
        try:
            trial = Trial(block.setting, number)
        except InputError as error:
            return Computed(block.name, {}, dict.fromkeys(outcomes, Failure.of(error)))
        for members in methods.values():
            if due := [c for c, span in members if number in span and c.key not in failures]:
                run(trial, due)
        if time.monotonic() > deadline:
            break
    kept = {key: found for key, found in outcomes.items() if found and key not in failures}
    return Computed(block.name, kept, failures)
