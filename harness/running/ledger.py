"""What one tracker still has to do on a dataset, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..dataset import Dataset, Experiment, Sequence
from ..errors import InputError, listing
from ..files import digest
from ..frames import Frames, Images, VideoFile
from ..logs import log
from ..protocols import Protocol, ResetRules
from ..results.writing import RunFolder, Slot, Track
from ..scoring import regions
from .setups import Setup

FIRST_REPETITIONS = 3
"""GOT-10k's number; VOT stops here too if they all agree."""


@dataclass(frozen=True)
class Course:
    """A sequence as a protocol runs it."""

    name: str
    stem: str
    frames: Frames
    start: int
    length: int
    truth: Floats
    size: tuple[int, int] | None
    resets: ResetRules | None
    annotations: Floats
    first_box: str

    @cached_property
    def inputs(self) -> str:
        frames = self.frames
        files = frames.files if isinstance(frames, Images) else [frames.file] if isinstance(frames, VideoFile) else []
        sizes = [file.stat().st_size for file in files[:: max(len(files) // 16, 1)]]
        facts = (self.stem, self.start, self.length, self.resets, sizes)
        return digest(repr(facts).encode() + np.ascontiguousarray(self.annotations, float).tobytes())

    def slot(self, repetition: int) -> Slot:
        return Slot(self.name, self.stem, repetition, self.inputs, self.first_box)


def problems(dataset: Dataset) -> Iterator[str]:
    """Why sequences cannot be run, found without decoding them."""
    for sequence in dataset.sequences:
        name, rows, first = sequence.name, len(sequence.boxes), sequence.boxes[0]
        count = sequence.frames.count() if sequence.frames else 0
        if count == 0:
            yield f"{name} has no frames in {sequence.frames}"
        elif count != rows and not dataset.withheld:
            yield f"{name} has {count} frames in {sequence.frames}, but {rows} rows of ground truth"
        if not (np.isfinite(first).all() and (first[2:] > 0).all()):
            yield f"{name} has no box to start from: its first row is {','.join(f'{value:g}' for value in first)}"


def courses(dataset: Dataset, protocol: Protocol) -> list[Course]:
    if found := list(problems(dataset)):
        raise InputError(f"{dataset.spec.name} cannot be run: {listing(found, 3)}.")
    resets = protocol.reset_rules() if dataset.spec.experiment == Experiment.RESET else None

    def course(sequence: Sequence) -> Course:
        assert sequence.frames
        start = 0 if protocol.one_pass.keeps_lead_in and not resets else sequence.lead_in
        truth = regions.of_sequence(sequence)[start:] if resets else sequence.boxes[start : start + 1]
        stem, length = sequence.aliases.get(protocol.name, sequence.name), sequence.frames.count() - start
        annotations = truth if resets else sequence.boxes
        return Course(
            sequence.name,
            stem,
            sequence.frames,
            start,
            length,
            truth,
            sequence.size,
            resets,
            annotations,
            sequence.start,
        )

    return [course(sequence) for sequence in dataset.sequences]


class Ledger:
    def __init__(self, setup: Setup, folder: RunFolder, *, redo: bool) -> None:
        self.setup, self.folder, self.redo = setup, folder, redo
        self.digests: dict[tuple[str, int], str | None] = {}
        """Of each repetition that has been looked at; None until it is done."""
        self.errors: dict[str, str] = {}
        self.bad_input: list[str] = []

    def _most_repetitions(self, course: Course) -> int:
        if self.setup.deterministic or self.folder.record.experiment == Experiment.ONE_PASS:
            return 1
        return course.resets.repetitions if course.resets else FIRST_REPETITIONS

    def newly_due(self, course: Course) -> list[int]:
        """Repetitions to run that no earlier call has returned."""
        most, due = self._most_repetitions(course), []
        # Those that are not wanted are looked at too, which clears any left by another protocol.
        for repetition in range(1, max(most, ResetRules.repetitions if course.resets else 1) + 1):
            opening = {self.digests.get((course.name, number + 1)) for number in range(FIRST_REPETITIONS)}
            wanted = repetition <= most and (
                repetition <= FIRST_REPETITIONS or (None not in opening and len(opening) > 1)
            )
            if (course.name, repetition) not in self.digests:
                done = self.folder.finished(course.slot(repetition), redo=self.redo)
                if wanted:
                    self.digests[course.name, repetition] = done
                    due += [] if done else [repetition]
        self._note_unfinished(course.name, most)
        return due

    def _note_unfinished(self, name: str, most: int) -> None:
        waiting = most > 1 and any(self.digests.get((name, number + 1), "") is None for number in range(most))
        unfinished = self.folder.record.unfinished
        if waiting != (name in unfinished):
            unfinished.append(name) if waiting else unfinished.remove(name)
            self.folder.save_record()

    def finish(self, course: Course, repetition: int, track: Track, *, timed: bool) -> None:
        self.digests[course.name, repetition] = self.folder.write(course.slot(repetition), track, timed=timed)

    def fail(self, course: Course, repetition: int, error: str, *, bad_input: bool) -> None:
        if bad_input:
            self.bad_input.append(error)
        elif error in self.errors.values():
            log.error("%s failed on %s in the same way.", self.setup.label, course.name)
        else:
            log.error("%s failed on %s. %s", self.setup.label, course.name, error)
        self.errors[course.name] = error
        self.folder.write_failure(course.slot(repetition), error)
