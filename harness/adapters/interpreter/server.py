"""The other interpreter's end: it makes the calls that it is sent, one at a time."""

from __future__ import annotations

import faulthandler
import multiprocessing.connection
import os
import signal
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...base.failures import format_error, is_debugger_exit, is_out_of_memory
from ...base.logs import show_messages
from ...contracts.answers import BadAnswerError
from .channel import Channel


class Call(NamedTuple):
    target: Any
    """A function, or with `attribute`, an object."""
    attribute: str
    """A method to call, or a value to return."""
    arguments: tuple[Any, ...]
    keep_as: int | None
    """The number to keep the result under, in place of returning it."""
    released: list[int]
    """The kept objects that are no longer needed."""


class Raised(NamedTuple):
    traceback: str
    message: str
    is_input_error: bool
    is_bad_answer: bool
    is_out_of_memory: bool
    is_debugger_exit: bool


def _unmarked(function: Any = None, **_: Any) -> Any:
    """Stands in for `harness.hookimpl`, so that a file with hooks imports without pluggy."""
    return function or _unmarked


def _connect(pipe: int, *files: int) -> tuple[Any, ...]:
    """The connection, and the files' descriptors."""
    if sys.platform == "win32":
        import msvcrt

        return multiprocessing.connection.PipeConnection(pipe), *(msvcrt.open_osfhandle(each, 0) for each in files)
    for descriptor in (pipe, *files):
        os.set_inheritable(descriptor, False)
    return multiprocessing.connection.Connection(pipe), *files


def serve() -> None:
    connection, memory_file, report = _connect(*map(int, sys.argv[1:]))
    del sys.argv[1:]
    channel = Channel(connection, memory_file)
    faulthandler.enable(report, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, report, all_threads=False, chain=True)
    if sys.version_info < (3, 14) or not find_spec("pluggy"):
        vars(sys.modules["harness"])["hookimpl"] = _unmarked
    show_messages()
    while True:
        try:
            _answer(channel)
        except (EOFError, OSError, KeyboardInterrupt):
            os._exit(0)  # a tracker's threads must not keep it alive
        except Exception as error:  # the call, or its result, holds something that this interpreter cannot take
            channel.send(_raised(error))


def _answer(channel: Channel) -> None:
    call: Call = channel.receive()
    for number in call.released:
        channel.kept.pop(number, None)
    try:
        target = getattr(call.target, call.attribute) if call.attribute else call.target
        result = target(*call.arguments) if callable(target) else target
        if call.keep_as is not None:
            channel.kept[call.keep_as], result = result, None
    except (Exception, SystemExit) as error:
        result = _raised(error)
    channel.send(result)


def _raised(error: BaseException) -> Raised:
    flags = (
        isinstance(error, InputError),
        isinstance(error, BadAnswerError),
        is_out_of_memory(error),
        is_debugger_exit(error),
    )
    return Raised(format_error(error), str(error), *flags)
