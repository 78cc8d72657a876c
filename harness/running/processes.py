"""Starts a worker on this machine, and says how it ended."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from .messages import Died, Message

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
# Otherwise glibc hands every frame's memory back to the kernel, and faults it in again for the next.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**26)}


class Worker(Protocol):
    def send(self, pickled: bytes) -> None: ...
    def receive(self) -> Message: ...
    def stop(self) -> None: ...


class LocalWorker:
    """A fresh interpreter and not a fork, so that it needs no `__main__` guard and can use CUDA."""

    def __init__(self, threads: int, gpu: str | None, folder: Path | None = None) -> None:
        environment = _KEEP_FREED_MEMORY | dict(os.environ) | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        environment.setdefault("PYTHONHASHSEED", "0")
        if gpu is not None:
            environment["CUDA_VISIBLE_DEVICES"] = gpu
        descriptor, name = tempfile.mkstemp(prefix="harness-", suffix=".traceback")
        os.close(descriptor)
        self.report = Path(name)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            cwd=folder,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def send(self, pickled: bytes) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # `receive` will find it dead
            self.process.stdin.write(pickled)
            self.process.stdin.flush()

    def receive(self) -> Message:
        assert self.process.stdout
        try:
            message: Message = pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return Died(self._cause(), killed=self.process.returncode == -9)
        return message

    def _cause(self) -> str:
        code = self.process.wait()
        trace = self.report.read_text().strip() if self.report.exists() else ""
        if trace.startswith("Timeout"):
            return f"It hung: one frame took longer than --timeout.\n{trace.rpartition(chr(10) * 2)[2]}"
        ending = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        return f"Its process {ending}.\n{trace.partition(chr(10) + 'Extension modules')[0]}".strip()

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL) if os.name == "posix" else self.process.kill()
        self.process.wait()
        self.report.unlink(missing_ok=True)
