"""Which file in a tracker's results belongs to which sequence, by the names that toolkits give them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..base.errors import listing
from ..contracts.dataset import Dataset
from ..contracts.layout import Layout
from ..contracts.trajectory import RowCountError
from . import series

_BOX_SUFFIXES = ("txt", "csv", "tsv", "mat", "bin")
_NUMBERED = re.compile(r"(.+)_(\d{3})")
_PYTRACKING_CONFIDENCE = "_object_presence_scores"


class RunKey(NamedTuple):
    repetition: int = 1
    episode: str = ""
    """The key of its name."""


@dataclass(slots=True)
class SequenceFiles:
    boxes: dict[RunKey, str] = field(default_factory=dict)
    """The region file of each run."""
    bundle: str | None = None
    """A file with all its episodes."""
    times: list[str] = field(default_factory=list)
    confidence: dict[RunKey, str] = field(default_factory=dict)
    masks: dict[RunKey, str] = field(default_factory=dict)
    clash: tuple[str, str] | None = None
    """Two files that stand for the same run."""
    run_folders: tuple[str, ...] = ()
    """Where each repetition has a folder of its own, all those folders."""
    lacking: tuple[str, ...] = ()
    """Those of them that have no file for this sequence."""

    @property
    def repetitions(self) -> list[str]:
        return [self.boxes[key] for key in sorted(self.boxes)]

    def check_runs(self, results: object, sequence: str) -> None:
        if self.lacking:
            raise RowCountError(f"{results} has no results for {sequence} in its run {listing(self.lacking)}.")

    @property
    def region_files(self) -> list[str]:
        return [*self.boxes.values(), *filter(None, [self.bundle])]


class _Owner(NamedTuple):
    sequence: str
    run: RunKey = RunKey()


class Match(NamedTuple):
    files: dict[str, SequenceFiles]
    """Of each sequence that has boxes."""
    unread: list[str]


class _File(NamedTuple):
    member: str
    folder: str
    key: str
    suffix: str
    parent: str
    """The key of its folder's name."""

    @classmethod
    def of(cls, member: str, name_key: Callable[[str], str]) -> _File:
        folder, _, name = member.rpartition("/")
        stem, _, suffix = name.rpartition(".")
        if stem.endswith(_PYTRACKING_CONFIDENCE):
            stem = stem.removesuffix(_PYTRACKING_CONFIDENCE) + "_confidence"
        return cls(member, folder, name_key(stem), suffix.lower(), folder and name_key(folder.rpartition("/")[2]))


def _names(dataset: Dataset) -> dict[str, str]:
    """Each sequence under the root, chosen or not, by every spelling of its name."""
    name_key = dataset.spec.name_key
    names = {name_key(alias): each.name for each in dataset.whole for alias in each.aliases.values()}
    names |= {name_key(each.name): each.name for each in dataset.whole}
    # Forks of pytracking write every benchmark into one folder, with prefixes such as `otb_`.
    prefixes = {name_key(word) for word in (dataset.spec.family, dataset.spec.name) if word}
    return {f"{prefix}_{key}": name for prefix in prefixes for key, name in names.items()} | names


def _owner(file: _File, names: dict[str, str], present: set[tuple[str, str]]) -> _Owner | None:
    """Of a box file, where a sequence has one episode. `present` has the folder and key of every box file."""
    key = file.key
    if (numbered := _NUMBERED.fullmatch(key)) and (base := numbered[1]) in names:
        # `car_002.txt` beside `car.txt` is another sequence, whether or not the root has it.
        in_series = key not in names and (file.folder, f"{base}_001") in present
        if (file.parent == base or in_series) and (file.folder, base) not in present:
            return _Owner(names[base], RunKey(int(numbered[2])))
    if key in names:
        return _Owner(names[key])
    while file.suffix == "mat" and (key := key.rpartition("_")[0]):  # <sequence>_<tracker>.mat
        # `car1_2_KCF` and `Face_ce2_KCF` are of other sequences, whether or not the root has them.
        if key in names and not re.match(r"_(\d+|ce\d*)_", file.key[len(key) :]):
            return _Owner(names[key])
    return None


def _episode_owner(file: _File, names: dict[str, str], layout: Layout) -> _Owner | None:
    """Of `<sequence>_<episode>`. The sequence is the one that its folder is named for, or the longest that fits."""
    key, repetition = file.key, 1
    if layout.has_repetitions and (numbered := _NUMBERED.fullmatch(key)):
        key, repetition = numbered[1], int(numbered[2])
    splits = [(key[: mark.start()], key[mark.end() :]) for mark in re.finditer("_", key)]
    fitting = [(base, episode) for base, episode in splits if base in names]
    if not fitting:
        return None
    base, episode = next((each for each in fitting if each[0] == file.parent), fitting[-1])
    return _Owner(names[base], RunKey(repetition, episode))


