"""The harness's end of another interpreter."""

import itertools
import math
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from bdb import BdbQuit
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Self

from ...base.errors import InputError
from ...base.failures import HUNG, RemoteError, describe_ending
from ...base.machine import kill_with_descendants
from ...contracts.answers import BadAnswerError
from .channel import Channel, Handle
from .server import Call, Raised

OLDEST = (3, 8)
_POLL_SECONDS = 0.2
_PROBE = """
import platform
print("version python " + platform.python_version())
import numpy
print("version numpy " + numpy.__version__)
from importlib.metadata import version
print("version torch " + version("torch"))
"""


class InterpreterDied(BaseException):
    """No `Exception`, because it ends the worker, as a crash in the worker's own process would."""

    def __init__(self, cause: str, killed: bool = False) -> None:
        super().__init__(cause)
        self.killed = killed


def find_python(given: Path) -> Path:
    """A program, its name on the PATH, or an environment's folder. A link is kept: it selects the environment."""
    path = given.expanduser()
    candidates = [path / name for name in ("bin/python", "python.exe", "Scripts/python.exe")] if path.is_dir() else []
    if not (found := next(filter(None, map(shutil.which, [*candidates, path.absolute(), path])), None)):
        raise InputError(f"{given} is not a Python interpreter. Give the path of one, such as ENV/bin/python.")
    return Path(found).absolute()


@cache
def versions_under(python: Path) -> dict[str, str]:
    """Of Python, NumPy and perhaps PyTorch. Raises `InputError` if a tracker cannot run there."""
    try:
        probe = subprocess.run([python, "-c", _PROBE], input="", capture_output=True, text=True, check=False, cwd="/")
    except OSError as error:
        raise InputError(f"{python} cannot be started: {error.strerror}.") from error
    last_words = "".join(probe.stderr.strip().splitlines()[-1:])
    versions = dict(re.findall(r"(?m)^version (\w+) (\d\S*)$", probe.stdout))
    if not (version := versions.get("python")):
        raise InputError(f"{python} is not a working Python interpreter. {last_words}".strip())
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise InputError(f"{python} is Python {version}, and a tracker needs {OLDEST[0]}.{OLDEST[1]} or later.")
    if "numpy" not in versions:
        raise InputError(f"{python} cannot import NumPy ({last_words}). Run `{python} -m pip install numpy`.")
    return versions


class Interpreter:
    """It shares this process's standard streams, so prints and debuggers behave as they would here."""

    def __init__(self, python: Path, environment: Mapping[str, str] = os.environ, **options: Any) -> None:
        """`options` are for `subprocess.Popen`."""
        self.resources, self.numbers, self.released = ExitStack(), itertools.count(), list[int]()
        ours, theirs = multiprocessing.Pipe()
        memory, self.report = (self.resources.enter_context(_memory_file()) for _ in range(2))
        self.channel = Channel(self.resources.enter_context(ours), memory.fileno())
        handles, inheritance = _inherited(theirs.fileno(), memory.fileno(), self.report.fileno())
        # As if its environment were activated: PyTorch looks there for ninja.
        search = os.pathsep.join([str(python.parent), environment.get("PATH", os.defpath)])
        with theirs:
            self.process = subprocess.Popen(
                [python, "-u", Path(__file__).with_name("start.py"), *map(str, handles)],
                env={**environment, "PATH": search},
                **inheritance,
                **options,
            )

    def call(self, function: Any, *arguments: Any, keep: bool = False) -> Any:
        """With `keep`, the result stays there, for as long as the `Handle` that is returned lives."""
        return self.call_method(function, "", *arguments, keep=keep)

    def call_method(
        self, target: Any, name: str, *arguments: Any, keep: bool = False, timeout: float = math.inf
    ) -> Any:
        number = next(self.numbers) if keep else None
        released = [self.released.pop() for _ in range(len(self.released))]
        reply = self._exchange(Call(target, name, arguments, number, released), timeout)
        if number is None:
            return reply
        weakref.finalize(handle := Handle(number), self.released.append, number)
        return handle

    def _exchange(self, call: Call, timeout: float) -> Any:
        try:
            self.channel.send(call)
            self._wait(time.monotonic() + timeout)
            reply = self.channel.receive()
        except EOFError, OSError:
            code = self.process.wait()
            raise InterpreterDied(describe_ending(code, self._stack()), killed=code == -9) from None
        if not isinstance(reply, Raised):
            return reply
        if reply.is_debugger_exit:
            raise BdbQuit
        if reply.is_bad_answer:
            raise BadAnswerError(reply.message)
        raise (
            InputError(reply.message) if reply.is_input_error else RemoteError(reply.traceback, reply.is_out_of_memory)
        )

    def _wait(self, deadline: float) -> None:
        while not self.channel.connection.poll(_POLL_SECONDS):
            if self.process.poll() is not None:  # a child of its own still holds the pipe
                raise EOFError
            if time.monotonic() > deadline:
                if sys.platform != "win32":
                    self.process.send_signal(signal.SIGUSR1)  # it writes its stack, and ends
                    with suppress(subprocess.TimeoutExpired):
                        self.process.wait(2)
                raise InterpreterDied(f"{HUNG}\n{self._stack()}".strip())

    def _stack(self) -> str:
        """What `faulthandler` wrote there."""
        self.report.seek(0)
        return self.report.read().decode(errors="replace")

    def close(self) -> None:
        if self.process.poll() is None:
            kill_with_descendants(self.process.pid)
        self.process.wait()
        self.resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _memory_file() -> IO[bytes]:
    """It has no name, so nothing is left behind. On Linux it escapes a container's small /dev/shm too."""
    if sys.platform == "linux" and hasattr(os, "memfd_create"):  # a Python built against an old glibc lacks it
        return os.fdopen(os.memfd_create("harness"), "r+b")
    return tempfile.TemporaryFile()


def _inherited(pipe: int, *files: int) -> tuple[list[int], dict[str, Any]]:
    """These as the child will know them, and the options of `Popen` that pass them on."""
    if sys.platform == "win32":
        import msvcrt

        handles = [pipe, *map(msvcrt.get_osfhandle, files)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return handles, {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})}
    return [pipe, *files], {"pass_fds": [pipe, *files]}
