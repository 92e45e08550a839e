"""`wla KEY=VALUE ...`: run a study, a sweep or an experiment, and report on it."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from wla.app import flags, show
from wla.app.session import session
from wla.cli import fail
from wla.jit import on_first_compile, plain_interrupts


def main(argv: list[str]) -> int:
    with session():
        given = flags.read(argv or ["--help"])
        if flags.questions(given):
            show.answer(given)
            return 0
        return _run(given)


def _run(given: Namespace) -> int:
    # Late, so that tab completion and --help answer quickly.
    from wla.app.run import Request
    from wla.study import executors, runner

    request = Request(given)
    folder = request.folder
    try:
        with plain_interrupts(), on_first_compile(_announce_compiling):
            outcome = request.run()
    except KeyboardInterrupt:
        return fail(f"interrupted{_how_to_continue(folder)}", 130)
    except executors.LostWorkers as error:
        return fail(f"{error}{_how_to_continue(folder)}", 1)
    except OSError as error:
        cause = error.strerror or error
        return fail(f"cannot write to {folder}: {cause}{_how_to_continue(folder)}", 1)
    except runner.StudyFailed as error:
        return fail(error, 1)
    for name, notes in outcome.manifest["notes"].items():
        print(*(f"{name}: {note}" for note in notes), sep="\n", file=sys.stderr)
    print(f"{outcome.text}\n\nTrials, tables, figures and report.html are in {folder}", flush=True)
    return fail(outcome.trouble, 1) if outcome.trouble else 0


def _how_to_continue(folder: Path) -> str:
    from wla.study.store import MANIFEST

    if not (folder / MANIFEST).exists():
        return ""
    setting = shlex.quote(f"output={folder}")
    return f"; finished blocks are kept: to continue, repeat the command with {setting}"


def _announce_compiling() -> None:
    if sys.stderr.isatty():
        print("Compiling the kernels, which happens only once.", file=sys.stderr)
