"""One video with its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..base.errors import InputError

if TYPE_CHECKING:
    from ..base.arrays import Flags, Floats, Whole
    from ..files.frames import Frames
    from ..geometry.masks import Masks


@dataclass(frozen=True, eq=False)
class Sequence:
    name: str
    boxes: Floats
    """(N, 4) ground truth as x, y, w, h; only the first row where labels are withheld."""
    frames: Frames | None = None
    attributes: frozenset[str] | None = None
    """Codes of its challenges; None if it is not labelled."""
    absent: Flags | None = None
    size: tuple[int, int] | None = None
    """Width and height, for the benchmarks that clip boxes to the image."""
    polygons: Floats | None = None
    """(N, 8) VOT's rotated boxes."""
    tags: Mapping[str, Flags] = field(default_factory=dict)
    """VOT's challenges, frame by frame."""
    lead_in: int = 0
    """Opening frames that only some toolkits use (OTB's Tiger1)."""
    trimmed: int = 0
    """Such frames that this copy of the dataset leaves out."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Its name in other toolkits, by protocol."""
    source: Path | None = None
    """Its box file, for messages."""
    text: str | None = None
    """A description of the target, for a tracker whose `init` takes `text`."""
    masks: Masks | None = None
    """Segmentation ground truth. `boxes` then encloses each mask."""
    anchors: Floats | None = None
    """(N,) VOT's starting points: positive where a run starts forwards, and negative where one starts backwards."""
    fps: float | None = None
    """The video's frame rate, which sets the clock of the real-time experiment."""
    no_start: Flags | None = None
    """Frames on which a benchmark starts no tracker, such as those in OTB's `initOmit`."""

    def __post_init__(self) -> None:
        import numpy as np

        object.__setattr__(self, "boxes", np.atleast_2d(np.asarray(self.boxes, float)))
        if self.boxes.shape[1:] != (4,) or not len(self.boxes):
            raise InputError(f"The boxes of {self.name} must be rows of x, y, w, h, not of shape {self.boxes.shape}.")

    @property
    def length(self) -> int:
        """Its frames, whether or not they all have labels."""
        return max(self.frames.count(), 1) if len(self.boxes) == 1 and self.frames else len(self.boxes)

    @property
    def has_target(self) -> Flags:
        """False for each frame that is flagged absent, or whose box is NaN or empty."""
        import numpy as np

        boxed = np.isfinite(self.boxes).all(1) & (self.boxes[:, 2:] > 0).all(1)
        return np.asarray(boxed if self.absent is None else boxed & ~self.absent)

    @property
    def start_frames(self) -> Whole:
        """Those that a run may start on. Never none: the first frame stands in."""
        import numpy as np

        usable = self.has_target if self.no_start is None else self.has_target & ~self.no_start
        frames = np.flatnonzero(usable[self.lead_in :])
        return self.lead_in + (frames if len(frames) else np.zeros(1, np.int64))

    @property
    def start(self) -> str:
        """Its first box, in the same words for every copy of a dataset."""
        return ",".join(f"{value:.1f}" for value in self.boxes[self.lead_in])


class Notice(NamedTuple):
    """What a loader yields, among its sequences, for something in the root that it does not use as expected."""

    text: str
    """Such as "Left out, with no box file". Notices with one text are shown together."""
    subject: str
    is_sequence: bool = False
    """True if it is footage that is left out, so that a score says "2 of 3 sequences"."""


def name_key(name: str) -> str:
    """Toolkits spell one sequence `Jogging-1`, `Jogging.1` and `jogging_1`."""
    return name.lower().replace(".", "_").replace("-", "_")
