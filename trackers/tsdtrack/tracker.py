"""TSDTrack's confidence-gated template update."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

import numpy as np

from harness.arrays import Image
from harness.tracker import Box

from ..siamese.models import Variant
from ..siamese.tracker import SiameseTracker, Sighting, Target

CALIBRATION_PASSES = 3


class Update(StrEnum):
    NEVER = "never"
    ALWAYS = "always"
    GATED = "gated"


class TSDTrackTracker(SiameseTracker):
    def __init__(
        self,
        variant: Variant,
        updating: Update,
        /,
        window: float = 0.3,
        penalty: float = 0.08,
        size_rate: float = 0.6,
        threshold: float = 0.6,
        update_rate: float = 0.01,
        anchor: float = 0.5,
        calibration: float = 0.6,
        hold_below: float = 0.0,
        weights: Path | None = None,
        backbone: str | None = None,
        backbone_dir: Path | None = None,
        precision: str = "auto",
    ) -> None:
        """`update_rate` weighs a new template against the running one, and `anchor` the first against that."""
        super().__init__(variant, window, penalty, size_rate, weights, backbone, backbone_dir, precision)
        self.threshold = {Update.NEVER: float("inf"), Update.ALWAYS: -float("inf")}.get(updating, threshold)
        self.update_rate, self.anchor = update_rate, anchor
        self.calibration, self.hold_below = calibration, hold_below

    def start(self, frame: Image, box: Box) -> Target:
        """Not in the paper: learn how the user's box differs from the one that the network would draw.

        A template shows the target's scale but not its box, so the network cannot know whether, say, arms count.
        """
        target = super().start(frame, box)
        given = target.size
        for _ in range(CALIBRATION_PASSES if self.calibration else 0):
            (sighting,) = self.look([target], [frame], alone=True)
            target.size = np.clip(sighting.size, given / 2, given * 2)
        target.stretch = (given / target.size) ** self.calibration
        return target

    def move(self, target: Target, frame: Image, sighting: Sighting) -> None:
        if sighting.confidence >= self.hold_below:
            super().move(target, frame, sighting)

    def adapt(
        self, states: Sequence[Target], frames: Sequence[Image], confidences: Sequence[float], *, alone: bool
    ) -> None:
        chosen = [index for index, confidence in enumerate(confidences) if confidence > self.threshold]
        if not chosen:
            return
        targets = [states[index] for index in chosen]
        crops = [self.template_crop(frames[i], states[i].centre, states[i].size, states[i].fill) for i in chosen]
        for target, fresh in zip(targets, self.runtime.embed(crops, alone=alone), strict=True):
            target.running_kernel = target.running_kernel.lerp(fresh, self.update_rate)
            target.kernel = target.running_kernel.lerp(target.first_kernel, self.anchor)
