"""The `harness` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from typing import NoReturn

import typer

from ..base.errors import ExitCode, InputError
from ..contracts.registry import Registry
from . import checking, listing, running, scoring, tracking
from .command import Command

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Run, score and compare single-object trackers.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_version)
    for command in (running.run, scoring.score, scoring.export, checking.check, tracking.track, running.profile):
        app.command(cls=Command)(command)
    app.command("list", cls=Command)(listing.list_plugins)
    for entry in reversed(Registry().commands):
        app.command(entry.spec.name, cls=Command)(entry.spec.function)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("tsdtrack-harness"))
        raise typer.Exit


def _version(_: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version)) -> None:
    from ..base.logs import show_messages

    show_messages()


class _Terminated(BaseException):
    """No `SystemExit`, which would be taken for a fault of the tracker that is running in this process."""


def _terminate(number: int, _frame: object) -> NoReturn:
    raise _Terminated(number)


def _skip_last_collection() -> None:
    """It only takes time. But Triton, which PyTorch loads, lists whatever is left of it as a leak."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    # Scoring brings its own threads, and starting OpenBLAS's would only slow the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # at the usual 700, a short command spends much of its time collecting garbage
    atexit.register(_skip_last_collection)
    for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(number) == signal.SIG_DFL:  # unwinding stops the workers, and their children
            signal.signal(number, _terminate)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # Windows would use a code page
    try:
        _run_and_flush()
    except _Terminated as signalled:
        sys.exit(128 + signalled.args[0])
    except InputError as error:
        _exit(ExitCode.BAD_INPUT, f"Error: {error}")
    except OSError as error:
        if _is_closed_pipe(error):
            _exit(ExitCode.PIPE_CLOSED)
        if error.errno not in _NO_ROOM:
            raise
        _exit(ExitCode.BAD_INPUT, f"Error: {error.filename or 'The output'} cannot be written: {error.strerror}.")


def _is_closed_pipe(error: OSError) -> bool:
    import platform

    on_windows = platform.system() == "Windows" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


def _run_and_flush() -> None:
    try:
        build_app()(prog_name="harness")
    except SystemExit as ended:
        # Typer and Rich answer a closed pipe with exit code 1, which here means that a tracker failed.
        if isinstance(ended.__context__, BrokenPipeError):
            raise ended.__context__ from None
        print(end="", flush=True)
        raise


def _exit(code: ExitCode, message: str = "") -> NoReturn:
    for stream, text in ((sys.stdout, ""), (sys.stderr, message and f"{message}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:  # or Python would try again as it exits, and print the error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
