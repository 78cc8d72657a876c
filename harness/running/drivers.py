"""Calls a tracker of any kind in one way: seeded, timed, and with its answers checked."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Image
from ..errors import InputError
from ..tracker import BatchTracker, Box
from .answers import Answer, as_answer
from .conventions import frame_converter, is_got10k
from .seeds import seed_generators
from .setups import Setup

QUICK_BUILD_SECONDS = 0.25


class Driver:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        started = time.perf_counter()
        self._build()
        self.quick_to_build, self.used = time.perf_counter() - started < QUICK_BUILD_SECONDS, False
        if missing := [name for name in ("init", "update") if not callable(getattr(self.tracker, name, None))]:
            raise InputError(f"{setup.label} is not a tracker: it has no method '{missing[0]}'.")
        self.got10k = is_got10k(self.tracker)
        self.convert = frame_converter(self.tracker, setup.label) if self.got10k else np.asarray

    def _build(self) -> None:
        seed_generators()
        self.tracker = self.setup.build()

    @property
    def deterministic(self) -> bool:
        return self.setup.is_deterministic(self.tracker)

    @property
    def can_batch(self) -> bool:
        # Sequences in a batch would share one stream of random numbers.
        return isinstance(self.tracker, BatchTracker) and self.deterministic

    def begin(self, sequence: str, repetition: int) -> None:
        """Before each sequence. A tracker that is quick to make is made afresh, so that no state can leak."""
        if self.used and self.quick_to_build and not self.can_batch:
            self._build()
        self.used = True
        seed_generators(sequence, repetition)

    def init(self, frame: Image, box: Box) -> float:
        """Returns the seconds taken."""
        given = self.convert(frame), np.array(box) if self.got10k else box
        started = time.perf_counter()
        self.tracker.init(*given)
        return time.perf_counter() - started

    def update(self, frame: Image) -> tuple[Answer, float]:
        image = self.convert(frame)
        started = time.perf_counter()
        answer = as_answer(self.tracker.update(image))  # inside the timing, since it waits for a GPU's result
        return answer, time.perf_counter() - started

    def step(self, states: Sequence[Any], frames: Sequence[Image]) -> list[Answer]:
        answers = list(map(as_answer, self.tracker.step(states, frames)))
        if len(answers) != len(states):
            raise ValueError(f"step returned {len(answers)} answers for {len(states)} sequences.")
        return answers
