"""Builds a tracker of any kind, seeds it, and calls it in one way."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...adapters.adapter import Adapter
from ...adapters.got10k_adapter import frame_converter, is_got10k
from ...base.errors import InputError
from ...base.logs import log
from ...base.signatures import signature_of
from ...contracts.answers import Answer, as_answer
from ...contracts.driver import Driver
from ...contracts.tracker import BatchTracker
from ..setups import Setup
from .gpu import finish_queued_work, gpu_in_use
from .seeds import drawn_from, seed_generators

if TYPE_CHECKING:
    from ...base.arrays import Box, Image

SECONDS_WORTH_SAVING = 2


class LocalDriver(Driver):
    """Of a tracker that it builds itself, in this process."""

    frame_file: str | None = None
    """Where the next frame is on disk, for a tracker that `reads_files`."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.used, self.rebuilt = setup, False, False
        self._build()
        if missing := [name for name in ("init", "update") if not callable(getattr(self.tracker, name, None))]:
            raise InputError(f"{setup.label} is not a tracker: it has no method '{missing[0]}'.")
        self.adapter = self.tracker if isinstance(self.tracker, Adapter) else None
        self.reads_files = setup.is_program
        self.got10k = is_got10k(self.tracker)
        self.convert = frame_converter(self.tracker, setup.label) if self.got10k else np.asarray
        self.init_is_start = self.can_batch and type(self.tracker).init is BatchTracker.init
        self.extras = _extras_of(self.tracker.start if self.init_is_start else self.tracker.init)

    def _build(self) -> None:
        seed_generators()
        self.tracker = self.setup.build()

    def _rebuild(self) -> None:
        self.tracker = None
        gc.collect()  # two models may not fit in memory
        if not self.rebuilt:  # the first instance was frozen with the libraries
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        started = time.monotonic()
        self._build()
        if (seconds := time.monotonic() - started) > SECONDS_WORTH_SAVING and not self.rebuilt:
            advice = "If its `init` resets everything, `is_reusable = True` in its class saves that time"
            log.info("%s takes %.0f s to construct for each sequence. %s.", self.setup.label, seconds, advice)
        self.rebuilt = True

    @property
    def deterministic(self) -> bool:
        return self.setup.is_deterministic(self.tracker)

    @property
    def can_batch(self) -> bool:
        return isinstance(self.tracker, BatchTracker)

    @property
    def batch_size(self) -> int:
        return int(self.tracker.batch_size)

    @property
    def placement(self) -> dict[str, str]:
        """Its device, and the name of its GPU. The tracker's own word for the device comes first."""
        device = getattr(self.tracker, "device", "")
        return {**gpu_in_use(), "device": str(device)} if device else gpu_in_use()

    def begin(self, sequence: str, repetition: int, batched: bool = False) -> None:
        """Before each sequence. The tracker is made afresh, so that no state can leak, unless it vouches for that."""
        keeps_no_state = self.can_batch and (batched or self.deterministic)
        if self.used and not keeps_no_state and getattr(self.tracker, "is_reusable", False) is not True:
            self._rebuild()
        self.used = True
        self.seed(sequence, repetition)

    def seed(self, sequence: str, repetition: int) -> None:
        if self.adapter:  # it may build a network, which must not use up the sequence's random numbers
            seed_generators()
            self.adapter.begin(sequence)
        seed_generators(sequence, repetition)

    def end(self) -> None:
        """After each sequence, however it went."""
        if self.adapter:
            self.adapter.end()

    def has_drawn(self, sequence: str, repetition: int) -> bool:
        """Whether the tracker has used a random number since it was seeded for that sequence."""
        return drawn_from(sequence, repetition)

    def init(self, frame: Image, box: Box, extras: Mapping[str, Any]) -> float:
        if self.adapter:
            self.adapter.prepare()
        return super().init(frame, box, extras)

    def convert_frame(self, frame: Image) -> Any:
        return self.adapter.convert(frame, self.frame_file) if self.adapter else self.convert(frame)

    def convert_box(self, box: Box) -> Any:
        return np.array(box) if self.got10k else box

    def wait_for_device(self) -> None:
        finish_queued_work()

    def call_init(self, image: Any, box: Any, extras: Mapping[str, Any]) -> None:
        if self.init_is_start:
            self.tracker.state = self.start(image, box, extras)
        else:
            super().call_init(image, box, extras)

    def start(self, frame: Image, box: Box, extras: Mapping[str, Any]) -> Any:
        """The state of one member of a batch."""
        taken = _extras_of(self.tracker.start) if extras else ()
        return self.tracker.start(frame, box, **{name: extras[name] for name in taken if name in extras})

    def step(self, states: Sequence[Any], frames: Sequence[Image]) -> list[Answer]:
        answers = list(map(as_answer, self.tracker.step(states, frames)))
        if len(answers) != len(states):
            raise ValueError(f"step returned {len(answers)} answers for {len(states)} sequences.")
        return answers

    def complexity(self) -> tuple[float, float] | None:
        """Its parameters and multiply-adds, if it can count them."""
        return self.tracker.complexity() if hasattr(self.tracker, "complexity") else None

    def apply(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call it with this driver, in the tracker's process."""
        return function(self, *arguments)


def _extras_of(method: Any) -> tuple[str, ...]:
    try:
        declared = list(signature_of(method).parameters)[2:]
    except (TypeError, ValueError):  # a native method has no signature
        return ()
    return tuple(name for name in ("mask", "text") if name in declared)
