"""The command line. It imports the engine only inside a command, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys

from whomto.errors import Fix, InputError, WhomtoError

_FLAGS = {"columns": "map", "force": "yes"}


def main() -> None:
    """Run a command, and turn what a user can fix into a message and an exit code."""
    gc.set_threshold(400_000)  # Loading Numba and scikit-learn makes many objects, and little garbage.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that drafts are removed.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    from whomto.cli.commands import app

    try:
        try:
            app(prog_name="whomto")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except InputError as error:
        _fail(error.message(_as_flag))
    except WhomtoError as error:
        _fail(str(error))
    except OSError as error:
        _drop_output()
        _fail(f"{error.filename or 'The output cannot be written'}: {error.strerror or error}.")
    except UnicodeEncodeError:
        _fail("An argument is not valid text. Set the terminal to UTF-8, and type it again.")
    except MemoryError:
        _fail("There is not enough memory for this. Close other programs, or use a larger machine.")
    finally:
        gc.freeze()  # Spares the interpreter a last pass over every object.


def _as_flag(fix: Fix) -> str:
    flag = "--" + _FLAGS.get(fix.option, fix.option).replace("_", "-")
    values = (f'"{value}"' if "=" in value or " " in value else value for value in fix.values)
    return "add " + (" or ".join(f"{flag} {value}" for value in values) or flag)


def _drop_output() -> None:
    """Or else Python would try again to flush it at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> None:
    from whomto.cli.terminal import tell

    tell(f"Error: {message}")
    sys.exit(1)
