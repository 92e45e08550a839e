"""`wla KEY=VALUE ...`: run a study, a sweep or an experiment, and report on it."""

import secrets
import shlex
import sys
from datetime import datetime
from pathlib import Path

import yaml

from wla import reports
from wla.cli import HELP, config, experiments, fail
from wla.cli.request import read
from wla.jit import on_first_compile, plain_interrupts
from wla.study import executors, runner, store
from wla.study.manifest import draft


def main(argv: list[str]) -> int:
    if not argv or {"-h", "--help"} & set(argv):
        print(_help())
        return 0
    show = "--cfg" in argv
    request = read([argument for argument in argv if not show or argument not in ("--cfg", "job")])
    manifest = draft(request.study)
    if show:
        print(yaml.safe_dump({key: manifest[key] for key in ("trees", "cells")}, sort_keys=False))
        return 0
    folder = request.output or _new_folder()
    try:
        with plain_interrupts(), on_first_compile(_announce_compiling):
            manifest = runner.run(
                request.study, folder, workers=request.workers, scheduler=request.scheduler
            )
            with store.lock(folder):
                text = reports.build(folder)
    except KeyboardInterrupt:
        return fail(f"interrupted{_how_to_continue(folder)}", 130)
    except executors.LostWorkers as error:
        return fail(f"{error}{_how_to_continue(folder)}", 1)
    except OSError as error:
        cause = error.strerror or error
        return fail(f"cannot write to {folder}: {cause}{_how_to_continue(folder)}", 1)
    except runner.StudyFailed as error:
        return fail(error, 1)
    for name, notes in manifest["notes"].items():
        print(*(f"{name}: {note}" for note in notes), sep="\n", file=sys.stderr)
    print(f"{text}\n\nTrials, tables, figures and report.html are in {folder}", flush=True)
    if failed := manifest["failed"]:
        count = f"{len(failed)} of {len(manifest['cells'])} cells failed"
        return fail(f"{count}, first {failed[0]['cell']}: {failed[0]['error']}", 1)
    return 0


def _new_folder() -> Path:
    """The random part keeps apart runs that start in the same second."""
    return Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(3)}")


def _how_to_continue(folder: Path) -> str:
    if not (folder / store.MANIFEST).exists():
        return ""
    setting = shlex.quote(f"output={folder}")
    return f"; finished blocks are kept: to continue, repeat the command with {setting}"


def _announce_compiling() -> None:
    if sys.stderr.isatty():
        print("Compiling the kernels, which happens only once.", file=sys.stderr)


def _help() -> str:
    with config.session():
        choices = {group: config.options(group) for group in ("dataset", "filter", "classifier")}
    choices["experiment"] = experiments.names()
    lines = [f"  {group}: {', '.join(names)}" for group, names in choices.items()]
    defaults = (experiments.bundled("conf") / "config.yaml").read_text(encoding="utf-8")
    keys = [line.replace(": ", "=", 1) for line in defaults.splitlines()]
    keys = [f"  {key.removeprefix('  - ')}" for key in keys if "=" in key]
    return "\n".join([HELP, "choices:", *lines, "", "keys, with their defaults:", *keys])
