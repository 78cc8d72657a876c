"""Describes an error that a tracker raised, in this process or in another."""

from __future__ import annotations

import os
import re
import signal
import traceback
from pathlib import Path

HARNESS = f"{Path(__file__).parents[1]}{os.sep}"
HUNG = "It hung: one frame took longer than --timeout."
_OUT_OF_MEMORY = r"(?i)MemoryError|out.?of.?memory|insufficient memory|bad_alloc|(t|failed to) allocate|_ALLOC_FAILED"


class RemoteError(Exception):
    """An error that is already described, such as one in another process. Its message is all that is shown."""

    def __init__(self, message: str, out_of_memory: bool = False) -> None:
        super().__init__(message)
        self.out_of_memory = out_of_memory


def format_error(error: BaseException) -> str:
    """The traceback from where it enters the tracker."""
    if isinstance(error, RemoteError):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith(HARNESS):
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace)).rstrip()
    return f"{text}\nA debugger needs --workers 0." if is_debugger_exit(error) else text


def is_debugger_exit(error: BaseException) -> bool:
    """Since Python 3.14, quitting `breakpoint()` calls `sys.exit`."""
    if isinstance(error, SystemExit):
        return any(frame.f_code.co_name == "do_quit" for frame, _ in traceback.walk_tb(error.__traceback__))
    return type(error).__name__ == "BdbQuit"


def is_out_of_memory(error: BaseException) -> bool:
    """Each framework has its own error for it, and some have only a message."""
    if isinstance(error, RemoteError):
        return error.out_of_memory
    said = re.search(_OUT_OF_MEMORY, f"{type(error).__name__}: {error}")
    return bool(said) or (error.__cause__ is not None and is_out_of_memory(error.__cause__))


def describe_ending(code: int, report: str) -> str:
    """Why a process ended. `report` is what `faulthandler` wrote there."""
    if code < 0:
        names = {each.value: each.name for each in signal.Signals}
        ending = f"was killed by {names.get(-code, f'signal {-code}')}"
    else:  # Windows reports a crash as a status such as 0xC0000005
        ending = f"crashed with status 0x{code:X}" if code >= 0xC0000000 else f"exited with code {code}"
    stack = report.partition("\nExtension modules")[0]
    return f"Its process {ending}.\n{stack.strip()}".strip()
