"""Loads any benchmark that can be described by where it keeps each sequence's files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from harness import Flags, Floats, Frames, ImageFolder, InputError, Notice, Sequence
from harness.files import natural_order, read_flags, read_text

from . import pysot_json
from .layout import data_entries, listed_names, read_attributes, read_many_boxes
from .tree import Tree

type Patterns = tuple[str, ...]
"""Paths under the root, with `{}` for the sequence's name. The first that exists is used."""


@dataclass(frozen=True, kw_only=True)
class DatasetLayout:
    """A benchmark with an oddity overrides one of the `read_` methods."""

    boxes: Patterns
    frames: Patterns
    labels: Patterns = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    """In the order of the columns of `labels`."""
    absent: Patterns = ()
    """Files of flags, all of which are read: the target is absent where any is set."""
    text: Patterns = ()
    test_list: Patterns = ()
    """A file that names the benchmark's sequences, for a root that has its training set too."""
    wrappers: tuple[str, ...] = ()
    """Folders that the archives unpack into, so that their parent works as the root too."""
    indexes: tuple[str, ...] = ()
    """The names of its JSON index in pysot's form, which is read if there are no box files."""
    result_prefixes: Mapping[str, str] = field(default_factory=dict)
    """By protocol, what its toolkit puts before a sequence's name."""

    def load(self, root: Path) -> Iterator[Sequence | Notice]:
        tree = Tree(root, self.wrappers)
        files = self._box_files(tree)
        if not files and (index := pysot_json.find_index(root, *self.indexes)):
            found = pysot_json.read_index(root, index, pysot_json.one_pass(self.attributes))
        else:
            found = self._from_files(tree, files)
        for each in found:
            yield each if isinstance(each, Notice) else self.completed(each)

    def _box_files(self, tree: Tree) -> dict[str, Path]:
        """By sequence, in natural order."""
        files: dict[str, Path] = {}
        for pattern in self.boxes:
            known_names, known_files = {name.lower() for name in files}, set(files.values())
            for name in tree.candidates(pattern):
                file = tree.find([pattern], name)
                if file and name.lower() not in known_names and file not in known_files:
                    files[name] = file
        return {name: files[name] for name in sorted(files, key=natural_order)}

    def _from_files(self, tree: Tree, files: dict[str, Path]) -> Iterator[Sequence | Notice]:
        yield from self._unused(tree, files)
        if test_list := tree.find(self.test_list):
            listed = set(listed_names(test_list))
            yield from (Notice(f"Left out, as not in {test_list.name}", name) for name in files if name not in listed)
            files = {name: file for name, file in files.items() if name in listed}
        for (name, file), boxes in zip(files.items(), self.read_boxes(list(files.values())), strict=True):
            description = tree.find(self.text, name)
            yield Sequence(
                name,
                boxes,
                self.read_frames(tree, name),
                attributes=self.read_labels(tree, name),
                absent=self.read_absent(tree, name, boxes),
                text=read_text(description).strip() if description else None,
                source=file,
            )

    def read_boxes(self, files: list[Path]) -> Iterator[Floats]:
        return read_many_boxes(files)

    def read_frames(self, tree: Tree, name: str) -> Frames:
        return ImageFolder(self.frames_folder(tree, name))

    def frames_folder(self, tree: Tree, name: str) -> Path:
        """Where there is none, the place that messages should name."""
        return tree.find(self.frames, name) or tree.tops[-1] / self.frames[0].replace("{}", name)

    def read_labels(self, tree: Tree, name: str) -> frozenset[str] | None:
        file = tree.find(self.labels, name)
        return read_attributes(file, self.attributes) if file else None

    def read_absent(self, tree: Tree, name: str, boxes: Floats) -> Flags | None:
        flags = []
        for pattern in self.absent:
            if not (file := tree.find([pattern], name)):
                raise InputError(
                    f"{tree.root} lacks {pattern.replace('{}', name)}, which says where the target is absent."
                )
            flags.append(read_flags(file, len(boxes)))
        return np.logical_or.reduce(flags) if flags else None

    def completed(self, sequence: Sequence) -> Sequence:
        aliases = {protocol: prefix + sequence.name for protocol, prefix in self.result_prefixes.items()}
        return replace(sequence, aliases=aliases)

    def _unused(self, tree: Tree, files: dict[str, Path]) -> Iterator[Notice]:
        """Names footage that has no box file, and anything else among the box files."""
        names = {name.lower() for name in files}
        used = {path for file in files.values() for path in (file, file.parent)}
        unused: dict[Path, str] = {}
        for pattern in self.frames:
            for name, entry in tree.candidates(pattern).items():
                if name.lower() not in names and entry not in used:
                    folder = tree.find([pattern], name)
                    if not entry.exists():
                        unused[entry] = "Left out, as a broken link"
                    elif folder and ImageFolder(folder).count():
                        unused[entry] = f"Left out, with no box file ({self.boxes[0].replace('{}', '<sequence>')})"
        shared_folders = (pattern.rpartition("/")[0] for pattern in self.boxes)
        for folder in filter(None, (tree.find([each]) for each in shared_folders if "{}" not in each)):
            for entry in data_entries(folder) if folder in used else ():
                if entry not in used and not entry.is_dir():
                    unused[entry] = "Left out, as not named like a box file"
        return (Notice(cause, entry.relative_to(tree.root).as_posix()) for entry, cause in unused.items())
