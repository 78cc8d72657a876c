"""Writes frames with results drawn on them, as a video or as images."""

import io
import os
from collections import abc
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..base.arrays import Image
from ..base.errors import InputError
from ..base.progress import Bar
from .disk import write_atomically
from .drawing import Layer, draw_layers, draw_notes
from .frames import Frames, VideoFile

DEFAULT_RATE = 30.0
type Layers = abc.Sequence[Layer]


def _drawn(frame: Image, index: int, layers: Layers, notes: abc.Sequence[str]) -> Image:
    """In OpenCV's order of colours."""
    import cv2

    return np.asarray(cv2.cvtColor(draw_layers(draw_notes(frame, notes), layers, index), cv2.COLOR_RGB2BGR))


def write_images(
    frames: Frames, layers: Layers, stem: Path, indices: abc.Sequence[int] = (), notes: abc.Sequence[str] = ()
) -> None:
    """The frames at ascending `indices`, or all, as `<stem>-00001.jpg` and so on."""
    import cv2

    chosen = zip(indices, frames.sample(indices), strict=True) if indices else enumerate(frames.read())
    with Bar(stem.parent.name, "frames", len(indices) or frames.count()) as bar:
        for index, frame in chosen:
            _, data = cv2.imencode(".jpg", _drawn(frame, index, layers, notes))
            write_atomically(stem.with_name(f"{stem.name}-{index + 1:05d}.jpg"), data.tobytes())
            bar.advance(1)


def write_video(frames: Frames, layers: Layers, out: Path, notes: abc.Sequence[str] = ()) -> None:
    """Whole or not at all."""
    partial = out.with_name(f".partial-{out.name}")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        _encode(frames, layers, notes, partial, out.name)
        _check_room(partial)
        if not (written := VideoFile(partial)).canvas() or written.count() != frames.count():
            raise InputError(f"OpenCV could not write all of {out}. Try another disk, or a name that ends in .avi.")
        partial.replace(out)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _encode(frames: Frames, layers: Layers, notes: abc.Sequence[str], file: Path, title: str) -> None:
    import cv2

    count, size = frames.count(), frames.at(0).shape[1::-1]
    codec = {".avi": "MJPG", ".webm": "VP80"}.get(file.suffix.lower(), "mp4v")
    rate = frames.rate() if isinstance(frames, VideoFile) else DEFAULT_RATE
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*codec), rate, size)
    if not writer.isOpened():
        return
    try:
        with Bar(title, "frames", count) as bar:
            for index, frame in enumerate(frames.read()):
                drawn = cv2.resize(_drawn(frame, index, layers, notes), size)
                if writer.write(drawn) is False:  # OpenCV 4 returns None
                    break
                bar.advance(1)
    finally:
        writer.release()


def _check_room(file: Path) -> None:
    """OpenCV hides the errors of its writes. If the disk filled under it, one more write raises the cause."""
    with file.open("ab") as stream:
        size = stream.tell()
        stream.write(bytes(io.DEFAULT_BUFFER_SIZE))
    os.truncate(file, size)
