"""Annotated videos: of one tracker on a user's footage, or of stored results on a benchmark sequence."""

import itertools
import tempfile
from collections import abc
from pathlib import Path

import numpy as np

from .arrays import Floats
from .dataset import Dataset, DatasetSpec, Sequence
from .drawing import PALETTE, TRUTH_COLOUR, draw_boxes
from .errors import InputError
from .files import write_atomically
from .frames import VIDEO_SUFFIXES, Frames, ImageFolder, VideoFile
from .progress import Bar
from .protocols import PROTOCOLS
from .running.resources import Resources
from .running.runner import Run
from .running.setups import Setup
from .scoring.selection import Selection
from .tables import parse_boxes

DEFAULT_RATE = 30.0


def output_files(out: Path | None, source: Path) -> tuple[Path, Path]:
    """The video and the box file. Without `out`, names that nothing has yet."""
    if out is None:
        names = (Path(f"{source.absolute().stem}-tracked{f'-{n}' * (n > 1)}.mp4") for n in itertools.count(1))
        out = next(name for name in names if not name.exists() and not name.with_suffix(".txt").exists())
    if out.is_dir():
        raise InputError(f"--out {out} is a folder: name the video to write.")
    movie = out if out.suffix.lower() in VIDEO_SUFFIXES else out.with_suffix(".mp4")
    boxes = out if out.suffix.lower() in (".txt", ".csv") else out.with_suffix(".txt")
    if movie.resolve() == source.resolve():
        raise InputError(f"--out {out} would overwrite the video itself.")
    if unnamed := [file for file in (movie, boxes) if file != out and file.exists() and not out.exists()]:
        raise InputError(f"--out {out} would also overwrite {unnamed[0]}. Choose another name.")
    return movie, boxes


def track_video(source: Path, box: str, setup: Setup, resources: Resources, movie: Path, box_file: Path) -> bool:
    """Whether the tracker got to the end."""
    frames = (ImageFolder if source.is_dir() else VideoFile)(source.absolute())
    first = parse_boxes(box.encode(), "--box")[:1]
    if frames.count():
        height, width, _ = frames.at(0).shape
        if (first[0, :2] >= (width, height)).any() or (first[0, :2] + first[0, 2:] <= 0).any():
            raise InputError(f"--box {box} lies outside the first frame, which is {width} x {height}.")
    dataset = Dataset.open(DatasetSpec("video", lambda _: [Sequence("video", first, frames)], needs_root=False), None)
    with tempfile.TemporaryDirectory() as scratch:
        (results,) = Run([setup], dataset, PROTOCOLS["official"], Path(scratch), resources=resources).execute()
        if results.failures:
            return False
        write_atomically(box_file, results.read("video.txt"))
        write_video(frames, [(results.boxes("video.txt"), PALETTE[1], setup.label)], movie)
    return True


def overlay_results(selection: Selection, movie: Path) -> None:
    evaluation = selection.evaluate()[0]
    sequence, *others = evaluation.dataset.sequences
    if others:
        raise InputError(f"'{selection.sequences[0]}' matches {len(others) + 1} sequences: name one.")
    if not sequence.frames or not sequence.frames.count():
        raise InputError(f"{sequence.name} has no frames in {sequence.frames}.")
    drawn = zip(evaluation.measure(sequence), itertools.cycle(PALETTE), evaluation.trackers)
    layers = [(measured.boxes, colour, tracker.label) for measured, colour, tracker in drawn]
    write_video(sequence.frames, [(sequence.boxes, TRUTH_COLOUR, "ground truth"), *layers], movie)


def write_video(frames: Frames, layers: abc.Sequence[tuple[Floats, str, str]], out: Path) -> None:
    """Each layer's boxes belong to the last frames."""
    import cv2

    count, size = frames.count(), frames.at(0).shape[1::-1]
    codec = {".avi": "MJPG", ".webm": "VP80"}.get(out.suffix.lower(), "mp4v")
    rate = frames.rate() if isinstance(frames, VideoFile) else DEFAULT_RATE
    partial = out.with_name(f".partial-{out.name}")
    write_atomically(partial, b"")
    writer = cv2.VideoWriter(str(partial), cv2.VideoWriter.fourcc(*codec), rate, size)
    if not writer.isOpened():
        partial.unlink()
        raise InputError(f"OpenCV cannot write {out}. Try a name that ends in .mp4 or .avi.")
    with Bar(out.name, "frames", count) as bar:
        for index, frame in enumerate(frames.read(), -count):
            now = [(boxes[index] if -index <= len(boxes) else np.full(4, np.nan), *rest) for boxes, *rest in layers]
            writer.write(cv2.resize(cv2.cvtColor(draw_boxes(frame, now), cv2.COLOR_RGB2BGR), size))  # type: ignore[arg-type]
            bar.advance(1)
    writer.release()
    partial.replace(out)
