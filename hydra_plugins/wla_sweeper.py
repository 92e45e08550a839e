"""The sweeper of `wla`, which runs all the conditions of a sweep as one study.

Every Hydra application in the environment imports this file, so `wla` is imported only on use.
"""

from dataclasses import dataclass

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


@dataclass
class StudySweeper(Sweeper):
    """It takes the settings of Hydra's basic sweeper."""

    max_batch_size: int | None = None
    params: dict[str, str] | None = None

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context, self.config = hydra_context, config

    def sweep(self, arguments: list[str]) -> None:
        from wla.app.sweeper import sweep

        assert self.hydra_context is not None and self.config is not None
        sweep(self.hydra_context, self.config)
