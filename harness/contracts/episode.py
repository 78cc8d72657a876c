"""One unbroken run of a tracker, and how an experiment can step into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..base.arrays import Floats
    from ..geometry.masks import Mask
    from .answers import Answer
    from .sequence import Sequence


class Restart(NamedTuple):
    """The tracker has failed. It sees no frame until `row`, where it is initialised again."""

    row: int
    box: Iterable[float]
    mask: Mask | None = None


class Skip(NamedTuple):
    """The tracker does not see the next `rows` frames. Its latest answer stands for them."""

    rows: int


class Supervisor:
    """Watches an episode from within the worker. Each tracker gets its own copy, so it may keep state.

    Stored results are redone when `rules` or `truth` changes.
    """

    rules: object = None
    """Its settings, as a value with a stable `repr`."""
    truth: Floats | None = None
    """The ground truth that it judges by, if any."""

    def react(self, row: int, answer: Answer, seconds: float) -> Restart | Skip | None:
        """After each call of the tracker; None goes on.

        The answer to an initialisation is the region given. An answer's mask is a `Mask` by now.
        """
        return None


@dataclass(frozen=True, eq=False)
class Episode:
    frames: range
    """The sequence's frames, counted from 0, in the order that the tracker sees them. Each gives one row."""
    box: Iterable[float]
    """What the tracker starts from, in the first of them."""
    name: str = ""
    """Tells a sequence's episodes apart, in file names too. A sequence's only episode needs none."""
    mask: Mask | None = None
    """The starting region, for a tracker whose `init` takes `mask`."""
    supervisor: Supervisor | None = None

    @classmethod
    def from_truth(
        cls, sequence: Sequence, frames: range, name: str = "", supervisor: Supervisor | None = None
    ) -> Episode:
        """One that starts from the ground truth of its first frame."""
        first = frames.start
        return cls(frames, sequence.boxes[first], name, sequence.masks[first] if sequence.masks else None, supervisor)

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def index(self) -> slice:
        """`sequence.boxes[episode.index]` is the ground truth of its rows."""
        return slice(self.frames.start, self.frames.stop if self.frames.stop >= 0 else None, self.frames.step)
