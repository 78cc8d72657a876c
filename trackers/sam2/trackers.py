"""The trackers `sam2` and `sam2-crop`. torch and transformers are imported only once one is built."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import harness
from harness import Box, Image, InputError, Prediction, TrackerFacts, TrackerSpec
from harness.geometry import Mask

from ..siamese.tracker import PRECISIONS
from .checkpoints import DEFAULT_MODEL, model_facts, model_folder

_TUNING_SEQUENCES = {
    "otb100": "Basketball Biker Bird1 Car4 CarScale Crossing David Dog DragonBaby Football1 Girl Human7 Jogging-1 "
    "Jogging-2 MotorRolling Surfer Tiger1 Woman",
    "uav123-10fps": "boat5 building5 car16_1 car16_2 group2_1 group2_2 group2_3 person12_1 person12_2 person9 truck2 "
    "truck4_1 truck4_2 wakeboard10 wakeboard7",
}
CROP_SIZES = range(128, 1025, 32)
CROP_SIDE, CROP_CONTEXT = 224, 3.0


class Sam2Tracker(harness.Tracker):
    """SAM 2.1 as published, on whole frames. Slow without a GPU."""

    is_deterministic = is_reusable = True

    def __init__(self, model: str = DEFAULT_MODEL, precision: str = "auto") -> None:
        from .predictor import VideoPredictor

        self.predictor = VideoPredictor(model_folder(model), precision)
        self.name, self.device = "sam2", self.predictor.device

    def init(self, frame: Image, box: Box, mask: Image | None = None) -> None:
        self.box = box
        self.predictor.start(frame, box, mask)

    def update(self, frame: Image) -> Prediction:
        """While the mask is empty, the last box stands."""
        mask, presence = self.predictor.step(frame)
        if mask.any():
            self.box = Mask.from_array(mask).box
        return Prediction(self.box, presence, mask)


class Sam2CropTracker(harness.Tracker):
    """Not the published method: SAM 2.1's network on a small crop around the target, for CPUs."""

    is_deterministic = is_reusable = True

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        size: int = CROP_SIDE,
        context: float = CROP_CONTEXT,
        precision: str = "auto",
    ) -> None:
        from .network import CropNetwork

        self.network = CropNetwork(model_folder(model), size, precision)
        self.name, self.device = "sam2-crop", self.network.device
        self.context = context

    def init(self, frame: Image, box: Box, mask: Image | None = None) -> None:
        from .target import Target

        self.target = Target(self.network, frame, np.array(box, float), mask, self.context)

    def update(self, frame: Image) -> Prediction:
        return self.target.follow(frame)


def _facts(parameters: Mapping[str, Any]) -> TrackerFacts:
    if parameters["precision"] not in PRECISIONS:
        raise harness.unknown("precision", parameters["precision"], PRECISIONS)
    return model_facts(parameters["model"])


def _crop_facts(parameters: Mapping[str, Any]) -> TrackerFacts:
    if parameters["size"] not in CROP_SIZES:
        raise InputError(f"'size' must be a multiple of 32 from 128 to 1024, not {parameters['size']}.")
    if not 1 < parameters["context"] <= 100:
        raise InputError(f"'context' must be above 1 and at most 100, not {parameters['context']}.")
    tuned_on = [f"{dataset}/{name}" for dataset, names in _TUNING_SEQUENCES.items() for name in names.split()]
    note = "SAM 2.1's network on crops, with this project's tracking rules. It is not the published tracker."
    return replace(_facts(parameters), tuned_on=tuned_on, note=note)


def specs() -> Iterator[TrackerSpec]:
    yield TrackerSpec("sam2", Sam2Tracker, facts=_facts)
    yield TrackerSpec("sam2-crop", Sam2CropTracker, facts=_crop_facts)
