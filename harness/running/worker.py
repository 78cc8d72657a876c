"""The program of a worker process. Messages are pickles on its standard input and output."""

import ctypes
import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from ..logs import show_messages
from .dependencies import Dependencies
from .drivers import Driver
from .engine import Engine, format_error
from .messages import Briefing, Died, Finished, Hungry, Message, Ready, Returned, Task, Used
from .seeds import seed_generators
from .watchdog import Watchdog

_SIGNAL_ON_PARENT_DEATH = 1


@contextmanager
def _loading() -> Iterator[None]:
    """Libraries make millions of lasting objects. Searching them for garbage slows the start, and then timed frames."""
    gc.disable()
    yield
    gc.collect()
    gc.freeze()
    gc.enable()


def main() -> None:
    if sys.platform == "linux":  # so that even a killed parent leaves no hung worker behind
        ctypes.CDLL(None).prctl(_SIGNAL_ON_PARENT_DEATH, signal.SIGKILL)
    # The pipes move to other descriptors, out of the way of whatever a tracker prints or reads.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    if os.name == "posix":  # a tracker's own child would hold the pipe open, and hide this process's death
        os.register_at_fork(after_in_child=lambda: os.dup2(2, outbox.fileno()))
    show_messages()
    dependencies = Dependencies()

    def send(message: Message) -> None:
        if isinstance(message, Ready | Finished) and (files := dependencies.new()):
            pickle.dump(Used(files), outbox)
        pickle.dump(message, outbox)
        outbox.flush()

    def next_task() -> Task | None:
        send(Hungry())
        task: Task | None = pickle.load(inbox)
        return task

    with Path(sys.argv.pop()).open("w") as report, suppress(BrokenPipeError):
        try:
            briefing: Briefing = pickle.load(inbox)
            watchdog = Watchdog(briefing.timeout, report)
            sys.path[:] = briefing.search_path
            with _loading():
                seed_generators()
                setups = pickle.loads(briefing.setups)
                drivers = [] if briefing.errand else [Driver(setup) for setup in setups]
            if briefing.errand:
                send(Returned(pickle.loads(briefing.errand)(setups[0], watchdog)))
            else:
                Engine(drivers, send, watchdog, briefing.may_batch, briefing.read_ahead).run(next_task)
        except InputError as error:
            send(Died(str(error), bad_input=True))
        except (Exception, SystemExit) as error:
            send(Died(format_error(error)))
    sys.stderr.flush()
    os._exit(0)  # a tracker's threads must not keep it alive


if __name__ == "__main__":
    main()