class _Matcher:
    def __init__(self, files: list[_File], names: dict[str, str], layout: Layout) -> None:
        self.names, self.layout = names, layout
        self.present = {(file.folder, file.key) for file in files if file.suffix in _BOX_SUFFIXES}
        self.found: defaultdict[str, SequenceFiles] = defaultdict(SequenceFiles)
        self.owners: dict[_File, _Owner] = {}
        self.read: set[str] = set()

    def extra_kind(self, file: _File) -> str:
        """`time`, `confidence` or `mask`, for a file that goes with a run's regions. Otherwise empty."""
        kind = file.key.rpartition("_")[2]
        if file.suffix not in ("txt", "value") or kind == file.key:
            return ""
        if kind == "mask":
            return kind if file.parent == "masks" else ""
        is_extra = kind in ("time", "confidence") and (file.key not in self.names or file.parent == "times")
        return kind if is_extra else ""

    def add_regions(self, file: _File) -> None:
        if self.layout.bundle and file.suffix == "mat":
            self._add_bundle(file)
            return
        if self.layout.has_episodes:
            owner = _episode_owner(file, self.names, self.layout)
        else:
            owner = _owner(file, self.names, self.present)
        if owner is None:
            return
        self.owners[file] = owner
        files = self.found[owner.sequence]
        other = files.boxes.setdefault(owner.run, file.member)
        if self.layout.has_codes and other.removesuffix(".bin") + ".txt" == file.member:
            files.boxes[owner.run] = file.member  # vot-toolkit prefers text too
        elif other != file.member:
            files.clash = other, file.member

    def _add_bundle(self, file: _File) -> None:
        if owner := _owner(file, self.names, self.present):
            files = self.found[owner.sequence]
            if files.bundle:
                files.clash = files.bundle, file.member
            files.bundle = file.member
            self.read.add(file.member)

    def add_json(self, file: _File) -> None:
        """Beside another box file, a JSON file is more likely to describe it."""
        if file.key not in self.names or self.names[file.key] in self.found:
            return
        if self.layout.bundle:
            self._add_bundle(file)
        elif not self.layout.has_episodes:
            self.owners[file] = owner = _Owner(self.names[file.key])
            self.found[owner.sequence].boxes[owner.run] = file.member

    def add_extras(self, extras: list[_File]) -> None:
        beside = {(file.folder, file.key): owner for file, owner in self.owners.items()}
        anywhere = {file.key: owner for file, owner in self.owners.items()}
        if not self.layout.has_episodes:
            anywhere |= {key: _Owner(name) for key, name in self.names.items()}
        for file in extras:
            key, _, kind = file.key.rpartition("_")
            owner = beside.get((file.folder, key)) or anywhere.get(key)
            if owner and owner.sequence in self.found:
                self.read.add(file.member)
                files = self.found[owner.sequence]
                if kind == "time":
                    files.times.append(file.member)
                else:
                    (files.confidence if kind == "confidence" else files.masks)[owner.run] = file.member


def match(members: Iterable[str], dataset: Dataset) -> Match:
    """`members` must be in order of name."""
    names, name_key = _names(dataset), dataset.spec.name_key
    every = [_File.of(member, name_key) for member in members]
    by_run: defaultdict[str, list[_File]] = defaultdict(list)
    for file in every:
        folder = file.folder and series.numbered_folder(file.member)
        is_sequence = folder and name_key(folder.rpartition("/")[2]) in names
        by_run["" if is_sequence else folder].append(file)
    layout = dataset.experiment.layout
    if len(by_run) > 1 and not layout.bundle:
        matches = {folder: _match_files(files, names, layout) for folder, files in by_run.items()}
        runs = {folder: each.files for folder, each in matches.items() if each.files}
        if series.is_series(list(runs)):
            return Match(_as_repetitions(runs), [member for each in matches.values() for member in each.unread])
    return _match_files(every, names, layout)


def _as_repetitions(runs: dict[str, dict[str, SequenceFiles]]) -> dict[str, SequenceFiles]:
    """From each run folder's files, by sequence."""
    merged: dict[str, SequenceFiles] = {}
    for sequence in dict.fromkeys(name for files in runs.values() for name in files):
        lacking = tuple(folder for folder, files in runs.items() if sequence not in files)
        merged[sequence] = whole = SequenceFiles(run_folders=tuple(runs), lacking=lacking)
        for own in (files[sequence] for files in runs.values() if sequence in files):
            before = max((key.repetition for key in whole.boxes), default=0)
            whole.boxes |= _numbered_after(before, own.boxes)
            whole.confidence |= _numbered_after(before, own.confidence)
            whole.masks |= _numbered_after(before, own.masks)
            whole.times += own.times
            whole.clash = whole.clash or own.clash
    return merged


def _numbered_after(before: int, files: dict[RunKey, str]) -> dict[RunKey, str]:
    return {RunKey(before + key.repetition, key.episode): file for key, file in files.items()}


def _match_files(every: list[_File], names: dict[str, str], layout: Layout) -> Match:
    # A VOT workspace keeps other experiments beside the one that is scored.
    wanted = layout.workspace_folder
    in_workspace = [file for file in every if file.folder and wanted in file.folder.split("/")[:-1]]
    files = [*in_workspace, *(file for file in every if file.parent == "masks")] if in_workspace else every
    matcher, extras = _Matcher(files, names, layout), []
    for file in files:
        if matcher.extra_kind(file):
            extras.append(file)
        elif file.suffix in _BOX_SUFFIXES:
            matcher.add_regions(file)
    for file in files:
        if file.suffix == "json":
            matcher.add_json(file)
    matcher.add_extras(extras)
    read = matcher.read | {file.member for file in matcher.owners}
    return Match(dict(matcher.found), [file.member for file in every if file.member not in read])
