"""Calls one function on a tracker in a worker process, where a crash or a hang cannot hurt."""

from collections.abc import Callable
from typing import cast

from ...base.errors import InputError
from ...base.pickling import pickle_with_code
from ..setups import Setup
from .in_process import InProcessWorker
from .messages import Died, Returned, WorkerConfig
from .remote import Host
from .resources import Resources
from .watchdog import Watchdog


def call_in_worker[Result](
    function: Callable[[Setup, Host, Watchdog], Result], setup: Setup, resources: Resources, timeout: float
) -> Result | Died:
    setup.facts()
    config = WorkerConfig.for_setups([setup], timeout)._replace(function=pickle_with_code(function))
    with resources.acquired([setup]) as pool:
        worker = pool.launcher(setup)(0)
        assert not isinstance(worker, InProcessWorker)
        try:
            worker.send(pickle_with_code(config))
            message = worker.receive()
        finally:
            worker.stop()
    if isinstance(message, Died) and message.bad_input:
        raise InputError(message.error)
    return cast(Result, message.value) if isinstance(message, Returned) else cast(Died, message)
