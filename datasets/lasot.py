"""LaSOT: as downloaded (`<class>/<class>-<n>/`), without the class level, or as its toolkit's `annos/`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ImageFolder, Sequence, read_boxes
from harness.machine import usable_cores
from harness.tables import read_flags

from . import attributes, pysot_json
from .got10k_lists import read_list
from .layout import AttributeTable, listed_names


def load(root: Path, split: str) -> Iterator[Sequence]:
    index = pysot_json.find_index(root, "LaSOT") if split == "test" else None
    if index and not (root / "annos").is_dir():
        return pysot_json.read_index(index, pysot_json.one_pass(attributes.LASOT))
    own_list = root / f"{split}ing_set.txt"
    names = listed_names(own_list) if own_list.is_file() else read_list("lasot")[split]
    table = AttributeTable(attributes.LASOT, root / "annos" / "att", root / "att")
    with ThreadPoolExecutor(usable_cores()) as pool:
        return filter(None, pool.map(lambda name: _sequence(root, name, table), names))


def _sequence(root: Path, name: str, table: AttributeTable) -> Sequence | None:
    nested = root / name.rpartition("-")[0] / name
    folder = nested if nested.is_dir() else root / name
    if folder.is_dir() and not (root / "annos" / f"{name}.txt").is_file():
        boxes = read_boxes(folder / "groundtruth.txt")
        absent = read_flags(folder / "full_occlusion.txt", len(boxes))
        absent |= read_flags(folder / "out_of_view.txt", len(boxes))
    elif (root / "annos" / f"{name}.txt").is_file():
        boxes = read_boxes(root / "annos" / f"{name}.txt")
        absent = read_flags(root / "annos" / "absent" / f"{name}.txt", len(boxes))
    else:
        return None
    return Sequence(name, boxes, ImageFolder(folder / "img"), attributes=table.of([name]), absent=absent)
