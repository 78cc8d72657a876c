"""What the scheduler and a worker say to each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.pickling import pickle_with_code
from ...contracts.import_effects import added_paths
from ...contracts.trajectory import Trajectory
from ...contracts.user_files import original_search_path
from ..plan import PlannedEpisode
from ..reuse.caller_globals import ModuleState, capture
from ..reuse.recording import Scope
from ..setups import Setup


class WorkerConfig(NamedTuple):
    """The first message to a worker."""

    search_path: list[str]
    setups: bytes
    """Pickled, because they can be read only once the search path is set."""
    timeout: float
    scope: Scope
    caller_globals: dict[str, ModuleState]
    may_batch: bool = False
    keeps_polygons: bool = False
    cache_bytes: int = 0
    """How much of the frames that episodes share it may keep decoded."""
    read_ahead: bool = False
    """Whether there are idle cores, so that decoding beside a timed tracker does not slow it."""
    function: bytes = b""
    """A pickled function to call with the setup, in place of running tasks."""
    python: Path | None = None
    in_process: bool = False
    source: Path | None = None
    """The file that defines its trackers."""
    live_setups: Sequence[Setup] = ()
    """In place of `setups`, for those that use the caller's own objects."""
    added_paths: Sequence[str] = ()
    """What users' files added to the search path. A dataset's frames may need it, so it follows the tracker's own."""
    expected: list[str] | None = None
    """For a replay: the dependencies to look up, whether or not the tracker gets to them."""

    @property
    def is_replay(self) -> bool:
        return self.expected is not None

    @classmethod
    def for_setups(cls, setups: Sequence[Setup], timeout: float, plugins: Sequence[Path] = ()) -> WorkerConfig:
        """A dataset's frames may be of a class from one of the `plugins`."""
        search_path = [*original_search_path(), *(str(file.parent) for file in plugins)]
        first, added = setups[0], [str(Path(entry).absolute()) for entry in added_paths]
        from_disk = first.file or first.as_plugin  # whereas a class means what the caller has
        search_path += [] if from_disk else added
        scope = Scope(first.home, first.package, first.is_program)
        config = cls(search_path, b"", timeout, scope, {})._replace(
            python=first.python,
            in_process=first.in_process,
            source=first.source,
            added_paths=added if plugins else (),
        )
        if first.is_live:
            return config._replace(live_setups=setups)
        changes = {} if from_disk else capture(first.home, first.package)
        return config._replace(setups=pickle_with_code(setups), caller_globals=changes)


@dataclass(frozen=True, eq=False)
class Task:
    """One repetition of an episode, by one or more of a worker's trackers."""

    number: int
    planned: PlannedEpisode
    repetition: int
    trackers: tuple[int, ...]
    alone: bool = False
    """To be run with nothing else in the worker, so that a crash can be blamed on it."""
    only_timed: bool = False
    """For a batched result that was stored without its timed sample."""
    measures_model: bool = False
    """Whether to count the tracker's parameters and operations too."""


class Ready(NamedTuple):
    deterministic: bool
    """As the instance says: a got10k tracker declares it only once it is built."""


class ModelSize(NamedTuple):
    parameters: float
    multiply_adds: float


class DependencyReport(NamedTuple):
    found: dict[str, str]
    """The dependencies that are new, or that changed, since the last such message."""


class TaskRequest(NamedTuple):
    """Asks for a task; the reply is one, or None."""


class Advanced(NamedTuple):
    frames: int


class Finished(NamedTuple):
    task: int
    tracker: int
    trajectory: Trajectory
    batched: bool
    """If so, only the first frames have times, from a pass of their own."""
    placement: dict[str, str]
    takes_text: bool = False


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
    """By a node that is shutting down, or by a lack of memory: worth one more try."""


class Returned(NamedTuple):
    value: object


type Message = Returned | Ready | ModelSize | DependencyReport | TaskRequest | Advanced | Finished | Failed | Died
