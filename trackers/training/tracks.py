"""Training data in one form, whatever its source: a still is a track of one frame."""

import pickle
import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.float64]


class Kind(IntEnum):
    """An index into `Augmentation.shares`."""

    VIDEO = 0
    BOXED_STILL = 1
    MASKED_STILL = 2


@dataclass(frozen=True)
class Label:
    """One object in one image."""

    image: str
    box: tuple[float, ...]
    polygons: Sequence[Points] = field(compare=False)


@dataclass(frozen=True, eq=False)
class Track:
    """One object, in the frames where it is visible."""

    images: Sequence[str | Path]
    boxes: NDArray[np.float64]
    """(N, 4) x, y, w, h."""
    frame_numbers: NDArray[np.int64]
    """(N,) ascending; they limit how far apart a pair may be."""
    polygons: Sequence[Points] = ()
    """A still's mask, as (n, 2) outlines."""
    footage: str = ""
    """Tracks from the same footage share their chances of being drawn."""

    def label(self, index: int) -> Label:
        return Label(str(self.images[index]), tuple(self.boxes[index].tolist()), self.polygons)

    @property
    def kind(self) -> Kind:
        if len(self.images) > 1:
            return Kind.VIDEO
        return Kind.MASKED_STILL if self.polygons else Kind.BOXED_STILL


def _pack(track: Track) -> bytes:
    """Outlines are most of COCO. As shares of their box, 16 bits place them to a thousandth of it."""
    corner, size = track.boxes[0].reshape(2, 2)
    outlines = [((each - corner) / size).astype(np.float16).tobytes() for each in track.polygons]
    boxes, numbers = track.boxes.astype(np.float32).tobytes(), track.frame_numbers.tolist()
    return zlib.compress(pickle.dumps([list(map(str, track.images)), boxes, numbers, outlines]), 1)


def _unpack(packed: bytearray, footage: str) -> Track:
    images, sides, numbers, outlines = pickle.loads(zlib.decompress(packed))
    boxes = np.frombuffer(sides, np.float32).reshape(-1, 4).astype(float)
    corner, size = boxes[0].reshape(2, 2)
    polygons = [corner + size * np.frombuffer(each, np.float16).reshape(-1, 2) for each in outlines]
    return Track(images, boxes, np.array(numbers), polygons, footage)


class Source:
    """A training set. Its tracks are kept compressed, since the large sets have millions of boxes.

    They share one buffer, which forked workers can read without copying it.
    """

    def __init__(self, name: str, tracks: Iterable[Track]) -> None:
        self.name = name
        self.kinds, self.aspects = array("b"), array("d")
        self.footage: list[str] = []
        self.folders: set[str] = set()
        self._packed, self._ends = bytearray(), array("q", [0])
        for track in tracks:
            self.kinds.append(track.kind)
            self.aspects.append(track.boxes[0, 3] / track.boxes[0, 2])
            self.footage.append(track.footage)
            self.folders.add(str(Path(track.images[0]).parent))
            self._packed += _pack(track)
            self._ends.append(len(self._packed))

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, index: int) -> Track:
        index = range(len(self))[index]
        return _unpack(self._packed[self._ends[index] : self._ends[index + 1]], self.footage[index])
