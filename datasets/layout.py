"""What the loaders share: finding folders, lists and attribute labels."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import batched
from pathlib import Path

from harness import Floats, InputError, Notice, Sequence, listing, name_key
from harness.files import natural_order, parse_many, parse_values, read_bytes, read_text, visible_entries

PARSED_AT_ONCE = 20
_NOT_DATA = re.compile(
    r"\.|__|~\$|readme|(licen[sc]e|notes?)(\.txt)?$|(thumbs\.db|desktop\.ini|seqinfo\.ini)$|.*\.(md|pdf|html|py|ipynb|sh|m|toml)$",
    re.IGNORECASE,
)


def subfolders(folder: Path) -> list[Path]:
    names = (entry.name for entry in os.scandir(folder) if entry.is_dir()) if folder.is_dir() else ()
    return [folder / name for name in sorted(names, key=natural_order) if not name.startswith((".", "__MACOSX"))]


def data_entries(folder: Path, skipped_suffixes: tuple[str, ...] = ()) -> list[Path]:
    """What a folder holds, broken links included, apart from hidden files, documents and code."""
    names = (entry.name for entry in os.scandir(folder)) if folder.is_dir() else ()
    kept = (name for name in names if not name.lower().endswith(skipped_suffixes) and not _NOT_DATA.match(name))
    return [folder / name for name in sorted(kept)]


def other_folders(parent: Path, used: Collection[str], cause: str) -> Iterator[Notice]:
    """Names the folders, and the broken links, that are not `used`."""
    for entry in data_entries(parent):
        if entry.name not in used and not entry.is_file():
            yield Notice(f"Left out, {cause}" if entry.is_dir() else "Left out, as a broken link", entry.name)


def box_files(folder: Path) -> tuple[list[Path], list[Notice]]:
    """Of a folder that has a `.txt` for each sequence: those files, and notices of any others."""
    files = visible_entries(folder, (".txt",))
    others = sorted(entry for entry in set(data_entries(folder)).difference(files) if not entry.is_dir())
    return files, [Notice("Left out, as no readable .txt file", f"{folder.name}/{entry.name}") for entry in others]


def of_benchmark(found: Iterable[Sequence | Notice], official: Iterable[str]) -> Iterator[Sequence | Notice]:
    """Names any sequence that the benchmark lacks. Beside the whole benchmark it is a stray, and is left out."""
    entries, keys = list(found), set(map(name_key, official))
    whole = keys <= {name_key(each.name) for each in entries if isinstance(each, Sequence)}
    for each in entries:
        if isinstance(each, Notice) or name_key(each.name) in keys:
            yield each
        elif whole:
            yield Notice("Left out, as not in the benchmark", each.name)
        else:
            yield from (each, Notice("Used, though not in the benchmark", each.name))


def listed_names(file: Path) -> list[str]:
    """One on each line, perhaps quoted or padded with empty cells by a spreadsheet."""
    rows = csv.reader((line.strip() for line in read_text(file).splitlines()), skipinitialspace=True)
    names = (cell.strip("; \t/\\") for row in rows for cell in row)
    return [name for name in names if name and not name.startswith("#")]


def listed_folders(root: Path) -> tuple[list[Path], list[Notice]]:
    """The folders that `list.txt` names (without one, all that hold ground truth), and notices of any others."""
    index = root / "list.txt"
    if index.is_file():
        names, cause = listed_names(index), "since list.txt does not name it"
        if missing := [name for name in names if not (root / name).is_dir()]:
            raise InputError(
                f"{index} lists {len(names)} sequences, but {len(missing)} have no folder: {listing(missing)}. "
                "To use only the others, take those lines out."
            )
    else:
        names = [folder.name for folder in subfolders(root) if (folder / "groundtruth.txt").is_file()]
        cause = "with no groundtruth.txt"
    return [root / name for name in names], list(other_folders(root, set(names), cause))


def read_many_boxes(files: list[Path]) -> Iterator[Floats]:
    """`read_boxes` of each, but faster."""
    for together in batched(files, PARSED_AT_ONCE, strict=False):
        yield from parse_many([(read_bytes(file), file) for file in together])


def read_attributes(file: Path, codes: Collection[str]) -> frozenset[str]:
    """From a 0 or 1 for each of `codes`."""
    flags = parse_values(read_bytes(file), file).tolist()
    if flags == [0]:  # MATLAB's toolkits spread a lone value over the row
        return frozenset()
    if len(flags) != len(codes):
        raise InputError(f"{file} has {len(flags)} values, but {len(codes)} are expected.")
    return frozenset(code for code, flag in zip(codes, flags, strict=True) if flag)


class AttributeTable:
    """A folder with one row of 0s and 1s for each sequence."""

    def __init__(self, attributes: Mapping[str, str], *folders: Path) -> None:
        self.codes = list(attributes)
        self.files = {name_key(file.stem): file for folder in folders for file in visible_entries(folder, (".txt",))}

    def of(self, names: Iterable[str]) -> frozenset[str] | None:
        """The codes of the sequence that goes by any of `names`."""
        for key in map(name_key, names):
            if key in self.files:
                return read_attributes(self.files[key], self.codes)
        return None
