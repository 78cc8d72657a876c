"""UAV123, its 10 fps version and UAV20L: `data_seq/<set>/<video>/` and `anno/<set>/<sequence>.txt`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import ImageFolder, Sequence, read_boxes
from harness.frames import visible_entries

from . import attributes, pysot_json
from .got10k_lists import read_list
from .layout import AttributeTable


def load(root: Path, subset: str) -> Iterator[Sequence]:
    index = None if (root / "anno").is_dir() else pysot_json.find_index(root, subset)
    build = pysot_json.one_pass(attributes.UAV)
    for sequence in pysot_json.read_index(index, build) if index else _from_folders(root, subset):
        yield replace(sequence, aliases={"pytracking": f"uav_{sequence.name}"})


def _from_folders(root: Path, subset: str) -> Iterator[Sequence]:
    ten_fps, annotations = subset == "UAV123_10fps", root / "anno" / subset
    parts = read_list("uav123")["UAV20L" if subset == "UAV20L" else "UAV123"]
    table = AttributeTable(attributes.UAV, annotations / "att")
    videos = root / "data_seq" / (subset if ten_fps else "UAV123")
    for file in visible_entries(annotations, (".txt",)):
        boxes = read_boxes(file)
        part = parts.get(file.stem, {"folder_name": file.stem, "start_frame": 1})
        first = (part["start_frame"] + 2) // 3 if ten_fps else part["start_frame"]
        frames = ImageFolder(videos / part["folder_name"], range(first, first + len(boxes)))
        yield Sequence(file.stem, boxes, frames, attributes=table.of([file.stem]))
