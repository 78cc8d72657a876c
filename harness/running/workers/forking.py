"""Starts workers as copies of one process, so that a command imports the harness, and PyTorch if needed, only once.

That process imports libraries and nothing else. No tracker's code runs in it, so none can affect another's.
"""

import gc
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NamedTuple

_LARGEST_REQUEST = 2**16


class _Request(NamedTuple):
    libraries: Sequence[str]
    arguments: Sequence[str]
    folder: str


class ForkedProcess:
    """As much of `subprocess.Popen` as a worker needs."""

    def __init__(self, server: socket.socket, request: _Request) -> None:
        (their_input, to_them), (from_them, their_output), (status, their_status) = os.pipe(), os.pipe(), os.pipe()
        with suppress(OSError):  # a server that has died shows as a worker that has
            socket.send_fds(server, [pickle.dumps(request)], [their_input, their_output, 2, their_status])
        for descriptor in (their_input, their_output, their_status):
            os.close(descriptor)
        self.stdin = os.fdopen(to_them, "wb")
        self.stdout = os.fdopen(from_them, "rb")
        self.status = os.fdopen(status)
        self.returncode: int | None = None
        self._pid: int | None = None
        self.starting, self.ending = threading.Lock(), threading.Lock()

    @property
    def pid(self) -> int:
        """Waits for it to start. Raises `ProcessLookupError` if it never does."""
        with self.starting:
            if self._pid is None:
                self._pid = int(self.status.readline() or 0)
        if not self._pid:
            raise ProcessLookupError
        return self._pid

    def wait(self) -> int:
        with suppress(ProcessLookupError):
            _ = self.pid
        with self.ending:
            if self.returncode is None:
                with self.status:
                    self.returncode = int(self.status.readline() or 1)
        return self.returncode


class _Server:
    def __init__(self, environment: Mapping[str, str], search_path: Sequence[str]) -> None:
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *search_path],
                stdin=theirs.fileno(),
                stdout=2,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def stop(self) -> None:
        self.socket.close()
        self.process.kill()
        self.process.wait()


_servers: dict[object, _Server] = {}
_scopes: list[object] = []
_lock = threading.Lock()


@contextmanager
def sharing_imports() -> Iterator[None]:
    """The workers of all the runs inside this share their libraries' start."""
    _scopes.append(None)
    try:
        yield
    finally:
        with _lock:
            _scopes.pop()
            while _servers and not _scopes:
                _servers.popitem()[1].stop()


def can_fork() -> bool:
    """Elsewhere than on Linux, system libraries do not survive a fork."""
    return sys.platform == "linux" and bool(_scopes)


def fork_worker(
    libraries: Sequence[str], arguments: Sequence[str], environment: Mapping[str, str], search_path: Sequence[str]
) -> ForkedProcess:
    # Libraries read the environment and the path as they are imported. One that another tracker asked for could hide
    # this tracker's own module of that name.
    key = frozenset(environment.items()), tuple(search_path), tuple(libraries)
    with _lock:
        if key not in _servers or _servers[key].process.poll() is not None:
            _servers[key] = _Server(environment, search_path)
        return ForkedProcess(_servers[key].socket, _Request(libraries, arguments, os.getcwd()))  # noqa: PTH109


def serve() -> None:
    gc.disable()  # a search for garbage among the libraries' objects would only slow the start
    from . import worker

    parent, sys.path[:] = socket.socket(fileno=0), sys.argv[1:]
    while True:
        message, descriptors, _, _ = socket.recv_fds(parent, _LARGEST_REQUEST, 4)
        if not message:
            os._exit(0)
        request: _Request = pickle.loads(message)
        for name in request.libraries:
            with suppress(Exception):  # the worker will meet that again, and report it
                import_module(name)
        gc.freeze()
        if not os.fork():
            parent.detach()
            _become_worker(request, *descriptors)
            worker.main()
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _become_worker(request: _Request, *descriptors: int) -> None:
    """Returns in a child. This process stays to report how that ends, which only a parent can learn."""
    *streams, status = descriptors
    if pid := os.fork():
        for descriptor in (0, 1, 2, *streams):
            os.close(descriptor)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(OSError):
            os.write(status, b"%d\n" % code)
        os._exit(0)
    os.setsid()
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with suppress(OSError), os.fdopen(status, "w") as stream:
        print(os.getpid(), file=stream)
    os.chdir(request.folder)
    sys.argv[1:] = request.arguments
