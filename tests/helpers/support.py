"""Small datasets and result files for the tests."""

import csv
import io
import textwrap
from pathlib import Path

import cv2
import numpy as np

REPOSITORY = Path(__file__).resolve().parents[2]
SIZE = (96, 64)


def write(file, text):
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    return file


def write_rows(file, rows, separator=","):
    return write(file, "".join(separator.join(f"{value:.10g}" for value in np.atleast_1d(row)) + "\n" for row in rows))


def moving_boxes(count):
    return np.array([[10.0 + index % 50, 20, 16, 12] for index in range(count)])


def picture(box, shade=0):
    """A white box on a dark ground, whose first pixel is `shade`."""
    image = np.full((*SIZE[::-1], 3), 30, np.uint8)
    x, y, width, height = map(int, box)
    image[y : y + height, x : x + width] = 255
    image[0, 0] = shade % 256
    return image


def write_frames(folder, numbers, pattern="{:04d}.jpg"):
    """Losslessly whatever the name, with each frame's number in its first pixel."""
    for number, box in zip(numbers, moving_boxes(len(numbers)), strict=True):
        write(Path(folder) / pattern.format(number), cv2.imencode(".png", picture(box, number))[1].tobytes())


def write_video(file, count):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"mp4v"), 25, SIZE)
    for box in moving_boxes(count):
        writer.write(picture(box))
    writer.release()


def write_clips(root, lengths):
    for name, count in lengths.items():
        write_frames(Path(root) / name, range(1, count + 1))
        write_rows(Path(root) / name / "groundtruth.txt", moving_boxes(count))


def write_got10k(root, lengths, *, labelled=True):
    write_clips(root, lengths)
    write(Path(root) / "list.txt", "\n".join(lengths))
    for name, count in lengths.items():
        if labelled:
            for label, value in {"cover": 8, "absence": 0, "cut_by_image": 0}.items():
                write_rows(Path(root) / name / f"{label}.label", [value] * count)
            write(Path(root) / name / "meta_info.ini", f"[METAINFO]\nresolution: {SIZE}\n")
        else:
            write_rows(Path(root) / name / "groundtruth.txt", moving_boxes(1))


def write_tracker(body="return self.box", *, file="mine.py", name="Mine", setup="pass", start="pass", top=""):
    """A tracker file whose `update` runs `body`. It sees `self.box`, `self.calls` and the frame's `number`."""
    lines = [
        "import os, random, time, numpy as np, harness",
        top,
        f"class {name}(harness.Tracker):",
        "    def __init__(self, shift: float = 0.0, weights=None):",
        f"        self.shift = shift; {setup}",
        "    def init(self, frame, box):",
        f"        self.box, self.calls = box, 0; {start}",
        "    def update(self, frame):",
        "        self.calls += 1; number = int(frame[0, 0, 0])",
        textwrap.indent(textwrap.dedent(body), " " * 8),
    ]
    Path(file).write_text("\n".join(lines) + "\n")
    return f"{file}:{name}"


def values(csv_text, subset="all"):
    """`harness score --format csv` as {(tracker, metric): value}, with None for an empty cell."""
    rows = (row for row in csv.DictReader(io.StringIO(csv_text)) if row["subset"] == subset)
    return {(row["tracker"], row["metric"]): float(row["value"]) if row["value"] else None for row in rows}


def box_files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).glob("*.txt")}
