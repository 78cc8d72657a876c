"""pysot's repackaging: one JSON file that indexes a whole benchmark."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from harness import InputError, Notice, Sequence, limits
from harness.files import Images, read_text, visible_entries

from .layout import other_folders

type Record = dict[str, Any]


def _unnumbered(folder: str) -> str:
    return re.sub(r"-\d+$", "", folder)


@dataclass(frozen=True)
class IndexedImages(Images):
    """The index often disagrees with the disk about `color/`, the class folder, or `-1` after a name."""

    root: Path
    names: list[str]

    @cached_property
    def files(self) -> list[str]:
        listed = Path(self.names[0])
        top, *rest = listed.parent.parts or (".",)
        bare = _unnumbered(top)
        folders = [[top, *rest], [top], [top, "color"], [bare, top, *rest], rest, [bare, *rest]]
        paths = (self.root.joinpath(*parts) for parts in folders)
        folder = next((path for path in paths if (path / listed.name).is_file()), self.root / listed.parent)
        return [str(file) for name in self.names if (file := folder / Path(name).name).is_file()]

    def __str__(self) -> str:
        return str(self.root / Path(self.names[0]).parent)


def find_index(root: Path, *stems: str) -> Path | None:
    wanted = [f"{stem}.json".lower() for stem in stems]
    return root if root.is_file() else next((f for f in visible_entries(root) if f.name.lower() in wanted), None)


def read_index(
    root: Path, file: Path, build: Callable[[str, Record, IndexedImages], Sequence]
) -> Iterator[Sequence | Notice]:
    used = {"anno", "annos", "att", "data_seq", "initOmit"}
    try:
        for name, record in json.loads(read_text(file, limits.INDEX_BYTES)).items():
            yield build(name, record, IndexedImages(file.parent, record["img_names"]))
            tops = (name, *(Path(first).parts[0] for first in record["img_names"][:1]))
            used.update(tops, map(_unnumbered, tops))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is not an index in pysot's format ({type(error).__name__}: {error}).") from error
    yield from other_folders(root, used, f"since {file.name} does not name it")


def one_pass(attributes: Mapping[str, str]) -> Callable[[str, Record, IndexedImages], Sequence]:
    def letters(name: str) -> str:
        return re.sub(r"[^a-z]", "", name.lower()).removesuffix("s")

    codes = {letters(word): code for code, name in attributes.items() for word in (code, name)}

    def build(name: str, record: Record, frames: IndexedImages) -> Sequence:
        found = frozenset(codes[key] for key in map(letters, record.get("attr", [])) if key in codes)
        return Sequence(
            name,
            np.array(record["gt_rect"], dtype=float).reshape(len(record["gt_rect"]), 4),
            frames,
            attributes=found if "attr" in record else None,
            absent=np.array(record["absent"]) == 0 if "absent" in record else None,  # there, 1 means present
        )

    return build
