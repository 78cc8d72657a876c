"""The init/update loop. Runs, checks, profiles and `Tracker.track` all go through it."""

from collections.abc import Iterable
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np

from ..base.arrays import Box, Image
from ..geometry.masks import Mask, Masks
from .answers import Answer, BadAnswerError, as_box
from .driver import DriverLike
from .episode import Episode, Restart, Skip
from .trajectory import Code, Trajectory


class EpisodeRun:
    """One tracker's way through one episode. It is stepped from outside, so that several can share their frames."""

    def __init__(self, episode: Episode, text: str | None = None, *, keeps_polygons: bool = False) -> None:
        self.episode, self.text, self.keeps_polygons = episode, text, keeps_polygons
        self.supervisor = deepcopy(episode.supervisor)
        self.row = 0
        """The next one that the tracker is called for."""
        self.start: Restart | None = Restart(0, episode.box, episode.mask)
        """What to initialise it with there; None if it is to be updated."""
        self.regions = np.full((len(episode), 8 if keeps_polygons else 4), np.nan)
        self.codes = np.full(len(episode), Code.SKIPPED.value)
        self.masks: list[Mask | None] = [None] * len(episode)
        self.confidence = np.full(len(episode), np.nan)
        self.seconds = np.zeros(len(episode))

    def step(self, driver: DriverLike, frame: Image) -> None:
        """Call the tracker on the frame of `self.row`."""
        if self.start:
            self.record_start(driver.init(frame, *self.start_arguments(driver, frame)))
        else:
            answer, seconds = driver.update(frame)
            self.record(answer, frame, seconds)

    def start_arguments(self, driver: DriverLike, frame: Image) -> tuple[Box, dict[str, Any]]:
        """The box to start from, and those of `mask` and `text` that the tracker takes."""
        assert self.start
        extras: dict[str, Any] = {}
        if "mask" in driver.extras:
            height, width = frame.shape[:2]
            extras["mask"] = self.start.mask.to_array((width, height)) if self.start.mask else None
        if "text" in driver.extras:
            extras["text"] = self.text
        return as_box(self.start.box), extras

    def record_start(self, seconds: float = 0.0) -> None:
        assert self.start
        given, mask = Answer(as_box(self.start.box)), self.start.mask
        self.start = None
        self._store(Code.INITIALISED, given, mask, seconds)

    def record(self, answer: Answer, frame: Image, seconds: float = 0.0) -> None:
        try:
            mask = None if answer.mask is None else Mask.from_answer(answer.mask, frame.shape)
        except ValueError as error:
            raise BadAnswerError(str(error)) from None
        if mask and np.isnan(answer.box).all() and mask.width:
            answer = answer._replace(box=mask.box)
        self._store(Code.TRACKED, answer, mask, seconds)

    def _store(self, code: Code, answer: Answer, mask: Mask | None, seconds: float) -> None:
        row = self.row
        region = answer.polygon if answer.polygon and self.keeps_polygons else answer.box
        self.regions[row, : len(region)] = region
        self.codes[row], self.masks[row] = code, mask
        self.confidence[row], self.seconds[row] = answer.confidence, seconds
        self.row += 1
        reaction = self.supervisor.react(row, answer._replace(mask=mask), seconds) if self.supervisor else None
        if isinstance(reaction, Restart):
            self.codes[row] = Code.FAILED
            self.start, self.row = reaction, max(reaction.row, self.row)
        elif isinstance(reaction, Skip):
            self._repeat(row, min(reaction.rows, len(self.episode) - self.row))

    def _repeat(self, row: int, count: int) -> None:
        for later in range(row + 1, row + 1 + count):
            self.regions[later], self.confidence[later] = self.regions[row], self.confidence[row]
            self.codes[later], self.masks[later] = Code.TRACKED, self.masks[row]
            self.row += 1

    def trajectory(self) -> Trajectory:
        """Without its episode, which whoever asked for the run already has."""
        masks = Masks.of(self.masks) if any(self.masks[1:]) else None
        confidence = None if np.isnan(self.confidence).all() else self.confidence
        return Trajectory(self.regions, self.codes, masks, confidence, self.seconds)


def run_episode(driver: DriverLike, episode: Episode, frames: Iterable[Image], text: str | None = None) -> Trajectory:
    """In the calling process. `frames` gives one for each of the episode's rows."""
    run = EpisodeRun(episode, text)
    for row, frame in enumerate(islice(frames, len(episode))):
        if row == run.row:
            run.step(driver, frame)
    return run.trajectory()
