"""What a tracker answered in one episode, row by row."""

import os
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.errors import InputError
from ..geometry.masks import Masks
from ..geometry.polygons import as_boxes
from .episode import Episode


class Code(IntEnum):
    """What happened in a row. VOT's files write all but the first in place of a region."""

    TRACKED = -1
    SKIPPED = 0
    INITIALISED = 1
    FAILED = 2


class Origin(NamedTuple):
    """The file that a trajectory was read from. Its `str` is for messages."""

    folder: Path
    """The tracker's folder or zip."""
    member: str
    is_ours: bool
    """Whether this harness wrote it, so that its run record vouches for the experiment."""

    def __str__(self) -> str:
        return f"{self.folder}{os.sep}{self.member}"

    @property
    def workspace_folder(self) -> str:
        """In a VOT workspace, a run is `<experiment>/<sequence>/<sequence>_001.txt`. Empty for other files."""
        file = self.folder.absolute() / self.member
        return file.parent.parent.name.lower() if file.name.startswith(f"{file.parent.name}_") else ""


_NO_EPISODE, _NO_ORIGIN = Episode(range(0), ()), Origin(Path(), "", True)


class RowCountError(InputError):
    """A sequence's results have too few or too many rows. `--common` leaves such a sequence out."""


def check_length(rows: int, frames: int, name: object) -> None:
    if rows != frames:
        raise RowCountError(f"{name} has {rows} rows, but its sequence has {frames} frames.")


@dataclass(frozen=True, eq=False)
class Trajectory:
    regions: Floats
    """(N, 4) x, y, w, h. In a layout with codes, (N, 8 or more) boxes or polygons' vertices, padded with NaN."""
    codes: NDArray[np.int64]
    masks: Masks | None = None
    """Where a row of the region file is a mask, `regions` has its enclosing box."""
    confidence: Floats | None = None
    seconds: Floats | None = None
    """Known only during the run. Scoring reads the times apart from the regions."""
    episode: Episode = _NO_EPISODE
    repetition: int = 1
    origin: Origin = _NO_ORIGIN
    cut_rows: int = 0
    """Rows of the file that were dropped, since they lie past the end of the sequence."""

    @classmethod
    def of_boxes(cls, boxes: Floats) -> Trajectory:
        return cls(boxes, np.full(len(boxes), Code.TRACKED.value))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def boxes(self) -> Floats:
        """(N, 4) x, y, w, h around each region."""
        return self.regions if self.regions.shape[1] == 4 else as_boxes(self.regions)
