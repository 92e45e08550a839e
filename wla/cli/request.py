"""What a command line asks for: a study, and where and how to run it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wla.cli import assemble, config
from wla.cli.config import Config
from wla.cli.experiments import Experiments
from wla.cli.overrides import Overrides, parse
from wla.errors import InputError, check_count, check_fraction
from wla.papers.langford.experiment import Trees
from wla.study.design import Study

# These say where and how a study runs. They change no number, so no manifest records them.
PLACE_KEYS = ("output", "workers", "scheduler", "data_dir")
SINGLE_KEYS = (*PLACE_KEYS, "trials", "splits")
# What an experiment leaves to the command line, even if it has values of its own.
OPEN_KEYS = (*SINGLE_KEYS, "seed", "budget", "max_fits")


@dataclass(frozen=True)
class Request:
    study: Study
    output: Path | None
    workers: int | None
    scheduler: str | None


def read(arguments: list[str]) -> Request:
    flags = ("-m", "--multirun")
    with config.session():
        given = parse(
            (argument for argument in arguments if argument not in flags),
            sweep=any(flag in arguments for flag in flags),
        )
        experiments = Experiments()
        for name in given.pop("experiment", ()):
            if name is not None:
                experiments.add(str(name))
        composer = config.Composer([given, *experiments.sweeps])
    composer.check_keys(given)
    _check_scope(given, experiments)
    jobs = composer.jobs(given)
    common = jobs[0]
    trees = _trees(common) if experiments.trees else None
    if experiments.names:
        jobs = [job for sweep in experiments.sweeps for job in composer.jobs(sweep | given)]
    conditions = assemble.conditions(jobs)
    if not conditions and not trees:
        raise InputError(f"experiment {experiments.names[0]} lists no sweeps")
    study = Study(
        conditions,
        settings=_settings(composer.defaults, given, experiments),
        experiments=experiments.names,
        trees=trees,
    )
    return Request(study, _path(common["output"]), common["workers"], common["scheduler"])


def _check_scope(given: Overrides, experiments: Experiments) -> None:
    """Refuse a key that would be ignored, or that would change what an experiment is."""
    single = (*SINGLE_KEYS, "seed", "delta") if experiments.trees else SINGLE_KEYS
    decided = {key.partition(".")[0] for sweep in experiments.sweeps for key in sweep}
    if experiments.trees and not experiments.sweeps:
        decided = {key.partition(".")[0] for key in given} - {"delta"}
    for key, values in given.items():
        if key.partition(".")[0] in decided and key not in OPEN_KEYS:
            raise InputError(
                f"experiment={experiments.names[0]} decides {key}; with it you may set "
                f"{', '.join(OPEN_KEYS)}; for other settings, sweep with -m"
            )
        if key in single and len(values) > 1:
            raise InputError(f"{key} takes one value for the whole run, and cannot be swept")


def _settings(defaults: Config, given: Overrides, experiments: Experiments) -> Config:
    """What was typed, and those defaults that hold for every condition."""
    typed = {key: values[0] if len(values) == 1 else values for key, values in given.items()}
    settings = ({"seed": defaults["seed"]} if experiments.names else defaults) | typed
    kept = {key: value for key, value in settings.items() if key not in (*PLACE_KEYS, "experiment")}
    return json.loads(json.dumps(kept), parse_constant=str)  # JSON has no budget=inf.


def _trees(job: Config) -> Trees:
    return Trees(
        check_fraction("delta", job["delta"]),
        check_count("seed", job["seed"], 0),
        check_count("splits", job["splits"]),
        _path(job["data_dir"]),
    )


def _path(text: Any) -> Path | None:
    return None if text is None else Path(str(text)).expanduser()
