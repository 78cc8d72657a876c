"""The episodes of a run, each with only what a worker may know of its sequence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import InputError, listing
from ..contracts.dataset import Dataset
from ..contracts.episode import Episode, Supervisor
from ..contracts.sequence import Sequence
from ..files.disk import digest
from ..files.frames import Frames
from ..results.writing import Slot


@dataclass(frozen=True, eq=False)
class PlannedEpisode:
    sequence: str
    stem: str
    """The sequence's name in file names."""
    frames: Frames
    text: str | None
    episode: Episode
    siblings: tuple[str, ...]
    """The names of all the sequence's episodes, its own included."""
    inputs: str
    """A digest of the annotations, the frames and the rules."""
    first_box: str
    """`Sequence.start`."""

    @property
    def length(self) -> int:
        return len(self.episode)

    @property
    def is_first(self) -> bool:
        return self.episode.name == self.siblings[0]

    @property
    def name(self) -> str:
        """For messages and seeds."""
        return f"{self.sequence}/{self.episode.name}" if self.episode.name else self.sequence

    def opening(self, length: int) -> PlannedEpisode:
        return replace(self, episode=replace(self.episode, frames=self.episode.frames[:length]))

    def slot(self, repetition: int) -> Slot:
        text = digest(repr(self.text).encode())
        return Slot(self.sequence, self.stem, self.episode.name, repetition, self.inputs, self.first_box, text)


def problems(dataset: Dataset) -> Iterator[str]:
    """Why sequences cannot be run, found without decoding them."""
    for sequence in dataset.sequences:
        name = sequence.name
        rows = len(sequence.boxes)
        first = sequence.boxes[0]
        count = sequence.frames.count() if sequence.frames else 0
        if count == 0:
            yield f"{name} has no frames in {sequence.frames}"
        elif count != rows and not dataset.first_box_only(sequence):
            yield f"{name} has {count} frames in {sequence.frames}, but {rows} rows of ground truth"
        if not (np.isfinite(first).all() and (first[2:] > 0).all()):
            yield f"{name} has no box to start from: its first row is {','.join(f'{value:g}' for value in first)}"


def plan_episodes(dataset: Dataset, protocol: str) -> list[PlannedEpisode]:
    """Raises `InputError` if any of them could not be run."""
    experiment = dataset.experiment
    experiment.check_protocol(protocol)
    if experiment.repetitions(protocol) > 1 and not experiment.layout.has_repetitions:
        raise InputError(f"The {experiment.name} experiment has repetitions, so its layout needs {{repetition:03d}}.")
    if found := list(problems(dataset)):
        raise InputError(f"{dataset.spec.name} cannot be run: {listing(found, 3)}.")
    dataset.check_frames()
    return [planned for sequence in dataset.sequences for planned in _plan_sequence(dataset, sequence, protocol)]


def _plan_sequence(dataset: Dataset, sequence: Sequence, protocol: str) -> Iterator[PlannedEpisode]:
    name, frames = sequence.name, sequence.frames
    assert frames
    stem = sequence.aliases.get(protocol, name)
    file_sizes = frames.file_sizes()
    episodes = dataset.episodes(sequence, protocol)
    siblings = tuple(each.name for each in episodes)
    for episode in episodes:
        box = np.array(episode.box, float)
        if box.shape != (4,) or not np.isfinite(box).all() or (box[2:] <= 0).any():
            place = f"frame {episode.frames[0] + 1} of {name}"
            raise InputError(f"The {dataset.experiment.name} experiment has no box to start from in {place}: {box}.")
        inputs = _digest_inputs(episode, sequence, stem, file_sizes)
        yield PlannedEpisode(name, stem, frames, sequence.text, episode, siblings, inputs, sequence.start)


def _digest_inputs(episode: Episode, sequence: Sequence, stem: str, file_sizes: list[int]) -> str:
    """Receipts hold this, so for a given episode it must never change."""
    supervisor, first = episode.supervisor or Supervisor(), episode.frames.start
    annotations = sequence.boxes if supervisor.truth is None else supervisor.truth
    parts = [
        repr((stem, first, len(episode), supervisor.rules, file_sizes)).encode(),
        np.ascontiguousarray(annotations, float).tobytes(),
    ]
    box = np.array(episode.box, float)
    if supervisor.truth is None and not np.array_equal(box, sequence.boxes[min(first, len(sequence.boxes) - 1)]):
        parts.append(box.tobytes())
    if episode.frames.step != 1:
        parts.append(b"step %d" % episode.frames.step)
    if episode.mask:
        parts.append(episode.mask.text().encode())
    return digest(b"".join(parts))
