"""The program of a worker process. Messages are pickles on its standard input and output."""

import gc
import os
import pickle
import sys
from pathlib import Path
from typing import IO, Any

from ...base.logs import show_messages
from ..reuse.observing import unobserved
from .guard import clear_up, start_guard
from .jobs import Job
from .messages import Message, TaskRequest, WorkerConfig
from .watchdog import Watchdog


class _Connection:
    """The pipes to the parent. They move to other descriptors, out of the way of whatever a tracker prints or reads."""

    def __init__(self) -> None:
        self.inbox = os.fdopen(os.dup(0), "rb")
        self.outbox = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        sys.stdout = sys.stderr
        if os.name == "posix":  # a tracker's own child would hold the pipe open, and hide this process's death
            os.register_at_fork(after_in_child=lambda: os.dup2(2, self.outbox.fileno()))

    def send(self, message: Message) -> None:
        pickle.dump(message, self.outbox)
        self.outbox.flush()

    @unobserved()
    def receive(self) -> Any:
        return pickle.load(self.inbox)

    def next_task(self) -> Any:
        self.send(TaskRequest())
        return self.receive()


def _serve(parent: _Connection, report: IO[str]) -> None:
    config: WorkerConfig = parent.receive()
    sys.path[:] = config.search_path
    # Another interpreter is timed by its own clock, so that its stack is the one that is shown.
    watchdog = Watchdog(2 * config.timeout + 5 if config.python else config.timeout, report)
    if death := Job(config, parent.send, parent.next_task).run(watchdog):
        parent.send(death)


def main() -> None:
    report, parent_id = Path(sys.argv.pop()), int(sys.argv.pop())
    gc.enable()  # a forked worker starts without
    start_guard(report, parent_id)
    parent = _Connection()
    show_messages()
    try:
        with report.open("w", encoding="utf-8") as stream:
            _serve(parent, stream)
    except BrokenPipeError, EOFError:  # the parent is gone
        clear_up(report, os.getpid())
    sys.stderr.flush()
    os._exit(0)  # a tracker's threads must not keep it alive


if __name__ == "__main__":
    main()
