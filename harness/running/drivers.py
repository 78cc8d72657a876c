"""Calls a tracker of any kind in one way: seeded, timed, and with its answers checked."""

import ctypes
import os
import random
import sys
import time
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Image
from ..errors import InputError
from ..tracker import BatchTracker, Box
from .answers import Answer, as_answer
from .setups import Setup

QUICK_BUILD_SECONDS = 0.25


def seed_generators(sequence: str, repetition: int) -> None:
    seed = zlib.crc32(f"{sequence}/{repetition}".encode())
    random.seed(seed)
    np.random.seed(seed)
    if os.name == "posix":
        ctypes.CDLL(None).srand(seed)  # OpenCV's MIL draws from it
    if "cv2" in sys.modules:
        sys.modules["cv2"].setRNGSeed(seed >> 1)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _wants_pillow(tracker: Any) -> bool:
    """got10k passes Pillow images, unless the tracker brought its own `track` that reads them otherwise."""
    if not any(base.__module__.startswith("got10k.") for base in type(tracker).__mro__):
        return False
    return bool(
        {"Image", "super", "Tracker"} & set(getattr(getattr(tracker.track, "__code__", None), "co_names", ["Image"]))
    )


class Driver:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._build()
        self.used = False

    def _build(self) -> None:
        seed_generators("", 0)
        started = time.perf_counter()
        self.tracker = self.setup.build()
        self.quick_to_build = time.perf_counter() - started < QUICK_BUILD_SECONDS
        if missing := [name for name in ("init", "update") if not callable(getattr(self.tracker, name, None))]:
            raise InputError(f"{self.setup.label} is not a tracker: it has no method '{missing[0]}'.")
        self.pillow = _wants_pillow(self.tracker)
        self.array_boxes = any(base.__module__.startswith("got10k.") for base in type(self.tracker).__mro__)

    @property
    def can_batch(self) -> bool:
        # Sequences in a batch would share one stream of random numbers.
        return isinstance(self.tracker, BatchTracker) and self.setup.deterministic

    def begin(self, sequence: str, repetition: int) -> None:
        """Before each sequence. A tracker that is quick to make is made afresh, so that no state can leak."""
        if self.used and self.quick_to_build and not self.can_batch:
            self._build()
            self.quick_to_build = True
        self.used = True
        seed_generators(sequence, repetition)

    def _convert(self, frame: Image) -> Any:
        if not self.pillow:
            return frame
        from PIL import Image as Pillow

        return Pillow.fromarray(frame)

    def init(self, frame: Image, box: Box) -> float:
        """Returns the seconds taken."""
        given = self._convert(frame), np.array(box) if self.array_boxes else box
        started = time.perf_counter()
        self.tracker.init(*given)
        return time.perf_counter() - started

    def update(self, frame: Image) -> tuple[Answer, float]:
        image = self._convert(frame)
        started = time.perf_counter()
        answer = as_answer(self.tracker.update(image))  # inside the timing, since it waits for a GPU's result
        return answer, time.perf_counter() - started

    def step(self, states: Sequence[Any], frames: Sequence[Image]) -> list[Answer]:
        answers = list(map(as_answer, self.tracker.step(states, frames)))
        if len(answers) != len(states):
            raise ValueError(f"step returned {len(answers)} answers for {len(states)} sequences.")
        return answers
