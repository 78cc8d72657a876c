"""When SAM 2 looks at a target that TSDTrack follows, and how their two boxes become one."""

from dataclasses import replace

import numpy as np

from harness import Floats, Image
from harness.geometry import centres, overlap

from ..sam2.network import CropNetwork
from ..sam2.target import Target as SegmentedTarget
from ..sam2.trackers import CROP_CONTEXT
from ..siamese.tracker import Target
from ..tsdtrack.tracker import FOUND_ABOVE

ROUTINE_SHARE = 0.75
"""Of the looks that SAM 2 is allowed. The rest are saved for frames in which TSDTrack is unsure."""
MOST_SAVED_LOOKS = 8.0
AGREEING_OVERLAP = 0.3
CENTRE_WEIGHT, SIZE_WEIGHT = 0.5, 0.6
"""SAM 2's part in the reported box."""
DIFFERENCE_RATE = 0.8
SHIFT_DECAY = 0.7
"""From frame to frame. A difference in size lasts, while one in position is mostly chance."""


class SecondOpinion:
    def __init__(self, network: CropNetwork, frame: Image, box: Floats, share: float) -> None:
        """In the long run, SAM 2 looks at no more than `share` crops for each frame."""
        self.segmented, self.share = SegmentedTarget(network, frame, box, None, CROP_CONTEXT), share
        self.routine_interval = round(1 / (share * ROUTINE_SHARE))
        self.saved_looks, self.frames_waited = MOST_SAVED_LOOKS / 2, 0
        self.agrees = True
        self.shift, self.growth = np.zeros(2), np.zeros(2)
        """From TSDTrack's box to SAM 2's: of the centre, in widths and heights, and of the sides' logarithms."""

    def consult(self, frame: Image, target: Target, confidence: float) -> float:
        """Called once for each frame, after TSDTrack. It may move `target`, and returns the confidence in its place."""
        self.saved_looks = min(self.saved_looks + self.share, MOST_SAVED_LOOKS)
        self.frames_waited += 1
        self.shift *= SHIFT_DECAY
        is_due = self.frames_waited >= self.routine_interval or confidence <= FOUND_ABOVE
        if not is_due or self.saved_looks < 1:
            return confidence
        looks = self.segmented.looks
        answer = self.segmented.follow(frame, target.centre if self.agrees else None)
        self.saved_looks -= self.segmented.looks - looks
        self.frames_waited = 0
        return self._weigh(target, confidence, np.array(answer.box), answer.confidence or 0.0)

    def _weigh(self, target: Target, confidence: float, mask_box: Floats, mask_confidence: float) -> float:
        own = np.array(target.box)
        self.agrees = mask_confidence > 0 and bool(overlap(own, mask_box) > AGREEING_OVERLAP)
        if self.segmented.is_sure and self.agrees:
            self.shift += DIFFERENCE_RATE * ((centres(mask_box) - centres(own)) / own[2:] - self.shift)
            self.growth += DIFFERENCE_RATE * (np.log(mask_box[2:] / own[2:]) - self.growth)
        elif self.segmented.is_sure and mask_confidence > confidence:
            target.centre, target.size = centres(mask_box), mask_box[2:] / target.stretch
            target.last_sure, target.searches = (target.centre, target.size), 0
            self.shift, self.growth, self.agrees = np.zeros(2), np.zeros(2), True
            return mask_confidence
        return confidence

    def box(self, target: Target) -> list[float]:
        """Between TSDTrack's and SAM 2's."""
        centre = target.centre + CENTRE_WEIGHT * self.shift * target.size * target.stretch
        return replace(target, centre=centre, size=target.size * np.exp(SIZE_WEIGHT * self.growth)).box
