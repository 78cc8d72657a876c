"""One tracker's results, from any toolkit's folder or zip, matched to a dataset's sequences."""

import os
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from .. import limits
from ..arrays import Floats
from ..dataset import Dataset, Experiment, name_key
from ..errors import InputError
from ..files import check_size, read_bytes
from ..tables import parse_many, parse_values
from . import trajectories
from .matlab import parse_mat
from .record import RECEIPTS, RUN_FILE, Receipt, RunRecord

_BOX_SUFFIXES = ("txt", "csv", "tsv", "mat", "bin")


@dataclass
class SequenceFiles:
    boxes: dict[int, str] = field(default_factory=dict)
    """By repetition."""
    times: list[str] = field(default_factory=list)
    confidence: str | None = None

    @property
    def repetitions(self) -> list[str]:
        return [self.boxes[number] for number in sorted(self.boxes)]


class ResultSet:
    def __init__(self, path: Path) -> None:
        self.path = path = path.expanduser()
        if not path.exists():
            raise InputError(f"The results {path} do not exist.")
        self._zip = None if path.is_dir() else self._open_zip()
        self.members = sorted(self._list())
        # A zipped folder has its files one level down.
        pattern = f"([^/]+/)?{RUN_FILE}" if self._zip else RUN_FILE
        run_file = next((member for member in self.members if re.fullmatch(pattern, member)), "")
        self._receipts = run_file.removesuffix(RUN_FILE) + f"{RECEIPTS}/"
        record = self.read(run_file) if run_file else b""
        self.record = RunRecord.decode(record, path / RUN_FILE)
        own_name = path.stem if self._zip else Path(os.path.normpath(path.absolute())).name
        self.label = self.record.label if self.record and folder_name(self.record.label) == own_name else own_name

    def _open_zip(self) -> zipfile.ZipFile:
        try:
            archive = zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{self.path} is neither a folder of results nor a zip.") from error
        check_size(f"{self.path}, unpacked,", sum(each.file_size for each in archive.infolist()), limits.ZIP_BYTES)
        return archive

    def _list(self) -> Iterator[str]:
        names = self._zip.namelist() if self._zip else self._walk()
        for count, name in enumerate(names):
            if count >= limits.RESULT_FILES:
                raise InputError(f"{self.path} holds more than {limits.RESULT_FILES:,} files: is it one tracker's?")
            if not re.search(r"(^|/)(\.[^/]|__MACOSX)", name):
                yield name

    def _walk(self) -> Iterator[str]:
        for folder, _, files in os.walk(self.path, followlinks=True):
            inside = Path(folder).relative_to(self.path).as_posix()
            yield from (name if inside == "." else f"{inside}/{name}" for name in files)

    def where(self, member: str) -> str:
        return f"{self.path}{os.sep}{member}"

    def whole(self, member: str) -> bytes:
        """A box file. Counting rows cannot tell that the last was cut short, but our own rows all end alike."""
        data = self.read(member)
        if self.record and re.search(rb"\.\d{4}\n[^\n]*,[^\n]*(?<!\.\d{4})(?<!NaN)(?<!\n)\Z", data[-200:]):
            raise InputError(f"{self.where(member)} is cut short in its last row. Run the tracker again to redo it.")
        return data

    def read(self, member: str) -> bytes:
        if self._zip is None:
            return read_bytes(self.path / member)
        check_size(self.where(member), self._zip.getinfo(member).file_size)
        try:
            with self._zip.open(member) as stream:
                return stream.read(limits.FILE_BYTES)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{self.where(member)} cannot be unpacked: {error}.") from error

    def boxes(self, member: str) -> Floats:
        return read_all_boxes([(self, member)])[0]

    def trajectory(self, member: str) -> trajectories.Trajectory:
        parse = trajectories.parse_binary if member.lower().endswith(".bin") else trajectories.parse_text
        return parse(self.whole(member), self.where(member))

    def values(self, member: str) -> Floats:
        return parse_values(self.read(member), self.where(member))

    @cached_property
    def receipts(self) -> list[Receipt]:
        names = (member for member in self.members if self.record and member.startswith(self._receipts))
        return list(filter(None, (Receipt.decode(self.read(member), self.where(member)) for member in names)))

    @cached_property
    def failures(self) -> dict[str, str]:
        """The error of each sequence on which the tracker failed."""
        return {receipt.sequence: receipt.error for receipt in self.receipts if receipt.error}

    def index(self, dataset: Dataset) -> dict[str, SequenceFiles]:
        """The files of each sequence that has all its boxes here."""
        names = {name_key(name): each.name for each in dataset.sequences for name in each.aliases.values()}
        names |= {name_key(each.name): each.name for each in dataset.sequences}
        # A VOT workspace keeps other experiments beside the one that is scored.
        experiment = "baseline" if dataset.spec.experiment == Experiment.RESET else "unsupervised"
        members = [member for member in self.members if experiment in member.split("/")[:-2]] or self.members
        found: defaultdict[str, SequenceFiles] = defaultdict(SequenceFiles)
        for member in members:
            *folders, file = member.split("/")
            stem, _, suffix = file.rpartition(".")
            key, suffix = name_key(stem), suffix.lower()
            if suffix in ("txt", "value") and (key not in names or folders[-1:] == ["times"]):
                extra = re.fullmatch(r"(.+)_(time|confidence)", key)
                if extra and (owner := _owner(extra[1], names, "value", folders)):
                    if extra[2] == "time":
                        found[owner[0]].times.append(member)
                    elif owner[1] == 1:
                        found[owner[0]].confidence = member
                    continue
            if suffix in _BOX_SUFFIXES and (owner := _owner(key, names, suffix, folders)):
                name, repetition = owner
                if (other := found[name].boxes.setdefault(repetition, member)) != member:
                    several = other.partition("/")[0] != member.partition("/")[0] and "/" in other and "/" in member
                    advice = f"If it holds several trackers, pass {self.path / '*'}." if several else "Keep one."
                    raise InputError(f"{self.path} has two files for {name}: {other} and {member}. {advice}")
        unfinished = self.record.unfinished if self.record else ()
        return {name: files for name, files in found.items() if files.boxes and name not in unfinished}


