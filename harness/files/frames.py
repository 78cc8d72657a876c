"""Where a sequence's frames come from. Nothing is listed or decoded until it is asked for."""

import os
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base import limits
from ..base.arrays import Image
from ..base.errors import InputError
from .disk import read_bytes

if TYPE_CHECKING:
    import cv2

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")
REVERSED_AT_ONCE = 50
# OpenCV reads this when it is imported, and then refuses a larger image from its header.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(limits.IMAGE_PIXELS))


def read_image(file: Path | str) -> Image:
    return decode_image(read_bytes(file, 4 * limits.IMAGE_PIXELS), file)


def decode_image(content: bytes, file: object) -> Image:
    """As it is stored, whatever its EXIF orientation: so Pillow reads it, and with it got10k."""
    import cv2

    data = np.frombuffer(content, np.uint8)
    try:
        image = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION) if len(data) else None
    except cv2.error as error:
        raise InputError(f"{file} is damaged, or past the limit of {limits.IMAGE_PIXELS:,} pixels.") from error
    if image is None:
        raise InputError(f"{file} is not a readable image.")
    return np.asarray(image, np.uint8)


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `2.jpg` before `10.jpg`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name.lower()))]


def _visible_names(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    names = [entry.name for entry in os.scandir(folder) if entry.is_file() or entry.is_dir()] if folder.is_dir() else []
    shown = [name for name in names if not name.startswith((".", "__MACOSX")) and name.lower().endswith(suffixes)]
    return sorted(shown, key=natural_order)


def visible_entries(folder: Path, suffixes: tuple[str, ...] = ("",)) -> list[Path]:
    """What a folder holds, in natural order and without hidden files; nothing if it is no folder."""
    return [folder / name for name in _visible_names(folder, suffixes)]


class Canvas(NamedTuple):
    size: tuple[int, int]
    """Width and height."""
    has_orientation: bool = False
    """Whether a viewer would turn or mirror the frame."""


class Frames(ABC):
    """Its `str` says where the frames are, for messages."""

    @abstractmethod
    def count(self) -> int:
        """How many there are on disk."""

    @abstractmethod
    def read(self, start: int = 0) -> Iterator[Image]:
        """The frames in order, from index `start`."""

    def at(self, index: int) -> Image:
        return next(self.read(index))

    def sample(self, indices: Sequence[int]) -> Iterator[Image]:
        """The frames at ascending `indices`."""
        return map(self.at, indices)

    def select(self, indices: range) -> Iterator[Image]:
        """The frames at `indices`, which may skip some or run backwards."""
        if indices.step == 1:
            return islice(self.read(indices.start), len(indices))
        return iter(self.sample(indices)) if indices.step > 0 else self._backwards(indices)

    def _backwards(self, indices: range) -> Iterator[Image]:
        """A video can only be read forwards, so a few frames at a time are read and then turned round."""
        for together in batched(indices, REVERSED_AT_ONCE, strict=False):
            yield from reversed(list(self.sample(together[::-1])))

    def file_sizes(self) -> list[int]:
        """Of a few of its files, by which a resumed run notices other footage."""
        return []

    def canvas(self) -> Canvas | None:
        """Of the first frame, if that is quick to tell. A frame that cannot be read is reported when it is reached."""
        return None


def decoded_canvas(frames: Frames) -> Canvas | None:
    try:
        height, width, _ = frames.at(0).shape
    except InputError, StopIteration:
        return None
    return Canvas((width, height))


class Images(Frames):
    @property
    @abstractmethod
    def files(self) -> Sequence[str]:
        """As text, since `Path`s are slow to make and to send by the hundred thousand."""

    def count(self) -> int:
        return len(self.files)

    def read(self, start: int = 0) -> Iterator[Image]:
        return (read_image(self.files[index]) for index in range(start, len(self.files)))

    def _backwards(self, indices: range) -> Iterator[Image]:
        return map(self.at, indices)

    def file_sizes(self) -> list[int]:
        return [Path(file).stat().st_size for file in self.files[:: max(len(self.files) // 16, 1)]]

    def canvas(self) -> Canvas | None:
        import PIL.Image
        from PIL.ExifTags import Base

        try:
            with warnings.catch_warnings(action="ignore"), PIL.Image.open(self.files[0]) as header:
                # A TIFF is the exception: Pillow and OpenCV both turn it, and this size is the turned one.
                orientation = 1 if header.format == "TIFF" else header.getexif().get(Base.Orientation, 1)
                return Canvas(header.size, orientation in range(2, 9))
        except IndexError, OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError:
            return None


@dataclass(frozen=True)
class ImageFiles(Images):
    paths: Sequence[Path]

    @cached_property
    def files(self) -> Sequence[str]:
        return [str(path) for path in self.paths if Path(path).is_file()]

    def __str__(self) -> str:
        return str(Path(self.paths[0]).parent) if self.paths else "an empty list"


@dataclass(frozen=True)
class ImageFolder(Images):
    folder: Path
    numbers: range | None = None
    """Keep only the files with these numbers."""

    @cached_property
    def files(self) -> Sequence[str]:
        names = _visible_names(self.folder, IMAGE_SUFFIXES)
        if (numbers := self.numbers) is not None:
            names = [name for name in names if (stem := name.rpartition(".")[0]).isdigit() and int(stem) in numbers]
        return [f"{self.folder}{os.sep}{name}" for name in names]

    def __str__(self) -> str:
        numbers = f" (files {self.numbers[0]} to {self.numbers[-1]})" if self.numbers else ""
        return f"{self.folder}{numbers}"


@dataclass(frozen=True)
class VideoFile(Frames):
    file: Path

    def _grab(self, start: int) -> Iterator[cv2.VideoCapture]:
        import cv2

        capture = cv2.VideoCapture(str(self.file)) if self.file.is_file() else None
        if capture is None or not capture.isOpened():
            raise InputError(f"{self.file} is not a readable video.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # upright, as players show it: OpenCV 4.11 must be asked
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > limits.IMAGE_PIXELS:
            raise InputError(f"{self.file} is past the limit of {limits.IMAGE_PIXELS:,} pixels a frame.")
        # Headers only estimate the frame count, and seeking is inexact, so frames are counted off.
        index = 0
        while capture.grab():
            if index >= start:
                yield capture
            index += 1

    @cached_property
    def _length(self) -> int:
        return sum(1 for _ in self._grab(0))

    def count(self) -> int:
        return self._length

    def read(self, start: int = 0) -> Iterator[Image]:
        return map(self._retrieve, self._grab(start))

    def sample(self, indices: Sequence[int]) -> Iterator[Image]:
        wanted = set(indices)
        grabbed = islice(self._grab(0), max(wanted, default=-1) + 1)
        return (self._retrieve(capture) for index, capture in enumerate(grabbed) if index in wanted)

    def file_sizes(self) -> list[int]:
        return [self.file.stat().st_size]

    def canvas(self) -> Canvas | None:
        return decoded_canvas(self)

    @staticmethod
    def _retrieve(capture: cv2.VideoCapture) -> Image:
        return np.ascontiguousarray(capture.retrieve()[1][..., ::-1], np.uint8)

    def rate(self) -> float:
        """Frames per second."""
        import cv2

        return next(self._grab(0)).get(cv2.CAP_PROP_FPS) or 30.0

    def __str__(self) -> str:
        return str(self.file)
