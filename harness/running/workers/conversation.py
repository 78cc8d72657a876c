"""Passes a worker's messages to whoever directs it."""

from collections.abc import Callable
from contextlib import suppress

from ...base.pickling import pickle_with_code
from .in_process import InProcessWorker
from .messages import Message, Task, TaskRequest, WorkerConfig
from .processes import SeparateWorker

type Worker = SeparateWorker | InProcessWorker


class Dismissed(BaseException):
    """Raised by `respond` to end the conversation. It is no `Exception`, since it may pass through the worker."""


def converse(worker: Worker, config: WorkerConfig, respond: Callable[[Message], Task | None]) -> None:
    """What `respond` returns for a `TaskRequest` is the worker's next task."""
    with suppress(Dismissed):
        if isinstance(worker, InProcessWorker):
            worker.run(config, respond)
            return
        worker.send(pickle_with_code(config))
        while True:
            task = respond(message := worker.receive())
            if isinstance(message, TaskRequest):
                worker.send(pickle_with_code(task))
