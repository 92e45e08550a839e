"""The `wla` command. Each subcommand imports only what it needs, so that it starts quickly."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from wla.errors import InputError
from wla.jit import plain_interrupts

COMMANDS = ("certify", "plan", "report")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 on success, 1 if work failed, 2 for bad input, 130 after Ctrl-C."""
    if argv is None:  # The process is ours.
        gc.set_threshold(10_000)  # Imports make many objects and hardly any garbage.
        atexit.register(gc.freeze)  # A last search for garbage would only delay its end.
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "study"
    for stream in (sys.stdout, sys.stderr):
        # A terminal or pipe may lack a label's letters. Escapes keep apart those that differ.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with plain_interrupts():
            status = import_module(f"wla.cli.{command}").main(arguments)
        sys.stdout.flush()
    except InputError as error:
        return fail(error, 2)
    except KeyboardInterrupt:
        return fail("interrupted", 130)
    except MemoryError:
        return fail("out of memory; try fewer rows, columns or workers", 1)
    except BrokenPipeError:  # As in `wla | head`. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return fail(error, 1)
    return status


def fail(cause: object, status: int) -> int:
    print("wla:", " ".join(str(cause).splitlines()), file=sys.stderr)
    return status
