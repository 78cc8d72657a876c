"""TSDTrack's confidence-gated template update."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from harness.arrays import Image

from ..siamese.models import Variant
from ..siamese.tracker import SiameseTracker, Target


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
        weights: Path | None = None,
        backbone: str | None = None,
        backbone_dir: Path | None = None,
        precision: str = "auto",
    ) -> None:
        """`update_rate` weighs a new template against the running one, and `anchor` the first against that."""
        super().__init__(variant, window, penalty, size_rate, weights, backbone, backbone_dir, precision)
        self.threshold = {Update.NEVER: float("inf"), Update.ALWAYS: -float("inf")}.get(updating, threshold)
        self.update_rate, self.anchor = update_rate, anchor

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
