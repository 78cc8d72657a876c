"""TSDTrack's confidence-gated template update. `calibration` and `search_below` are not the paper's, and are off."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from harness import Floats, Image

from ..siamese.models import Variant
from ..siamese.tracker import Detection, SiameseTracker, Target

FOUND_ABOVE = 0.5
# Where to search for a lost target, nearest first, in steps of most of a search crop.
_TILES = 0.7 * np.array(sorted(((x, y) for x in range(-2, 3) for y in range(-2, 3)), key=lambda tile: np.hypot(*tile)))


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
        window: float = 0.2,
        penalty: float = 0.08,
        size_rate: float = 0.8,
        threshold: float = 0.6,
        update_rate: float = 0.01,
        anchor: float = 0.5,
        calibration: float = 0.0,
        search_below: float = 0.0,
        weights: Path | None = None,
        backbone: str | None = None,
        backbone_dir: Path | None = None,
        precision: str = "auto",
    ) -> None:
        """`update_rate` weighs a new template against the running one, and `anchor` the first against that."""
        super().__init__(variant, window, penalty, size_rate, calibration, weights, backbone, backbone_dir, precision)
        self.threshold = {Update.NEVER: float("inf"), Update.ALWAYS: -float("inf")}.get(updating, threshold)
        self.update_rate, self.anchor = update_rate, anchor
        self.search_below = search_below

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

    def detect(
        self, states: Sequence[Target], frames: Sequence[Image], window: float, *, alone: bool
    ) -> list[Detection]:
        """While confidence is low, also search one more region around where the target was last sure."""
        detections = super().detect(states, frames, window, alone=alone)
        for target, detection in zip(states, detections, strict=True):
            if detection.confidence > FOUND_ABOVE:
                target.last_sure, target.searches = (detection.centre, target.size), 0
        if lost := [index for index, detection in enumerate(detections) if detection.confidence < self.search_below]:
            probes = [
                replace(states[i], centre=self._next_tile(states[i], frames[i]), size=states[i].last_sure[1])
                for i in lost
            ]
            for index, found in zip(
                lost, super().detect(probes, [frames[i] for i in lost], 0, alone=alone), strict=True
            ):
                if found.confidence > FOUND_ABOVE:
                    detections[index], states[index].size = found, states[index].last_sure[1]
        return detections

    def _next_tile(self, target: Target, frame: Image) -> Floats:
        (centre, size), limits = target.last_sure, frame.shape[1::-1]
        side = self.design.search_size / self.zoom(size)
        tiles = np.clip(centre, 0, limits) + _TILES * side
        in_view = tiles[((tiles > -side / 4) & (tiles < limits + side / 4)).all(1)]
        target.searches += 1
        return np.asarray(in_view[(target.searches - 1) % len(in_view)])
