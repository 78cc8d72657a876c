"""Training data in one form, whatever its source: a still is a track of one frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Track:
    """One object, in the frames where it is visible."""

    images: Sequence[Path]
    boxes: NDArray[np.float64]
    """(N, 4) x, y, w, h."""
    frame_numbers: NDArray[np.int64]
    """(N,) ascending; they limit how far apart a pair may be."""
    polygons: Sequence[Points] = ()
    """A still's mask, as (n, 2) outlines."""
    footage: str = ""
    """Tracks from the same footage share their chances of being drawn."""


@dataclass(frozen=True)
class Source:
    name: str
    tracks: Sequence[Track]