def read_all_boxes(members: Sequence[tuple[ResultSet, str]]) -> list[Floats]:
    files = [(results.whole(member), results.where(member)) for results, member in members]
    for data, name in files:
        if name.lower().endswith(".bin") or re.match(rb"1\r?\n", data):
            raise InputError(f"{name} comes from VOT's reset experiment, which cannot be scored as one pass.")
    texts = iter(parse_many([file for file in files if not file[1].lower().endswith(".mat")]))
    return [parse_mat(data, name) if name.lower().endswith(".mat") else next(texts) for data, name in files]


def _owner(key: str, names: dict[str, str], suffix: str, folders: list[str]) -> tuple[str, int] | None:
    """The sequence and repetition that a file's name stands for."""
    repeated = re.fullmatch(r"(.+)_(\d{3})", key)
    # `car/car_001.txt` is a repetition of `car`, even if there is a sequence `car_001`.
    if repeated and repeated[1] in names and (key not in names or repeated[1] in map(name_key, folders[-1:])):
        return names[repeated[1]], int(repeated[2])
    if key in names:
        return names[key], 1
    while suffix == "mat" and (key := key.rpartition("_")[0]):  # <sequence>_<tracker>.mat
        if key in names:
            return names[key], 1
    return None


def folder_name(label: str) -> str:
    """A label as one safe path component. Distinct labels stay distinct."""
    safe = re.sub(r'[%/\\:*?"<>|\x00-\x1f]|^\.|[. ]$', lambda found: f"%{ord(found[0]):02X}", label)
    return safe if len(safe.encode()) <= limits.NAME_BYTES else f"{safe[:45]}~{zlib.crc32(label.encode()):08x}"


def open_results(paths: Iterable[Path]) -> list[ResultSet]:
    """Sets with one name, such as pytracking's `atom/default` and `dimp/default`, gain their parents' names."""
    sets = [ResultSet(path) for path in {path.absolute(): path for path in paths}.values()]
    for each in _namesakes(sets):
        each.label = f"{each.path.absolute().parent.name}/{each.label}"
    for each in _namesakes(sets):
        each.label = str(each.path)
    return sets


def _namesakes(sets: list[ResultSet]) -> list[ResultSet]:
    keys = [(each.label, each.record and (each.record.dataset, each.record.experiment)) for each in sets]
    crowd = Counter(keys)
    return [each for each, key in zip(sets, keys, strict=True) if crowd[key] > 1]
