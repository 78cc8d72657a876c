"""What the loaders share: finding folders, lists and attribute labels."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from harness import InputError
from harness.dataset import name_key
from harness.errors import listing
from harness.files import read_text
from harness.frames import visible_entries
from harness.tables import read_flags


def subfolders(folder: Path) -> list[Path]:
    return [entry for entry in visible_entries(folder) if entry.is_dir()]


def listed_names(file: Path) -> list[str]:
    return [name for line in read_text(file).splitlines() if (name := line.strip())]


def listed_folders(root: Path) -> list[Path]:
    """The folders that `list.txt` names; without one, all that hold ground truth."""
    index = root / "list.txt"
    if not index.is_file():
        return [folder for folder in subfolders(root) if (folder / "groundtruth.txt").is_file()]
    names = listed_names(index)
    if missing := [name for name in names if not (root / name).is_dir()]:
        raise InputError(
            f"{index} lists {len(names)} sequences, but {len(missing)} have no folder: {listing(missing)}. "
            "To use only the others, take those lines out."
        )
    return [root / name for name in names]


class AttributeTable:
    """A folder with one row of 0s and 1s for each sequence."""

    def __init__(self, attributes: Mapping[str, str], *folders: Path) -> None:
        self.codes = list(attributes)
        self.files = {name_key(file.stem): file for folder in folders for file in visible_entries(folder, (".txt",))}

    def of(self, names: Iterable[str]) -> frozenset[str] | None:
        """The codes of the sequence that goes by any of `names`."""
        for key in map(name_key, names):
            if key in self.files:
                flags = read_flags(self.files[key], len(self.codes))
                return frozenset(code for code, flag in zip(self.codes, flags, strict=True) if flag)
        return None
