"""Loads what trackers stored for a sequence, as trajectories that know their episodes."""

from collections import abc
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError, listing
from ..contracts.dataset import Dataset
from ..contracts.layout import Layout
from ..contracts.sequence import Sequence
from ..contracts.trajectory import Code, RowCountError, Trajectory
from ..files import vot_regions
from .matching import RunKey, SequenceFiles
from .parsed_files import File, Parsed, kept
from .reading import ResultSet
from .trajectories import parse_box_files, parse_coded, parse_confidence

type Stored = tuple[ResultSet, SequenceFiles]
"""A tracker's results, and its files for one sequence."""


class TrajectoryLoader:
    def __init__(self, dataset: Dataset, sequence: Sequence, protocol: str) -> None:
        self.sequence, self.layout = sequence, dataset.experiment.layout
        episodes = dataset.episodes(sequence, protocol)
        self.episodes = {dataset.spec.name_key(each.name): each for each in episodes}

    def load(self, trackers: abc.Sequence[Stored], *, with_confidence: bool = False) -> list[list[Trajectory]]:
        """Each tracker's trajectories, by repetition and then episode. Their lengths have yet to be checked."""
        keys = [self._keys(*each) for each in trackers]
        wanted = [(*stored, key) for stored, own in zip(trackers, keys, strict=True) for key in own]
        read = iter(self._read(wanted, with_confidence))
        return [
            [next(read) for _ in own] if own else self._unbundle(*stored)
            for stored, own in zip(trackers, keys, strict=True)
        ]

    def _keys(self, results: ResultSet, files: SequenceFiles) -> list[RunKey]:
        """Empty if its episodes are all in one file."""
        files.check_runs(results.path, self.sequence.name)
        repetitions = sorted({key.repetition for key in files.boxes})
        keys = [RunKey(repetition, episode) for repetition in repetitions for episode in self.episodes]
        others = sorted({key.episode for key in files.boxes}.difference(self.episodes))
        if missing := [self.episodes[key.episode].name for key in keys if key not in files.boxes]:
            cause = f" It has {listing(others)} instead: are they of another --experiment, or of other anchors?"
            raise RowCountError(
                f"{results.path} lacks episodes of {self.sequence.name}: {listing(missing)}.{cause if others else ''}"
            )
        # Scoring only some of a run's episodes would give a wrong number. A stray file's name is unlike theirs.
        digits = {len(name) for name in self.episodes if name.isdecimal()}
        if surplus := [name for name in others if name.isdecimal() and len(name) in digits]:
            raise RowCountError(
                f"{results.path} has episodes of {self.sequence.name} that the dataset does not call for: "
                f"{listing(surplus)}. Pass the --root that it ran on, with its anchors whole, or run it again."
            )
        return keys

    def _read(self, wanted: list[tuple[ResultSet, SequenceFiles, RunKey]], with_confidence: bool) -> list[Trajectory]:
        origins = [results.origin(files.boxes[key]) for results, files, key in wanted]
        rows = self._parse([(results, files.boxes[key]) for results, files, key in wanted])
        trajectories = []
        for (results, files, key), origin, (regions, codes, masks) in zip(wanted, origins, rows, strict=True):
            confidence = _confidence(results, files, key, self.layout) if with_confidence else None
            episode = self.episodes[key.episode]
            if codes is None:
                codes = np.full(len(regions), Code.TRACKED.value)
            trajectories.append(Trajectory(regions, codes, masks, confidence, None, episode, key.repetition, origin))
        return trajectories

    def _parse(self, files: list[File]) -> list[Parsed]:
        found = {file: parsed for file in files if (parsed := kept.files.get(file))}
        missing = [file for file in files if file not in found]
        data = [(results.whole(member), str(results.origin(member))) for results, member in missing]
        if self.layout.has_codes:
            read = [Parsed(each.regions, each.codes, each.masks) for each in (parse_coded(*file) for file in data)]
        else:
            read = list(map(Parsed, parse_box_files(data))) if data else []
        for file, parsed in zip(missing, read, strict=True):
            found[file] = parsed
            kept.add(file, parsed)
        return [found[file] for file in files]

    def _unbundle(self, results: ResultSet, files: SequenceFiles) -> list[Trajectory]:
        assert self.layout.bundle and files.bundle
        origin = results.origin(files.bundle)
        expected = list(self.episodes.values())
        found = self.layout.bundle.decode(results.read(files.bundle), str(origin), self.sequence, expected)
        return [replace(each, origin=origin) for each in found]

    def with_extras(self, trajectory: Trajectory, results: ResultSet, files: SequenceFiles) -> Trajectory:
        """With the confidences and masks that are stored beside it, to show. Any that do not fit are left out."""
        name = next((name for name, each in self.episodes.items() if each.name == trajectory.episode.name), "")
        key = RunKey(trajectory.repetition, name)
        with suppress(InputError):  # other toolkits fill such files in their own ways
            confidence = _confidence(results, files, key, self.layout)
            if confidence is not None and len(confidence) <= len(trajectory):  # some have no row for the start
                padded = np.concatenate([np.full(len(trajectory) - len(confidence), np.nan), confidence])
                trajectory = replace(trajectory, confidence=padded)
        if member := files.masks.get(key):
            masks = vot_regions.parse_text(results.read(member), results.where(member)).masks
            if masks and len(masks) == len(trajectory):
                trajectory = replace(trajectory, masks=masks)
        return trajectory


def load_seconds(results: ResultSet, files: SequenceFiles, sequence: str, *, with_first: bool) -> Floats:
    """The time of each call of the tracker on a sequence. A file's first row times the initialisation."""
    parts = [receipt.estimated_seconds for receipt in results.sampled.get(sequence, ())]
    if files.times:
        columns = max((len(files.boxes) - len(parts)) // len(files.times), 1)  # repetitions may share a file
        parts += [results.values(file)[0 if with_first else columns :] for file in files.times]
    if not parts:
        return np.zeros(0)
    seconds: Floats = np.concatenate(parts)
    return seconds[(seconds > 0) & np.isfinite(seconds)]


def _confidence(results: ResultSet, files: SequenceFiles, key: RunKey, layout: Layout) -> Floats | None:
    member = files.confidence.get(key)
    return parse_confidence(results.read(member), results.where(member), layout) if member else None
