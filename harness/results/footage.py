"""Which results folder belongs to a root of the user's own footage.

The first root has `<results>/folder`, and another has `<results>/folder@<its name>`. Roots are told apart by their
clips, so a moved or copied root keeps its results.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError, listing
from ..base.logs import log
from ..contracts.dataset import Dataset
from ..contracts.dataset_choice import is_own_footage
from ..contracts.dataset_spec import DatasetSpec
from ..contracts.sequence import Sequence
from ..files.disk import digest, read_bytes, write_atomically
from ..files.frames import Images, visible_entries
from .reading import ResultSet, folder_name
from .record import RUN_FILE, RunRecord

FOOTAGE_FILE = ".footage.json"
ROOT_MARK = "@"


class Clip(NamedTuple):
    """What tells one clip from another of its name. A part that is not known is empty."""

    start: str
    boxes: str = ""
    frames: str = ""

    @classmethod
    def of(cls, sequence: Sequence) -> Clip:
        frames, sample = sequence.frames, b""
        if isinstance(frames, Images):
            sample = b"".join(map(read_bytes, frames.files[:: max(len(frames.files) // 2, 1)]))
        elif frames and (sizes := frames.file_sizes()):
            sample = repr(sizes).encode()
        return cls(sequence.start, digest(sequence.boxes.tobytes()), digest(sample) if sample else "")

    def unlabelled(self) -> Clip:
        return self._replace(boxes="")

    def agrees_with(self, other: Clip) -> bool:
        return all(mine == theirs for mine, theirs in zip(self, other, strict=True) if mine and theirs)


type Clips = dict[str, Clip]


@dataclass
class Footage:
    """`.footage.json`, in a dataset's results folder."""

    root: str
    relative_root: str = ""
    """From that folder, for when data and results are moved together."""
    copies: list[str] = field(default_factory=list)
    """Every root that a run here has had."""
    clips: Clips = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Footage | None:
        """None if the file is missing or damaged, since the runs' own records can stand in for it."""
        with suppress(InputError, ValueError, TypeError, AttributeError):
            stored = cls(**json.loads(read_bytes(folder / FOOTAGE_FILE)))
            return replace(stored, clips={name: Clip(*parts) for name, parts in stored.clips.items()})
        return None

    def location(self, folder: Path) -> Path | None:
        places = [folder.resolve() / self.relative_root] if self.relative_root else []
        return next((place.resolve() for place in (*places, Path(self.root)) if place.exists()), None)


class _Place(NamedTuple):
    """A folder among the results, and whose it is."""

    name: str
    root: Path | None
    """None if it is gone."""
    footage: Footage


def _clips(dataset: Dataset) -> Clips:
    return {each.name: Clip.of(each) for each in dataset.whole}


def without_experiment(folder: str, spec: DatasetSpec) -> str | None:
    """Of a results folder's name, `<dataset>` or `<dataset>@<root>`. None if it is no folder of this dataset."""
    found = re.fullmatch(rf"({re.escape(folder_name(spec.name))}({ROOT_MARK}\w*)?)(-.+)?", folder)
    return found[1] if found else None


def _places(dataset: Dataset, results: Path) -> Iterator[_Place]:
    spec, by_name = dataset.spec, dict[str, list[Path]]()
    for folder in visible_entries(results):
        name = without_experiment(folder.name, spec)
        if name and (name == folder.name or not _is_of_another_dataset(folder, spec)):
            by_name.setdefault(name, []).append(folder)
    for name, folders in by_name.items():
        known = [(folder, found) for folder in folders if (found := Footage.read(folder))]
        known = known or [(folder, found) for folder in folders if (found := _from_runs(folder, dataset))]
        for folder, footage in known:
            yield _Place(spec.name + name.removeprefix(folder_name(spec.name)), footage.location(folder), footage)


def _is_of_another_dataset(folder: Path, spec: DatasetSpec) -> bool:
    """`cars-night` may be the `night` experiment on `cars`, or a dataset of that name."""
    records = (RunRecord.decode(read_bytes(file), file) for file in folder.glob(f"*/{RUN_FILE}"))
    return any(record and record.dataset != spec.name for record in records)


def _from_runs(folder: Path, dataset: Dataset) -> Footage | None:
    """For a folder with no footage file, such as one of format 1."""
    runs = [ResultSet(entry) for entry in visible_entries(folder) if (entry / RUN_FILE).is_file()]
    roots = list(dict.fromkeys(run.record.root for run in runs if run.record and run.record.root))
    if not roots:
        return None
    root = str(dataset.root) if str(dataset.root) in roots else roots[0]
    clips = {receipt.sequence: Clip(receipt.start) for run in runs for receipt in run.receipts}
    if root != str(dataset.root):
        with suppress(InputError):
            clips |= _clips(Dataset.open(dataset.spec, dataset.experiment, Path(root)))
    return Footage(root, copies=[root], clips=clips)


