"""What the scheduler and a worker say to each other."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Floats
from ..frames import Frames
from ..protocols import ResetRules
from ..results.writing import Track


class Briefing(NamedTuple):
    """The first message to a worker."""

    search_path: list[str]
    files: list[str]
    setups: bytes
    """Pickled, because they can be read only once the files are imported."""
    timeout: float
    may_batch: bool = False
    read_ahead: bool = False
    """Whether there are idle cores, so that decoding beside a timed tracker does not slow it."""
    errand: bytes = b""
    """A pickled function to call with the setup, in place of running tasks."""


@dataclass(frozen=True, eq=False)
class Task:
    """One pass over a sequence, by one or more of a worker's trackers."""

    number: int
    sequence: str
    repetition: int
    frames: Frames
    start: int
    length: int
    truth: Floats
    """Regions: the first frame's alone, unless the tracker is to be reset."""
    size: tuple[int, int] | None
    resets: ResetRules | None
    trackers: tuple[int, ...]
    alone: bool = False
    """To be run with nothing else in the worker, so that a crash can be blamed on it."""
    only_timed: bool = False
    """The single-stream pass of a batched run."""


class Ready(NamedTuple):
    batched: bool
    device: str


class Sized(NamedTuple):
    parameters: float
    multiply_adds: float


class Used(NamedTuple):
    files: list[str]


class Hungry(NamedTuple):
    """Asks for a task; the reply is one, or None."""


class Advanced(NamedTuple):
    frames: int


class Finished(NamedTuple):
    task: int
    tracker: int
    track: Track
    timed: bool


class Failed(NamedTuple):
    task: int
    tracker: int
    error: str
    bad_input: bool = False


class Died(NamedTuple):
    """The worker is gone, or must be replaced."""

    error: str
    bad_input: bool = False
    blameless: bool = False
    """Its machine was lost."""
    killed: bool = False
    """From outside, as by a node that is shutting down or a lack of memory: worth one more try."""


class Returned(NamedTuple):
    value: object


Message = Returned | Ready | Sized | Used | Hungry | Advanced | Finished | Failed | Died
