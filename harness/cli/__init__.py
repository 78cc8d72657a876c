"""The `harness` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys

import typer

from ..errors import ExitCode, InputError
from ..registry import Registry
from . import checking, listing, running, scoring, tracking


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
        app.command()(command)
    app.command("list")(listing.list_plugins)
    for entry in reversed(Registry().commands):
        app.command(entry.spec.name)(entry.spec.function)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("tsdtrack-harness"))
        raise typer.Exit


def _version(_: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version)) -> None:
    from ..logs import show_messages

    show_messages()


def main() -> None:
    # Scoring brings its own threads, and starting OpenBLAS's would only slow the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # at the usual 700, a short command spends much of its time collecting garbage
    atexit.register(gc.freeze)  # as it would once more on the way out
    for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(number) == signal.SIG_DFL:  # unwinding stops the workers, and their children
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        build_app()(prog_name="harness")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
