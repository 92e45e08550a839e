"""The `wla` command. Each subcommand imports only what it needs, so that it starts quickly."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = ("certify", "draw", "plan", "report")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 on success, 1 if work failed, 2 for bad input, 130 after Ctrl-C."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "study"
    # A library that is interrupted as it loads may raise anything. Nothing needs saving yet, so a
    # process that is ours just ends.
    ours = argv is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if ours:
        signal.signal(signal.SIGINT, lambda *_: os._exit(fail("interrupted", 130)))
    command = import_module(f"wla.cli.{name}")
    from wla.errors import InputError
    from wla.jit import plain_interrupts

    for stream in (sys.stdout, sys.stderr):
        # A terminal or pipe may lack a label's letters. Escapes keep apart those that differ.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        with plain_interrupts():
            status = command.main(arguments)
        sys.stdout.flush()
    except InputError as error:
        return fail(error, 2)
    except SystemExit as end:  # After --help and its like.
        return int(end.code or 0)
    except KeyboardInterrupt as error:
        return fail(str(error) or "interrupted", 130)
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
