"""TSDTrack's loop, with a motion model before each frame and a second opinion after it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import harness
from harness import Box, Image, TrackerFacts, TrackerSpec

from ..sam2.checkpoints import DEFAULT_MODEL, model_facts, model_folder
from ..sam2.trackers import CROP_SIDE
from ..siamese.models import Variant
from ..siamese.specs import siamese_spec
from ..siamese.tracker import Target
from ..tsdtrack.motion import Motion
from ..tsdtrack.tracker import FOUND_ABOVE, TSDTrackTracker, Update

if TYPE_CHECKING:
    from .second_opinion import SecondOpinion


@dataclass(kw_only=True)
class PlusTarget(Target):
    motion: Motion
    second_opinion: SecondOpinion | None = None


class PlusTracker(TSDTrackTracker):
    def __init__(
        self,
        variant: Variant,
        /,
        window: float = 0.2,
        penalty: float = 0.08,
        size_rate: float = 0.8,
        threshold: float = 0.6,
        update_rate: float = 0.01,
        anchor: float = 0.5,
        calibration: float = 0.0,
        search_below: float = 0.2,
        motion: float = 1.0,
        segment_share: float = 0.33,
        model: str = DEFAULT_MODEL,
        weights: Path | None = None,
        backbone: str | None = None,
        backbone_dir: Path | None = None,
        precision: str = "auto",
    ) -> None:
        """`motion` is the share of the target's expected move by which the search region leads it.

        `segment_share` is the share of frames that the SAM 2 `model` may look at.
        """
        tracking = (window, penalty, size_rate, threshold, update_rate, anchor, calibration, search_below)
        super().__init__(variant, Update.GATED, *tracking, weights, backbone, backbone_dir, precision)
        self.motion, self.segment_share = motion, segment_share
        if segment_share:
            from ..sam2.network import CropNetwork

            self.segmenter = CropNetwork(model_folder(model), CROP_SIDE, precision)

    def start(self, frame: Image, box: Box) -> Target:
        target = PlusTarget(**vars(super().start(frame, box)), motion=Motion(frame))
        if self.segment_share:
            from .second_opinion import SecondOpinion

            target.second_opinion = SecondOpinion(self.segmenter, frame, np.array(box, float), self.segment_share)
        return target

    def step(
        self, states: Sequence[Target], frames: Sequence[Image], *, alone: bool = False
    ) -> list[harness.Prediction]:
        targets, expected = [each for each in states if isinstance(each, PlusTarget)], []
        for target, frame in zip(targets, frames, strict=True):
            move = target.motion.expect(frame)
            expected.append(target.centre + move)
            target.centre = np.clip(target.centre + self.motion * move, 0, frame.shape[1::-1])
        predictions = super().step(targets, frames, alone=alone)
        for target, centre, prediction in zip(targets, expected, predictions, strict=True):
            error = target.centre - centre
            # A jump to a target that was lost says nothing of its speed.
            steady = np.hypot(*error) < 2 * target.size.max()
            target.motion.correct(error, found=steady and (prediction.confidence or 0) > FOUND_ABOVE)
        return list(map(_checked, targets, frames, predictions, strict=True))

    def complexity(self) -> tuple[int, float]:
        """SAM 2's operations count in the share of frames that it may look at."""
        parameters, operations = super().complexity()
        more_parameters, each_look = self.segmenter.complexity() if self.segment_share else (0, 0)
        return parameters + more_parameters, operations + self.segment_share * each_look


def _checked(target: PlusTarget, frame: Image, prediction: harness.Prediction) -> harness.Prediction:
    if not (opinion := target.second_opinion):
        return prediction
    confidence = opinion.consult(frame, target, prediction.confidence or 0.0)
    return harness.Prediction(opinion.box(target), confidence)


def plus_spec(variant: Variant) -> TrackerSpec:
    description = "Not the paper's: TSDTrack with a motion model, checked by SAM 2.1 in a third of the frames."
    spec = siamese_spec("tsdtrack-plus", variant, description, PlusTracker)
    return replace(spec, facts=partial(_facts, spec.facts))


def _facts(siamese_facts: Callable[[Mapping[str, Any]], TrackerFacts], parameters: Mapping[str, Any]) -> TrackerFacts:
    own = siamese_facts(parameters)
    if not parameters["segment_share"]:
        return own
    other = model_facts(parameters["model"])
    return replace(own, files=[*own.files, *other.files], details={**own.details, **other.details})
