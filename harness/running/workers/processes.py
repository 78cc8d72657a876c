"""Starts a worker on this machine, and says how it ended."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ...base.devices import DEVICE_VARIABLE
from ...base.failures import HUNG, describe_ending
from ...base.machine import kill_with_descendants
from ...contracts.import_effects import original_environment
from ...contracts.user_files import original_search_path
from .forking import ForkedProcess, can_fork, fork_worker
from .messages import Died, Message

NO_GPUS = "-1" if sys.platform == "win32" else ""  # Windows takes an empty variable for an unset one
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
# Otherwise glibc hands every frame's memory back to the kernel, and faults it in again for the next.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**26)}


class SeparateWorker(Protocol):
    def send(self, pickled: bytes) -> None: ...
    def receive(self) -> Message: ...
    def stop(self) -> None: ...


def worker_variables(threads: int, device: str, gpu: str | None) -> dict[str, str]:
    """The environment that a tracker runs in."""
    environment = _KEEP_FREED_MEMORY | original_environment() | dict.fromkeys(_THREAD_VARIABLES, str(threads))
    environment.setdefault("PYTHONHASHSEED", "0")
    environment[DEVICE_VARIABLE] = device
    if device == "mps":  # the CPU stands in for operators that Apple's GPUs lack
        environment.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    if gpu is not None:
        environment["CUDA_VISIBLE_DEVICES"] = gpu
    return environment


class LocalWorker:
    """Never a fork of the caller, so that it needs no `__main__` guard and can use CUDA."""

    def __init__(
        self, threads: int, device: str, gpu: str | None, folder: Path | None = None, libraries: Sequence[str] = ()
    ) -> None:
        """`libraries` are the slow ones that it is going to import."""
        environment = worker_variables(threads, device, gpu)
        descriptor, name = tempfile.mkstemp(prefix="harness-", suffix=".traceback")
        os.close(descriptor)
        self.report, arguments = Path(name), [str(os.getpid()), name]
        self.process: subprocess.Popen[bytes] | ForkedProcess
        # Neither CUDA nor a pool of threads survives a fork, and an import may have started them.
        if device == "cpu" and threads == 1 and can_fork():
            self.process = fork_worker(libraries, arguments, environment, original_search_path())
            return
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            cwd=folder,
            # Ctrl-C is for the parent to handle. Each of these says so on one system, and is ignored on the other.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def send(self, pickled: bytes) -> None:
        assert self.process.stdin
        # `receive` will find it dead. Its pipe is broken, or invalid on Windows, or closed by `stop`.
        with suppress(OSError, ValueError):
            self.process.stdin.write(pickled)
            self.process.stdin.flush()

    def receive(self) -> Message:
        assert self.process.stdout
        try:
            message: Message = pickle.load(self.process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            return Died(self._cause(), killed=self.process.returncode == -9)
        return message

    def _cause(self) -> str:
        code = self.process.wait()
        trace = self.report.read_text().strip() if self.report.exists() else ""
        if trace.startswith("Timeout"):
            return f"{HUNG}\n{trace.rpartition(chr(10) * 2)[2]}"
        return describe_ending(code, trace)

    def stop(self) -> None:
        assert self.process.stdin
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        elif isinstance(self.process, subprocess.Popen) and self.process.poll() is None:
            kill_with_descendants(self.process.pid)  # in a virtual environment, even the worker is a launcher's child
        self.process.wait()
        with suppress(OSError):  # what a dead worker left unread cannot be flushed
            self.process.stdin.close()
        with suppress(OSError):  # on Windows, a virus scanner may still hold it
            self.report.unlink()
