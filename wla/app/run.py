"""Running what a command asks for, as a job of Hydra's, and reporting on it."""

import copy
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra._internal.callbacks import Callbacks
from hydra.core.utils import configure_log, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from wla import reports
from wla.app import assemble, flags
from wla.app.command import Command
from wla.app.experiments import PLACE_KEYS, expand
from wla.app.launch import Launcher
from wla.app.session import plain_errors, session
from wla.errors import InputError, check_count
from wla.files import write_text
from wla.jit import plain_interrupts
from wla.study import runner, store
from wla.study.manifest import Manifest

if TYPE_CHECKING:
    import pandas as pd


def run_study(*arguments: str) -> "pd.DataFrame":
    """Run what `wla` would with these arguments, and return its summary.csv.

    For example, `run_study("-m", "filter=loo,double", "trials=100")` has a row for each filter.
    The tree experiment alone gives trees.csv instead. `attrs["folder"]` is where the trials and
    the report are. Bad input raises ValueError, and a condition that fails gives a warning.
    """
    import pandas as pd

    if strange := [argument for argument in arguments if not isinstance(argument, str)]:
        raise InputError(f'each argument must be text, such as "w=5", not {strange[0]!r}')
    with session(), plain_interrupts():
        given = flags.read(arguments)
        if asked := flags.questions(given):
            raise InputError(f"{asked[0]} runs no study; give it to the command `wla`")
        request = Request(given)
        outcome = request.run()
    if outcome.trouble:
        warnings.warn(outcome.trouble, stacklevel=2)
    name = "summary.csv" if request.study.conditions else "trees.csv"
    summary = pd.read_csv(request.folder / name)
    summary.attrs["folder"] = request.folder
    return summary


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    # The report, for a terminal.
    text: str

    @property
    def trouble(self) -> str | None:
        """One line about the conditions that failed, if any did."""
        if not (failed := self.manifest["failed"]):
            return None
        count = f"{len(failed)} of {len(self.manifest['cells'])} conditions failed"
        return f"{count}, first {failed[0]['cell']}: {failed[0]['error']}"


class Request:
    """A study, and where and how to run it. Use it inside a `session`."""

    def __init__(self, given: Namespace) -> None:
        self._command = command = Command(given)
        found = expand(command)
        self._saved, resolved = found.saved(), found.resolved(command)
        self._place = {
            key: _the_only(key, [config[key] for config in resolved.configs]) for key in PLACE_KEYS
        }
        self._check_launcher()
        folders = sorted(command.folders(resolved.configs))
        self.folder = Path(_the_only("the output folder", folders)).expanduser()
        self.study = assemble.study(resolved)

    def run(self) -> Outcome:
        command, folder = self._command, self.folder.absolute()  # A job may change directory.
        config = self._hydra_config(folder)
        event = "on_multirun" if command.multirun else "on_run"
        told: dict[str, Any] = {"config": config, "config_name": command.name}
        with _made(self.folder):
            with plain_errors():
                logs, verbose = config.hydra.hydra_logging, config.hydra.verbose
                if verbose and logs.root is None:
                    logs = None  # Which gives Hydra's plain log on standard output.
                configure_log(logs, verbose)
                callbacks = Callbacks(config)
                getattr(callbacks, f"{event}_start")(**told)
            if command.launcher:
                launcher = Launcher(config, callbacks, folder, self._place["jobs"])
                outcome = self._study(folder, launcher.run)
            else:
                context = HydraContext(command.hydra.config_loader, callbacks)
                where = folder if config.hydra.job.chdir else self.folder
                with plain_errors():  # The study's own errors come back as the job's value.
                    job = run_job(
                        lambda _: self._study(where), config, "hydra.run.dir", None, context
                    )
                if isinstance(outcome := job._return_value, Exception):
                    raise outcome
                told |= {} if command.multirun else {"job_return": job}
        with plain_errors():
            getattr(callbacks, f"{event}_end")(**told)
        return outcome

    def _study(self, folder: Path, delegate: runner.Delegate | None = None) -> Outcome:
        workers, scheduler = self._place["workers"], self._place["scheduler"]
        manifest = runner.run(
            self.study, folder, workers=workers, scheduler=scheduler, delegate=delegate
        )
        with store.lock(folder):
            self._save_config(folder)
            return Outcome(manifest, reports.build(folder))

    def _hydra_config(self, folder: Path) -> DictConfig:
        command = self._command
        config = command.load(self._saved)
        hydra = config.hydra
        hydra.mode = RunMode.MULTIRUN if command.multirun else RunMode.RUN
        hydra.run.dir = hydra.sweep.dir = hydra.runtime.output_dir = str(folder)
        if command.multirun:
            hydra.job.num, hydra.job.id = 0, "0"
        config = copy.deepcopy(config)
        config.hydra.output_subdir = None  # A run that is refused must leave its folder untouched.
        return config

    def _save_config(self, folder: Path) -> None:
        """The three files that Hydra keeps of each run."""
        config = self._command.config
        if (name := config.hydra.output_subdir) is not None:
            files = {
                "config": self._saved,
                "hydra": OmegaConf.masked_copy(config, "hydra"),
                "overrides": config.hydra.overrides.task,
            }
            for stem, content in files.items():
                write_text(folder / name / f"{stem}.yaml", OmegaConf.to_yaml(content))

    def _check_launcher(self) -> None:
        launcher, place = self._command.launcher, self._place
        if place["jobs"] is not None:
            check_count("jobs", place["jobs"])
            if not launcher and "jobs" in self._command.typed:
                raise InputError("jobs= needs hydra/launcher=; for processes here, give workers=")
        for key in ("workers", "scheduler"):
            if launcher and place[key] not in (None, 1):
                raise InputError(f"give {key}= or hydra/launcher={launcher}, not both")


def _the_only(name: str, values: list[Any]) -> Any:
    if others := [value for value in values if value != values[0]]:
        raise InputError(
            f"{name} takes one value for the whole run, and would be both {values[0]} and "
            f"{others[0]}"
        )
    return values[0]


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Hydra needs `folder` from the start. A run that leaves it empty takes it away again."""
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"output must be a folder that can be written: {error}") from None
    try:
        yield
    finally:
        for path in created:
            with suppress(OSError):
                path.rmdir()