def _has_clips(place: _Place, clips: Clips) -> bool:
    """A copy with a changed clip is another dataset, since its run would displace the original's results."""
    known = place.footage.clips
    agreed = [clip.agrees_with(known[name]) for name, clip in clips.items() if name in known]
    return any(agreed) and (all(agreed) or place.root is None)


def _own_place(places: list[_Place], dataset: Dataset, clips: Clips) -> _Place | None:
    alike = [place for place in places if _has_clips(place, clips)]
    at_root = [place for place in places if place.root == dataset.root]
    return next(iter([place for place in alike if place in at_root] or alike or at_root), None)


def find_folder(dataset: Dataset, results: Path) -> str | None:
    """The folder with the runs on this root. They may be scored against other labels for the same frames."""
    places = list(_places(dataset, results))
    if len(places) == 1 and places[0].root == dataset.root:
        return places[0].name
    clips = _clips(dataset) if places else {}
    unlabelled = {name: clip.unlabelled() for name, clip in clips.items()}
    place = _own_place(places, dataset, clips) or _own_place(places, dataset, unlabelled)
    if place is None and all(each.name != dataset.spec.name for each in places):
        return dataset.spec.name  # no run has claimed it, so any results there are another toolkit's
    return place.name if place else None


def claim_folder(dataset: Dataset, results: Path) -> Dataset:
    """The dataset with the folder that a run on it is to write to."""
    if not is_own_footage(dataset.spec) or (given := dataset.root) is None:
        return dataset
    clips = _clips(dataset)
    with _locked(results):
        places = list(_places(dataset, results))
        place = _own_place(places, dataset, clips) or _new_place(places, dataset, given, results)
        dataset = replace(dataset, folder=place.name + dataset.experiment_suffix)
        folder, known = results / folder_name(dataset.folder), place.footage
        root = place.root if place.root and clips.keys() <= known.clips.keys() else given
        copies = list(dict.fromkeys([*known.copies, str(given)]))
        footage = Footage(str(root), _relative(root, folder), copies, known.clips | clips)
        write_atomically(folder / FOOTAGE_FILE, json.dumps(asdict(footage), indent=1).encode())
    return dataset


@contextmanager
def _locked(results: Path) -> Iterator[None]:
    """So that runs that start together on two roots do not take one folder."""
    from filelock import FileLock

    try:
        results.mkdir(parents=True, exist_ok=True)
        lock = FileLock(results / ".footage.lock").acquire()
    except OSError as error:
        raise InputError(f"{results} cannot be written: {error.strerror}.") from error
    with lock:
        yield


def _relative(root: Path, folder: Path) -> str:
    with suppress(ValueError):  # on another drive
        return Path(os.path.relpath(root, folder.resolve())).as_posix()
    return ""


def _new_place(places: list[_Place], dataset: Dataset, root: Path, results: Path) -> _Place:
    name, taken = dataset.spec.name, {place.name.lower() for place in places}
    if name.lower() in taken:
        stem = name + ROOT_MARK + re.sub(r"\W", "_", root.name)[:40]
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        name = next(each for each in candidates if each.lower() not in taken)
        log.info("%s is other footage than earlier runs had, so its results go in %s.", root, results / name)
    return _Place(name, root, Footage(str(root)))


def warn_of_other_frames(results: ResultSet, dataset: Dataset) -> None:
    """For a folder and a root that the user paired by hand."""
    folder = results.path.absolute().parent
    footage = Footage.read(folder) if results.record else None
    if footage and footage.location(folder) != dataset.root:
        shared = (each for each in dataset.whole if each.name in footage.clips)
        other = [each.name for each in shared if not footage.clips[each.name].agrees_with(Clip.of(each).unlabelled())]
        if other:
            log.warning("%s was run on other footage than %s has for %s.", results.path, dataset.root, listing(other))


def remembered_root(results: ResultSet) -> Path | None:
    """Where the footage of these results is now, if that is known."""
    folder = results.path.absolute().parent
    recorded = results.record.root if results.record else None
    footage = Footage.read(folder)
    if footage and (recorded is None or recorded in footage.copies) and (location := footage.location(folder)):
        return location
    return Path(recorded) if recorded and Path(recorded).exists() else None
